"""Scores a forecast against the real result. A result is a count and not a sample, so the card's gaps are exact."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from manyfolk.core.arrays import Floats
from manyfolk.core.randomness import generator
from manyfolk.stats.scores import Bounded, Scores, largest

_RESAMPLES = 4000


def exact_scores(predicted: Floats, actual: Floats, votes: Floats) -> Scores:
    """The card's scores, from shares [region, option] with everyone last, and each region's number of `votes`."""

    def exact(value: float) -> Bounded:
        return Bounded(float(value), float(value), float(value))

    gaps = [exact(gap) for gap in np.abs(predicted[-1] - actual[-1])]
    error = gap = ratio = None
    spreads = (np.nan, np.nan)
    if len(votes) > 1:
        misses = predicted[:-1] - actual[:-1]
        weights = votes / votes.sum()
        error = float(np.abs(misses).max(axis=1).mean())
        gap = exact(np.sqrt(weights @ np.square(misses).mean(axis=1)))
        simulated, real = (weights @ np.square(shares[:-1] - shares[-1]).mean(axis=1) for shares in (predicted, actual))
        ratio = exact(simulated / real) if real > 1e-12 else None
        spreads = (simulated**0.5, real**0.5)
    return Scores(round(votes.sum()), largest(gaps).value, largest(gaps), gaps, actual[-1], error, gap, ratio, spreads)


def share_errors(predicted: Floats, actual: Floats, leaders: Sequence[int]) -> Floats:
    """Each region's absolute error in the two leaders' split of their votes. Its mean is ElectionSim's CVS."""
    shares = [votes[:, leaders[0]] / votes[:, leaders].sum(axis=1).clip(1e-12) for votes in (predicted, actual)]
    return np.abs(shares[0] - shares[1])


def saving(errors: Floats, baseline: Floats) -> dict[str, Any]:
    """How much smaller the mean error is than the baseline's, with a bootstrap interval over the regions."""
    saved = baseline - errors
    resampled = saved[generator("saving").integers(len(saved), size=(_RESAMPLES, len(saved)))].mean(axis=1)
    low, high = np.quantile(resampled, [0.025, 0.975]) if len(saved) > 1 else (None, None)
    return {"error_saved": saved.mean(), "saved_low": low, "saved_high": high}
