"""PPE's questions and respondents as a study: the respondents are both its people and its humans."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.errors import InputError
from manyfolk.evaluation.ppe.answers import Answers, read_answers
from manyfolk.evaluation.ppe.lookup import commonest, lookup
from manyfolk.evaluation.ppe.profiles import DESCRIBED, LOOKUP, read_profiles
from manyfolk.evaluation.ppe.questions import PpeQuestion, read_questions
from manyfolk.features.survey.correcting import CorrectedAnswers, correct
from manyfolk.features.survey.feature import survey_plan
from manyfolk.features.survey.humans.humans import FOLDS
from manyfolk.features.survey.measurement import Measurement
from manyfolk.features.survey.plan import SurveyPlan
from manyfolk.features.survey.polling import ModelAnswers, poll
from manyfolk.features.survey.script import ScheduledQuestion
from manyfolk.people.attributes import Attribute
from manyfolk.people.files import read_table
from manyfolk.predictors.gateway import TextGateway
from manyfolk.predictors.predictors import Predictors
from manyfolk.study.study import CheckedStudy

SETTABLE = ("model", "correct", "raw", "seed", "surrogate", "budget")
# One round: 100 people to fit, and 24 to audit. There are dozens of questions, and a small model takes a minute each.
_PROMPTS = 124
_FEWEST_ANSWERS = 2 * FOLDS
"""The answers that a question needs in order to be cross-fitted."""


class Polled(NamedTuple):
    """A model's answers to one question, by each method that the study has."""

    raw: ModelAnswers | None = None
    corrected: CorrectedAnswers | None = None


@dataclass(frozen=True)
class Panel:
    """PPE's questions, with the real respondents' profiles and answers."""

    questions: list[PpeQuestion]
    file: pl.DataFrame
    profiles: pl.DataFrame
    answers: Answers
    notes: list[str]

    @classmethod
    def read(cls, questions_file: Path, respondents: Path) -> "Panel":
        questions = read_questions(questions_file)
        notes: list[str] = []
        offered = [text for q in questions for text in q.offered.values()]
        file = read_table(respondents, key=(), keep_labels=offered, expected=[q.code for q in questions])
        answers = read_answers(questions, file, respondents, notes, _FEWEST_ANSWERS)
        return cls(questions, file, read_profiles(file, respondents, notes), answers, notes)

    def plan(
        self, questions: Sequence[PpeQuestion], assignments: Sequence[str], untold: Sequence[str] = ()
    ) -> SurveyPlan:
        """Plans a survey of the respondents, unweighted as in the paper. The model is not told what is in `untold`."""
        for assignment in assignments:
            if assignment.partition("=")[0].partition(".")[0].strip() not in SETTABLE:
                raise InputError(f"--set {assignment}: the benchmark fixes that. Set only {', '.join(SETTABLE)}.")
        # Index -1, for no answer, lands on the null.
        said = [pl.Series(q.code, [*q.offered.values(), None]).gather(self.answers[q.code]) for q in questions]
        described = [name for name in DESCRIBED if name in self.profiles.columns and name not in untold]
        with TemporaryDirectory() as scratch:
            path = Path(scratch, "respondents.parquet")
            self.profiles.with_columns(*said, weight=1.0).write_parquet(path)
            source = {
                "people": {"from": path, "weight": "weight", "describe": described},
                "questions": {q.code: {"text": q.question, "options": list(q.offered.values())} for q in questions},
                "humans": {"from": path, "answers": {q.code: q.code for q in questions}},
                "groups": [name for name in self.profiles.columns if name not in DESCRIBED],
                "surrogate": {"prompts": _PROMPTS},
            }
            study = CheckedStudy.load(source, assignments=assignments)
            with study.locating():
                return survey_plan(study.settings)


def poll_all(plan: SurveyPlan, model: TextGateway, untold: Sequence[str] = ()) -> dict[str, Polled]:
    """The model's answers to each question of a plan that has one arm, and one item in each question."""
    study, schedule = plan.study, plan.script.schedule
    gateway = model.for_people(plan.population, study.seed, study.surrogate)
    predictors = Predictors.of(gateway, plan.calibration, plan.engine_plan.country)
    if predictors.calibrated:
        predictors.calibrated.read_ahead(plan.neutral_question(own, own.items[0]) for own in schedule)
    rows = dict.fromkeys(study.arms, plan.people.drop(untold, strict=False))
    found = {}
    for scheduled in schedule:
        raw = poll(plan, gateway, scheduled, scheduled.items[0], rows)
        found[scheduled.name] = Polled(raw, correct(plan, predictors, scheduled, scheduled.items[0], rows, raw, {}))
    return found


def cross_fit(plan: SurveyPlan, scheduled: ScheduledQuestion, polled: Polled) -> Iterator[tuple[str, Floats]]:
    """Yields each method's probabilities [respondent, option], each fitted without that respondent's own answer."""
    measurement = Measurement(plan, scheduled, scheduled.items[0], plan.people, *polled)
    humans, people = measurement.humans, measurement.plan.people
    party, ideology = (Attribute.of(people[name]).codes(humans.table) for name in LOOKUP)

    def fitted(fitting: Ints, scoring: Ints, model: bool) -> Floats:
        return measurement.fit(fitting, model).probabilities(measurement.evidence.humans[scoring])

    _, splits = humans.split(None, measurement.plan.study.seed)
    by_fold = {}
    if measurement.polled or measurement.corrected:
        by_fold["anchored"] = [fitted(*split, model=True) for split in splits]
    by_fold["baseline"] = [fitted(*split, model=False) for split in splits]
    by_fold["lookup"] = [lookup(party, ideology, humans.answers, *split) for split in splits]
    by_fold["commonest"] = [commonest(humans.answers[fitting], len(scoring)) for fitting, scoring in splits]
    scored = humans.table["person"].to_numpy()[np.concatenate([scoring for _, scoring in splits])]
    for method, folds in by_fold.items():
        probabilities = np.full((people.height, humans.answers.shape[1]), np.nan)
        probabilities[scored] = np.concatenate(folds)
        yield method, probabilities
