"""Gets the model's answers to one item, in every arm."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats
from manyfolk.core.errors import RunStopped
from manyfolk.features.survey.plan import SurveyPlan
from manyfolk.features.survey.script import ScheduledQuestion
from manyfolk.predictors.gateway import Gateway
from manyfolk.predictors.prompted import PromptedPrediction
from manyfolk.predictors.surrogate import Audit
from manyfolk.stats.items import Item


@dataclass(frozen=True)
class ModelAnswers:
    """The model's answers to one item in the neutral situation and in each arm, with the surrogates' audits."""

    neutral: PromptedPrediction | None
    arms: dict[str, PromptedPrediction]
    audits: list[tuple[str | None, Audit]]

    @property
    def probabilities(self) -> dict[str, Floats]:
        """[row, option], by arm."""
        return {arm: own.probabilities for arm, own in self.arms.items()}

    def audit_rows(self) -> list[dict[str, object]]:
        return [{"arm": arm, **audit.row()} for arm, audit in self.audits]


def poll(
    plan: SurveyPlan, gateway: Gateway, scheduled: ScheduledQuestion, item: Item, rows: Mapping[str, pl.DataFrame]
) -> ModelAnswers | None:
    """Has the model play each person for one item, if the study needs that. `rows` has each arm's people."""
    if not plan.needs_raw(scheduled):
        return None
    first = plan.study.arms[0]
    height = rows[first].height
    raws: dict[str | None, PromptedPrediction] = {}
    audits = []
    for request in plan.requests(scheduled, item):
        label = item.measure if request.arm is None else f"{item.measure} ({request.arm})"
        people = rows[request.arm or first]
        if not (weighted := people["weight"].to_numpy() > 0).all():
            # Those who are not asked stand in for someone who is, and so cost no prompt.
            people = people[np.where(weighted, np.arange(height), weighted.argmax())]
        chosen = gateway.predict(
            people[request.rows] if len(request.rows) < height else people, request.question, label
        )
        if np.isnan(chosen.by_variant).all():
            why = gateway.why_unanswered(label)
            raise RunStopped(f"{why} That leaves nobody with a whole answer. Reword it, or use another model.")
        asked = np.zeros(height, dtype=bool)
        asked[request.rows] = True
        before = raws.get(request.arm, raws.get(None))
        answers = chosen.by_variant
        if not asked.all():
            answers = np.empty((height, *answers.shape[1:]), np.float32) if before is None else before.by_variant.copy()
            answers[asked] = chosen.by_variant
        served = [(people & ~asked, audit) for people, audit in (before.audits if before else ())]
        if chosen.audit:
            served.append((asked, chosen.audit))
            audits.append((request.arm, chosen.audit))
        raws[request.arm] = PromptedPrediction(answers, [(people, audit) for people, audit in served if people.any()])
    return ModelAnswers(raws.get(None), {arm: raws.get(arm) or raws[None] for arm in plan.study.arms}, audits)
