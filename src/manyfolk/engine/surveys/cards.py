"""The rows of `validity` for a question's methods."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from manyfolk.engine.plan import Plan
from manyfolk.engine.surveys.answers import Answers
from manyfolk.engine.surveys.correlations import worst_correlations
from manyfolk.methods.questions import Item
from manyfolk.validity.card import Verdict, with_correlation


@dataclass(frozen=True)
class Card:
    item: Item
    time: int
    method: str
    verdict: Verdict
    columns: Mapping[str, Any] = field(default_factory=dict)


def validity_rows(plan: Plan, cards: Sequence[Card], answers: Answers) -> list[dict[str, Any]]:
    """Once every question has been asked, since the answers' correlations bear on the claim."""
    correlations, rows = worst_correlations(plan, answers), []
    for card in cards:
        item, verdict = card.item, card.verdict
        row = {"measure": item.measure, "time": card.time, "method": card.method, "needs": item.needs, **card.columns}
        if (worst := correlations.get((item.measure, card.time))) and answers.methods[
            item.measure, card.time
        ] == card.method:
            verdict = with_correlation(verdict, worst, item, plan.study.match)
            row["correlation_gap"] = worst.largest_gap
        if plan.humans and plan.humans_for(item):
            row["pilot"] = " ".join(plan.humans.notes_on(item.measure)) or None
        rows.append(row | asdict(verdict))
    return rows
