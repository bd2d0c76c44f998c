"""What a study would take, worked out before anything is spent."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain
from operator import add
from typing import Any

from manyfolk.core.progress import Progress
from manyfolk.engine.feature import ExpectedPrompts
from manyfolk.engine.other_models import studies_of_others
from manyfolk.engine.planning.arms import same_arms_notes
from manyfolk.engine.planning.planner import plan_run
from manyfolk.engine.settings.study import StudySettings
from manyfolk.engine.simulation.life import World
from manyfolk.engine.simulation_cost import simulation_prompts
from manyfolk.predictors.backends.protocol import Choice, Model, Passage, Prompt, Request
from manyfolk.predictors.backends.settings import ModelSettings, open_model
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
    priced: bool = True
    """False for a server whose `price` is not given."""

    def __add__(self, other: "Cost") -> "Cost":
        def summed(name: str) -> Any:
            return tuple(map(sum, zip(getattr(self, name), getattr(other, name), strict=True)))

        sums = {name: summed(name) for name in ("prompts", "tokens", "model_seconds", "dollars")}
        return replace(self, priced=self.priced and other.priced, **sums)


def estimate_cost(study: StudySettings, worlds: Sequence[World] = ()) -> Cost:
    """Estimates a run's cost. At the least, every surrogate passes its first audit; at the most, none does."""
    return reduce(add, (_estimate(own, worlds) for own in (study, *studies_of_others(study))))


def _estimate(study: StudySettings, worlds: Sequence[World]) -> Cost:
    planned, model = plan_run(study, worlds), open_model(study.model, Progress())
    notes = (*same_arms_notes(study, bool(worlds)), *planned.notes())
    if model is None:
        return Cost(notes=notes)
    planner = PromptPlanner(planned.plan.population, study.seed, study.surrogate)
    sources = [feature.expected_prompts(planner) for feature in planned.features]
    if study.lives:
        sources.append(simulation_prompts(planned.plan, planner))
    return replace(cost_of(study.model, model, chain(*sources)), notes=notes)


def cost_of(settings: ModelSettings, model: Model, requests: ExpectedPrompts) -> Cost:
    """The cost of some requests, each of which comes with whether it is sure to be made."""
    is_sure: dict[Request, bool] = {}
    for request, surely in requests:
        is_sure[request] = surely or is_sure.get(request, False)
    possible = [request for request in is_sure if isinstance(request, Choice)]
    written = [request for request in is_sure if isinstance(request, Prompt)]
    read = [request for request in is_sure if isinstance(request, Passage)]
    low = model.quote(
        [choice for choice in possible if is_sure[choice]], written, [own for own in read if is_sure[own]]
    )
    high = model.quote(possible, written, read)
    return Cost(
        (low.least.prompts, high.most.prompts),
        (low.least.tokens, high.most.tokens),
        (low.least_seconds, high.most_seconds),
        (low.least.dollars, high.most.dollars),
        priced=isinstance(settings, str) or settings.price is not None,
    )
