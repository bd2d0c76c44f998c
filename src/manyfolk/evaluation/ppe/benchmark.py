"""Runs the whole benchmark, and sums it up as the paper does."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from scipy import stats

from manyfolk.core.progress import Progress
from manyfolk.evaluation.ppe.panel import Panel
from manyfolk.evaluation.ppe.questions import defects, election_year
from manyfolk.evaluation.ppe.states import election_of, state_scores
from manyfolk.evaluation.ppe.voters import Voters
from manyfolk.predictors.backends.meter import Meter
from manyfolk.predictors.backends.server.consent import DataFile
from manyfolk.predictors.gateway import TextGateway


@dataclass(frozen=True)
class Results:
    voters: pl.DataFrame
    """A row for each question, method and kind of profile."""
    states: pl.DataFrame | None
    """A row for each method and kind of profile, if an example holds that year's election."""


class Benchmark:
    """Making one reads and checks everything. No model loads until it runs."""

    def __init__(self, questions: Path, respondents: Path, assignments: Sequence[str]) -> None:
        self.panel = Panel.read(questions, respondents)
        self._respondents = DataFile(respondents)
        self.year, self.defects = election_year(self.panel.questions), defects(self.panel.questions)
        self._voters = Voters(self.panel, assignments)
        self.study = self._voters.plan.study
        self._election = election_of(self.year, assignments)

    def run(self, progress: Progress) -> Results:
        meter = Meter(self.study.budget)
        voters = self._voter_scores(meter, progress)
        return Results(voters, state_scores(self._election, meter.spent, progress) if self._election else None)

    def _voter_scores(self, meter: Meter, progress: Progress) -> pl.DataFrame:
        """The model is let go on return, since the election opens its own."""
        model = TextGateway.open(self.study.model, meter, [self._respondents], progress, progress)
        return self._voters.scores(model, progress)


def averaged(voters: pl.DataFrame) -> pl.DataFrame:
    """Questions count equally. The variance ratio is a median, since it soars where humans barely differ."""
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
