"""Gets the model's answers to one item, in every arm."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from manyfolk.core.errors import RunStopped
from manyfolk.engine.plan import Plan
from manyfolk.gateway.gateway import Gateway
from manyfolk.gateway.surrogate import Audit
from manyfolk.methods.questions import Item
from manyfolk.methods.script import Asking
from manyfolk.validity.estimates import Raw


@dataclass(frozen=True)
class Polled:
    neutral: Raw | None
    arms: dict[str, Raw]
    audits: list[tuple[str | None, Audit]]

    def audit_rows(self) -> list[dict[str, object]]:
        return [{"arm": arm, **audit.row()} for arm, audit in self.audits]


def poll(plan: Plan, gateway: Gateway, asking: Asking, item: Item, rows: dict[str, pl.DataFrame]) -> Polled:
    first, height = plan.study.arms[0], rows[plan.study.arms[0]].height
    raws: dict[str | None, Raw] = {}
    audits = []
    for request in plan.requests(asking, item):
        label = item.measure if request.arm is None else f"{item.measure} ({request.arm})"
        people = rows[request.arm or first]
        chosen = gateway.choose(people[request.rows] if len(request.rows) < height else people, request.question, label)
        if np.isnan(chosen.by_variant).all():
            why = gateway.asker.why_unanswered(label)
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
        raws[request.arm] = Raw(answers, [(people, audit) for people, audit in served if people.any()])
    return Polled(raws.get(None), {arm: raws.get(arm) or raws[None] for arm in plan.study.arms}, audits)
