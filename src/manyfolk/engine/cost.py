"""What a study would take, worked out before anything is spent."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from manyfolk.core.progress import Progress
from manyfolk.core.randomness import generator
from manyfolk.engine.election.election import further_prompts
from manyfolk.engine.living.foresight import foresee
from manyfolk.engine.run import checked_plan
from manyfolk.engine.surveys.correcting import obstacle
from manyfolk.engine.surveys.free_text import writers
from manyfolk.gateway.gateway import Planner
from manyfolk.methods.script import History
from manyfolk.models.protocol import Choice, Prompt
from manyfolk.models.settings import model_name, open_model
from manyfolk.study.arms import same_arms_notes
from manyfolk.study.schema import StudySettings
from manyfolk.validity.correction import probes, shipped_corrections
from manyfolk.worlds.life import World


@dataclass(frozen=True)
class Cost:
    """Each is the least and the most, with nothing in the cache."""

    prompts: tuple[int, int] = (0, 0)
    tokens: tuple[int, int] = (0, 0)
    model_seconds: tuple[float, float] = (0, 0)
    dollars: tuple[float, float] = (0, 0)
    notes: tuple[str, ...] = ()
    """Arms that cannot differ, implausible parameters, and what will be done to the humans, such as raking them."""


def estimate_cost(study: StudySettings, worlds: Sequence[World] = ()) -> Cost:
    """The least has every surrogate pass its first audit, and the most has each use its whole budget."""
    plan, model = checked_plan(study, worlds), open_model(study.model, Progress())
    notes = (
        *same_arms_notes(study, bool(worlds)),
        *plan.parameters.notes(),
        *(plan.humans.notes if plan.humans else ()),
    )
    if model is None:
        return Cost(notes=notes)
    planner = Planner(plan.population, study.seed, study.surrogate)
    # The rest of a model's identity is not known until it connects.
    corrections = [found for found in shipped_corrections() if found.model["name"] == model_name(study.model)]
    sure: dict[Choice, None] = {}
    possible: dict[Choice, None] = {}
    written: dict[Prompt, None] = {}
    history: History = {}
    for asking in plan.script.askings:
        for name, levels in asking.states.items():
            states = generator("estimate", name).integers(len(levels), size=(study.replicates, plan.people.height))
            history |= {(arm, name, asking.time): states for arm in study.arms}
        for item in asking.items:
            for request in plan.requests(asking, item):
                rows = plan.rows(asking, request.arm or study.arms[0], history)[request.rows]
                first, *later = planner.foresee(rows, request.question)
                sure |= dict.fromkeys(first)
                possible |= dict.fromkeys(choice for choices in (first, *later) for choice in choices)
            if any(not obstacle(found, study, plan.population.describe, asking) for found in corrections):
                possible |= dict.fromkeys(probes(item.wordings[0], item.options))
            # Earlier answers are not known yet. Spread evenly, they need the most prompts.
            answers = generator("estimate", item.measure).integers(
                len(item.options), size=(study.replicates, plan.people.height)
            )
            history |= {(arm, item.measure, asking.time): answers.astype(np.int8) for arm in study.arms}
        if asking.question.type == "text":
            written |= dict.fromkeys(writer.prompt for writer in writers(plan, planner.persona, asking, history))
    if plan.election:
        further = dict.fromkeys(further_prompts(plan.election, study.seed))
        sure, possible = sure | further, possible | further
    living = list(foresee(plan, planner)) if plan.stage else []
    sure |= {asked: None for asked, surely in living if surely and isinstance(asked, Choice)}
    possible |= {asked: None for asked, _ in living if isinstance(asked, Choice)}
    written |= {asked: None for asked, _ in living if isinstance(asked, Prompt)}
    low, high = (model.quote(list(choices), list(written)) for choices in (sure, possible))
    return Cost(
        (low.least.prompts, high.most.prompts),
        (low.least.tokens, high.most.tokens),
        (low.least_seconds, high.most_seconds),
        (low.least.dollars, high.most.dollars),
        notes,
    )
