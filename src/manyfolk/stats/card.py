"""The validity card: what may be claimed from a result, and whether that answers the research question."""

import math
from dataclasses import dataclass, replace
from typing import Literal, Self

from pydantic import Field, model_validator

from manyfolk.core.settings import Mistake, Settings
from manyfolk.stats.items import Item
from manyfolk.stats.scores import Bounded, Scores, largest

Claim = Literal["distribution", "pattern", "none", "inconclusive", "unvalidated"]
Check = Literal["match", "off", "unclear"]
# Where neither people nor humans differ by more than this, the ratio of their variances means nothing.
_NO_SPREAD = 0.03


class Match(Settings):
    """How close counts as a match. These tolerances are manyfolk's own; the literature sets none."""

    mean: float = Field(default=0.05, gt=0, lt=1)
    """The tolerance for each option's share, or for a scale's mean as a share of its range. Tails get half of it."""
    subgroups: float = Field(default=0.05, gt=0, lt=1)
    """The tolerance for the root mean square error over subgroups."""
    daily: float = Field(default=0.1, gt=0, lt=1)
    """The tolerance for time use and travel, as a share of the humans' mean."""
    variance: tuple[float, float] = (0.8, 1.25)
    """The lowest and highest ratio of simulated to human variance."""
    correlation: float = Field(default=0.05, gt=0, lt=2)
    """The tolerance for the correlation between the answers to two questions."""

    @model_validator(mode="after")
    def _brackets_one(self) -> Self:
        if not 0 < self.variance[0] < 1 < self.variance[1]:
            raise Mistake("Give one ratio below 1 and one above, such as [0.8, 1.25].", "variance")
        return self


@dataclass(frozen=True)
class Verdict:
    """The claim that a result supports, whether that answers the research question, and why."""

    claim: Claim
    answers_question: bool
    reason: str
    humans_needed: int | None = None


@dataclass(frozen=True)
class Correlation:
    """The correlation between the answers to one item and to another, among the people and among the humans."""

    other: str
    simulated: float
    human: float
    least_gap: float
    """The smallest gap between the two correlations that both samples' sizes leave plausible."""
    largest_gap: float
    """The largest gap among all of the item's correlations, whether it is due to chance or not."""


NO_HUMAN_DATA = "there are no human data on it"


def unvalidated(why: str) -> Verdict:
    return Verdict("unvalidated", False, f"Nothing has checked this result: {why}.")


def judge(scores: Scores, item: Item, match: Match) -> Verdict:
    """Decides the claim for an item, by equivalence tests of its mean and variance against the humans'."""
    ratio = scores.variance_ratio
    low, high = match.variance
    mean = _within(scores.mean_gap, 0, match.mean)
    # Cross-fitted predictions agree with their humans on average by construction, so each fold must agree too.
    if mean == "match" and scores.fold_error > match.mean:
        mean = "unclear"
    flat = max(scores.spreads) < _NO_SPREAD
    spread = "match" if flat else _within(ratio, low, high)

    if mean == "off":
        return Verdict("none", False, "The mean is off, so this says little about real people.")
    if mean == "unclear":
        return _unclear_mean(scores, match)

    answers, shortfall = _meets_needs(scores, item, match, spread)
    if spread == "match":
        if flat:
            reason = "The mean matches, and neither people nor humans vary much."
        else:
            reason = "The mean and the variance both match."
        return Verdict("distribution", answers, reason + shortfall)
    if spread == "off" and ratio:
        how = "too alike" if ratio.high < low else "too different"
        reason = f"The mean matches, but people are {how}: make collective, qualitative claims only."
        return Verdict("pattern", answers, reason + shortfall)
    if ratio is None:
        return Verdict("inconclusive", answers, f"The mean matches, but no subgroups can test the variance.{shortfall}")
    # The humans' variance must be known to within the tolerance, as a share of the simulated one.
    simulated, most = scores.spreads
    known_to = (most**2 - simulated**2 / ratio.high) / 2
    needed = _humans_for(scores.humans, known_to / (max(simulated, _NO_SPREAD) ** 2 * (1 - low)))
    reason = f"The mean matches, but the variance is too close to call. About {needed:,} humans might settle it."
    return Verdict("inconclusive", answers, reason + shortfall, needed)


def with_correlation(verdict: Verdict, found: Correlation, item: Item, match: Match) -> Verdict:
    """Weakens a verdict if the answers correlate with another item's differently from the humans' answers."""
    if found.least_gap <= match.correlation or verdict.claim in ("none", "unvalidated"):
        return verdict
    reason = (
        f"{verdict.reason} But these answers correlate {found.simulated:.2f} with those to `{found.other}`, and the "
        f"humans' {found.human:.2f}, so do not cross the two."
    )
    claim: Claim = "pattern" if verdict.claim == "distribution" else verdict.claim
    answers = verdict.answers_question and item.needs != "distribution"
    return replace(verdict, claim=claim, answers_question=answers, reason=reason)


def _unclear_mean(scores: Scores, match: Match) -> Verdict:
    room = max(match.mean - scores.mean_gap.value, match.mean / 2)
    half_width = scores.mean_gap.high - scores.mean_gap.value
    needed = _humans_for(scores.humans, half_width / room)
    if half_width < match.mean / 2:
        reason = f"The gap to the humans is too near the tolerance to call. About {needed:,} humans might settle it."
    else:
        reason = f"Too few humans to tell whether the mean matches. About {needed:,} would do."
    return Verdict("inconclusive", False, reason, needed)


def _within(found: Bounded | None, low: float, high: float) -> Check:
    if found is None:
        return "unclear"
    if low <= found.low and found.high <= high:
        return "match"
    return "off" if found.high < low or found.low > high else "unclear"


def _humans_for(humans: int, too_wide: float) -> int:
    """The sample size, rounded up to two figures, that would narrow an interval by the factor `too_wide`."""
    needed = humans * max(too_wide**2, 2)
    unit = 10 ** max(0, int(math.log10(needed)) - 1)
    return math.ceil(needed / unit) * unit


def _meets_needs(scores: Scores, item: Item, match: Match, spread: Check) -> tuple[bool, str]:
    """Whether all that the question needs besides the mean matches, and a sentence to say so if it does not."""
    gaps = scores.option_gaps
    tails = [gaps[0], gaps[-1]] if item.values else [gaps[int(scores.human_shares.argmin())]]
    checks: dict[str, Check] = {
        "mean": {},
        "subgroups": {"the subgroups": _within(scores.subgroup_gap, 0, match.subgroups)},
        "distribution": {"the variance": spread, "the options' shares": _within(largest(gaps), 0, match.mean)},
        "tails": {"the variance": spread, "the tails": _within(largest(tails), 0, match.mean / 2)},
    }[item.needs]
    if failed := [name for name, check in checks.items() if check != "match"]:
        return False, f" The question needs {' and '.join(failed)} to match, which this run does not show."
    return True, ""
