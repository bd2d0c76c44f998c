"""The voter-wise test: each respondent's answers, predicted by every method and from every kind of profile."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.progress import Progress
from manyfolk.core.randomness import uniform
from manyfolk.evaluation.ppe.lookup import commonest, lookup
from manyfolk.evaluation.ppe.metrics import question_scores
from manyfolk.evaluation.ppe.panel import Panel, poll_all
from manyfolk.evaluation.ppe.profiles import LOOKUP
from manyfolk.evaluation.ppe.questions import PpeQuestion
from manyfolk.features.survey.measurement import Measurement
from manyfolk.features.survey.polling import ModelAnswers
from manyfolk.people.attributes import Attribute
from manyfolk.predictors.gateway import TextGateway
from manyfolk.predictors.prompted import PromptedPrediction
from manyfolk.stats.subgroups import Subgroups

MATCHED, RANDOM = "matched", "random"
ABLATIONS: Mapping[str, tuple[str, ...]] = {"no party": ("party", "leaning"), "no ideology": ("ideology",)}
"""For each ablation, the attributes that the model is not told."""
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
        raws = poll_all(plan, model, plan.people) if model else {}
        shuffled = uniform(plan.people["person"].to_numpy(), plan.study.seed, "random profiles").argsort()
        rows = [self._raw_row(code, MATCHED, raw) for code, raw in raws.items()]
        rows += [self._row(code, "raw", RANDOM, raw.probabilities[shuffled]) for code, raw in raws.items()]
        if model:
            for profiles, ablation in self._ablations.items():
                ablated_raws = poll_all(ablation, model, ablation.people)
                rows += [self._raw_row(code, profiles, raw) for code, raw in ablated_raws.items()]
        with progress.bar("Cross-fitting", len(plan.script.schedule)) as advance:
            for scheduled in plan.script.schedule:
                raw = raws.get(scheduled.name)
                polled = ModelAnswers(raw, dict.fromkeys(plan.study.arms, raw), []) if raw else None
                measurement = Measurement(plan, scheduled, scheduled.items[0], plan.people, polled)
                rows += [self._row(scheduled.name, method, MATCHED, found) for method, found in _cross_fit(measurement)]
                advance(1)
        return pl.DataFrame(rows, infer_schema_length=None).cast({pl.Null: pl.Float64}).fill_nan(None)

    def _raw_row(self, code: str, profiles: str, raw: PromptedPrediction) -> dict[str, Any]:
        audit = next((audit.total_variation for _, audit in raw.audits), None)
        return self._row(code, "raw", profiles, raw.probabilities) | {"surrogate_error": audit}

    def _row(self, code: str, method: str, profiles: str, probabilities: Floats) -> dict[str, Any]:
        """One row of scores. As in the paper, respondents who gave no answer are not scored."""
        given = self._panel.answers[code]
        answered = np.flatnonzero(given >= 0)
        question = next(question for question in self._panel.questions if question.code == code)
        labels = {"question": code, "topic": question.topic, "voting": question.voting, "respondents": len(answered)}
        scores = question_scores(probabilities[answered], given[answered], subgroups(self.plan.people[answered]))
        return labels | {"method": method, "profiles": profiles, **scores, "surrogate_error": None}


def _cross_fit(measurement: Measurement) -> Iterator[tuple[str, Floats]]:
    """Yields each method's probabilities [respondent, option], each fitted without that respondent's own answer."""
    humans, people = measurement.humans, measurement.plan.people
    party, ideology = (Attribute.of(people[name]).codes(humans.table) for name in LOOKUP)

    def fitted(fitting: Ints, scoring: Ints, model: bool) -> Floats:
        return measurement.fit(fitting, model).probabilities(measurement.evidence.humans[scoring])

    _, splits = humans.split(None, measurement.plan.study.seed)
    by_fold = {}
    if measurement.polled:
        by_fold["anchored"] = [fitted(*split, model=True) for split in splits]
    by_fold["baseline"] = [fitted(*split, model=False) for split in splits]
    by_fold["lookup"] = [lookup(party, ideology, humans.answers, *split) for split in splits]
    by_fold["commonest"] = [commonest(humans.answers[fitting], len(scoring)) for fitting, scoring in splits]
    scored = humans.table["person"].to_numpy()[np.concatenate([scoring for _, scoring in splits])]
    for method, folds in by_fold.items():
        probabilities = np.full((people.height, humans.answers.shape[1]), np.nan)
        probabilities[scored] = np.concatenate(folds)
        yield method, probabilities
