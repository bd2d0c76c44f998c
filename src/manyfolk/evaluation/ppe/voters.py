"""The voter-wise test: each respondent's answers, predicted by every method and from every kind of profile."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.progress import Progress
from manyfolk.core.randomness import uniform
from manyfolk.evaluation.ppe.metrics import question_scores
from manyfolk.evaluation.ppe.panel import Panel, Polled, cross_fit, poll_all
from manyfolk.evaluation.ppe.questions import PpeQuestion
from manyfolk.people.attributes import Attribute
from manyfolk.predictors.gateway import TextGateway
from manyfolk.predictors.methods import CORRECTED, RAW
from manyfolk.stats.subgroups import Subgroups

MATCHED, RANDOM = "matched", "random"
ABLATIONS: Mapping[str, tuple[str, ...]] = {"no party": ("party", "leaning"), "no ideology": ("ideology",)}
"""For each ablation, the attributes that the model is not told."""
_HIDDEN = {"no party": ("party", "leaning", "party7"), "no ideology": ("ideology", "ideo7")}
"""For each ablation, every column from which a calibration could read those."""
SUBGROUPS = ("party", "ideology", "race", "gender", "age_group", "education")
_ABLATED_ONE_IN = 7


def ablated(questions: Sequence[PpeQuestion]) -> list[PpeQuestion]:
    """The questions that an ablation asks, since it needs new prompts: the voting subset and every seventh other."""
    others = [question for question in questions if not question.voting][::_ABLATED_ONE_IN]
    return [question for question in questions if question.voting or question in others]


def subgroups(table: pl.DataFrame) -> Subgroups:
    return Subgroups([Attribute.of(table[name]) for name in SUBGROUPS if name in table.columns], table)


class VoterTest:
    """The voter-wise test of a panel, with a survey plan for the full profiles and one for each ablation."""

    def __init__(self, panel: Panel, assignments: Sequence[str]) -> None:
        self._panel = panel
        self.plan = panel.plan(panel.questions, assignments)
        some = ablated(panel.questions)
        self._ablations = {name: panel.plan(some, assignments, untold) for name, untold in ABLATIONS.items()}

    def scores(self, model: TextGateway | None, progress: Progress) -> pl.DataFrame:
        """Runs the test, and gives a row of scores for each question, method and kind of profile."""
        plan = self.plan
        answers = poll_all(plan, model) if model else {}
        shuffled = uniform(plan.people["person"].to_numpy(), plan.study.seed, "random profiles").argsort()
        rows = [*self._unaided(answers, MATCHED), *self._unaided(answers, RANDOM, shuffled)]
        if model:
            for profiles, ablation in self._ablations.items():
                rows += self._unaided(poll_all(ablation, model, _HIDDEN[profiles]), profiles)
        with progress.bar("Cross-fitting", len(plan.script.schedule)) as advance:
            for scheduled in plan.script.schedule:
                polled = answers.get(scheduled.name, Polled())
                rows += [
                    self._row(scheduled.name, method, MATCHED, found)
                    for method, found in cross_fit(plan, scheduled, polled)
                ]
                advance(1)
        return pl.DataFrame(rows, infer_schema_length=None).cast({pl.Null: pl.Float64}).fill_nan(None)

    def _unaided(
        self, answers: Mapping[str, Polled], profiles: str, order: Ints | slice = slice(None)
    ) -> Iterator[dict[str, Any]]:
        """The scores of the methods that no respondent informs. Each person gets the answers of the row in `order`."""
        for code, (raw, corrected) in answers.items():
            if raw:
                (own,) = raw.arms.values()
                audit = own.audit.total_variation if own.audit and profiles != RANDOM else None
                yield self._row(code, RAW, profiles, own.probabilities[order]) | {"surrogate_error": audit}
            if corrected:
                yield self._row(code, CORRECTED, profiles, corrected.neutral[order])

    def _row(self, code: str, method: str, profiles: str, probabilities: Floats) -> dict[str, Any]:
        """One row of scores. As in the paper, respondents who gave no answer are not scored."""
        given = self._panel.answers[code]
        answered = np.flatnonzero(given >= 0)
        question = next(question for question in self._panel.questions if question.code == code)
        labels = {"question": code, "topic": question.topic, "voting": question.voting, "respondents": len(answered)}
        scores = question_scores(probabilities[answered], given[answered], subgroups(self.plan.people[answered]))
        return labels | {"method": method, "profiles": profiles, **scores, "surrogate_error": None}
