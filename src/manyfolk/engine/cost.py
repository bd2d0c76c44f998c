"""What a study would take, worked out before anything is spent."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from manyfolk.core.progress import Progress
from manyfolk.engine.planning.arms import same_arms_notes
from manyfolk.engine.planning.planner import plan_run
from manyfolk.engine.settings.study import StudySettings
from manyfolk.engine.simulation.life import World
from manyfolk.engine.simulation_cost import simulation_prompts
from manyfolk.predictors.backends.protocol import Choice, Prompt
from manyfolk.predictors.backends.settings import open_model
from manyfolk.predictors.planner import PromptPlanner


@dataclass(frozen=True)
class Cost:
    """What a run would take with nothing in the cache. Each pair is the least and the most."""

    prompts: tuple[int, int] = (0, 0)
    tokens: tuple[int, int] = (0, 0)
    model_seconds: tuple[float, float] = (0, 0)
    dollars: tuple[float, float] = (0, 0)
    notes: tuple[str, ...] = ()
    """Arms that cannot differ, implausible parameters, and what will be done to the humans, such as raking them."""


def estimate_cost(study: StudySettings, worlds: Sequence[World] = ()) -> Cost:
    """Estimates a run's cost. At the least, every surrogate passes its first audit; at the most, none does."""
    planned, model = plan_run(study, worlds), open_model(study.model, Progress())
    notes = (*same_arms_notes(study, bool(worlds)), *planned.notes())
    if model is None:
        return Cost(notes=notes)
    planner = PromptPlanner(planned.plan.population, study.seed, study.surrogate)
    sources = [feature.expected_prompts(planner) for feature in planned.features]
    if study.lives:
        sources.append(simulation_prompts(planned.plan, planner))
    is_sure: dict[Choice | Prompt, bool] = {}
    for request, surely in chain(*sources):
        is_sure[request] = surely or is_sure.get(request, False)
    possible = [request for request in is_sure if isinstance(request, Choice)]
    written = [request for request in is_sure if isinstance(request, Prompt)]
    low, high = model.quote([choice for choice in possible if is_sure[choice]], written), model.quote(possible, written)
    return Cost(
        (low.least.prompts, high.most.prompts),
        (low.least.tokens, high.most.tokens),
        (low.least_seconds, high.most_seconds),
        (low.least.dollars, high.most.dollars),
        notes,
    )
