"""Runs the whole benchmark, and sums it up as the paper does."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from scipy import stats

from manyfolk.core.progress import Progress
from manyfolk.evaluation.ppe.panel import Panel
from manyfolk.evaluation.ppe.questions import defects, survey_year
from manyfolk.evaluation.ppe.states import state_scores, state_study
from manyfolk.evaluation.ppe.voters import VoterTest
from manyfolk.predictors.backends.meter import Meter
from manyfolk.predictors.backends.server.consent import DataFile
from manyfolk.predictors.gateway import TextGateway


@dataclass(frozen=True)
class Results:
    """The scores of the voter-wise test and of the state-wise test."""

    voters: pl.DataFrame
    """A row for each question, method and kind of profile."""
    states: pl.DataFrame | None
    """A row for each method and kind of profile, or None if no example study covers the questions' year."""


class Benchmark:
    """The PPE benchmark on one pair of files. Creating it reads and checks them, and no model loads until it runs."""

    def __init__(self, questions: Path, respondents: Path, assignments: Sequence[str]) -> None:
        self.panel = Panel.read(questions, respondents)
        self._respondents = DataFile(respondents)
        self.year = survey_year(self.panel.questions)
        self.defects = defects(self.panel.questions)
        self._voter_test = VoterTest(self.panel, assignments)
        self.study = self._voter_test.plan.study
        self.calibration = self._voter_test.plan.calibration
        self._state_study = state_study(self.year, assignments)

    def run(self, progress: Progress) -> Results:
        meter = Meter(self.study.budget)
        voters = self._voter_scores(meter, progress)
        states = state_scores(self._state_study, meter.spent, progress) if self._state_study else None
        return Results(voters, states)

    def _voter_scores(self, meter: Meter, progress: Progress) -> pl.DataFrame:
        """Runs the voter-wise test. Its model is released on return, since the state-wise test opens its own."""
        model = TextGateway.open(self.study.model, meter, [self._respondents], progress, progress)
        return self._voter_test.scores(model, progress)


def averaged(voters: pl.DataFrame) -> pl.DataFrame:
    """Each method's mean scores over the questions.

    The variance ratio is a median, since it soars where humans barely differ.
    """
    f1 = pl.col("micro_f1", "macro_f1")
    return voters.group_by("method", "profiles", maintain_order=True).agg(
        f1.mean(),
        f1.filter("voting").mean().name.prefix("voting_"),
        pl.col("distribution_error", "subgroup_error").mean(),
        pl.col("variance_ratio").median(),
    )


def lead(voters: pl.DataFrame, method: str, other: str, score: str) -> tuple[float, float]:
    """One method's mean score less another's, and the half-width of its 95% interval, pairing the questions."""
    ours, theirs = (voters.filter(method=name).sort("question")[score].to_numpy() for name in (method, other))
    return float((ours - theirs).mean()), float(stats.t.ppf(0.975, len(ours) - 1) * stats.sem(ours - theirs))
