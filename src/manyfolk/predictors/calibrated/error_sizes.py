"""Sizes a calibration's errors, from its forecasts of questions that it had not seen."""

from collections.abc import Sequence

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.predictors.calibrated.examples import Examples
from manyfolk.predictors.calibrated.forecast import ErrorSizes, standard_places, unit_errors
from manyfolk.stats.uncertain import Uncertain

_COVERAGE = 0.95
_LEVELS_TRIED = np.geomspace(1e-4, 1, 160)
_SUBGROUP = 0.002
"""Assumed: a group that the axes do not describe strays about as far as a region does."""
_LEAST_WIDENING = 2.0
"""Where nothing learnt can be trusted, variances are at least this many times the usual."""


def fit_errors(
    examples: Examples, places: Ints, forecasts: Sequence[tuple[Floats, Floats]], weights: Floats
) -> ErrorSizes:
    """`forecasts` has the shares and covariances for the examples at `places`."""
    real = [examples.questions[place].shares for place in places]
    shares = [own for own, _ in forecasts]
    tilt = _tilt(shares, real, weights)
    level = _covering(shares, real, weights, tilt)
    even = _covering([np.full(len(own), 1 / len(own)) for own in shares], real, weights, tilt)

    missed = np.array(
        [
            (examples.covariances[place] - covariances) @ standard_places(own)
            for place, (own, covariances) in zip(places, forecasts, strict=True)
        ]
    )
    known, missed = ~np.isnan(missed) * 1.0, np.nan_to_num(missed)
    pairs = ((known.T * weights) @ known).clip(1e-9)
    axes = (missed.T * weights) @ missed / pairs
    # Part of each miss was the real survey's own sampling error.
    sampling = weights @ (known * examples.noise[places]) / pairs.diagonal()
    axes -= np.diag(np.minimum(sampling, axes.diagonal() / 2))
    squares = weights @ [np.sum((truth - own) ** 2) for own, truth in zip(shares, real, strict=True)]
    typical = squares / (level * weights @ [np.square(unit_errors(own, tilt)).sum() for own in shares])
    return ErrorSizes(level, tilt, axes / (1 + tilt), _SUBGROUP, max(even / level, _LEAST_WIDENING), max(typical, 0.1))


def _tilt(shares: Sequence[Floats], real: Sequence[Floats], weights: Floats) -> float:
    along, others, counts = np.zeros((3, len(shares)))
    for place, (own, truth) in enumerate(zip(shares, real, strict=True)):
        along[place] = ((truth - own) @ standard_places(own)) ** 2
        others[place] = max(np.sum((truth - own) ** 2 / (own + 0.1 / len(own))) - along[place], 0)
        counts[place] = len(own) - 2
    if not counts.any():
        return 1.0
    elsewhere = (weights @ (others * (counts > 0)) / (weights @ counts)).clip(1e-9)
    return float(np.clip(np.average(along, weights=weights) / elsewhere - 1, 0, 5))


def _covering(shares: Sequence[Floats], real: Sequence[Floats], weights: Floats, tilt: float) -> float:
    """The least error in the level at which the intervals hold enough of the real shares."""
    unit = np.concatenate([np.square(unit_errors(own, tilt)).sum(axis=0) for own in shares])
    value, truth = np.concatenate(shares), np.concatenate(real)
    counts = np.array([len(own) for own in shares])
    # A quantile of a few questions is too low more often than not.
    wanted = min(_COVERAGE * (1 + 1 / len(shares)), 1.0)
    for level in _LEVELS_TRIED:
        low, high = Uncertain(value, {"": np.sqrt(level * unit)[None]}).interval_within(np.zeros(1), np.ones(1))
        if np.average((low <= truth) & (truth <= high), weights=np.repeat(weights / counts, counts)) >= wanted - 1e-9:
            break
    return float(level)
