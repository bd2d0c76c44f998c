"""Scores an amount, such as minutes asleep, on its mean and its variance."""

from dataclasses import dataclass

import numpy as np

from manyfolk.stats.scores import Z90, Bounded, Scores


@dataclass(frozen=True)
class Moments:
    """The mean and the variance of an amount among real people, with their standard errors."""

    mean: float
    variance: float
    mean_error: float
    variance_error: float
    respondents: int
    """The effective number of respondents."""


def moment_scores(mean: float, variance: float, people: float, human: Moments, scale: float) -> Scores:
    """Scores a simulated mean and variance against the humans'. The gap in means is a share of `scale`.

    The simulated people's sampling noise is taken to be like the humans'.
    """
    widening = Z90 * np.sqrt(1 + human.respondents / people)
    gap = abs(mean - human.mean) / scale
    half = widening * human.mean_error / scale
    low, high = (human.variance + sign * widening * human.variance_error for sign in (-1, 1))
    ratio = None
    if human.variance:
        ratio = Bounded(variance / human.variance, variance / high, variance / low if low > 0 else np.inf)
    gaps = Bounded(gap, max(gap - half, 0), gap + half)
    return Scores(
        humans=human.respondents,
        fold_error=gap,
        mean_gap=gaps,
        option_gaps=[gaps],
        human_shares=np.ones(1),
        subgroup_error=None,
        subgroup_gap=None,
        variance_ratio=ratio,
        spreads=(variance**0.5 / scale, high**0.5 / scale),
    )
