"""The mean over replicates, which differ in their random draws and, where a model was asked, in their wording."""

from collections.abc import Hashable

import numpy as np
from scipy.special import ndtri, stdtrit

from manyfolk.core.arrays import Floats
from manyfolk.core.randomness import generator
from manyfolk.stats.uncertain import Z95, Uncertain

WORDINGS = 2
"""The number of prompt wordings that replicates use in turn."""


def stratified_deviate(seed: int, replicates: int, replicate: int, name: str) -> float:
    """A standard normal draw from a Latin hypercube. Over the replicates, and those of each wording, the mean is 0."""
    kinds = WORDINGS if replicates >= 2 * WORDINGS else 1
    place, kind = divmod(replicate, kinds)
    count = len(range(kind, replicates, kinds))
    if count < 2:
        return 0.0
    deviates = ndtri((np.arange(count) + 0.5) / count)
    return float(generator(seed, "deviate", name, kind).permutation(deviates / deviates.std(ddof=1))[place])


def across_replicates(values: Floats, worded: bool, noisy: bool = True) -> Uncertain:
    """The mean of `values` over replicates, with its error. The first axis is the replicate, and NaN leaves one out.

    `worded` says that the replicates differ in wording, and `noisy` that they differ by simulation noise.
    """
    count = len(values)
    # One replicate for each wording cannot tell wording from noise, so any difference is then taken for noise.
    needed = WORDINGS + 1 if noisy else WORDINGS
    kinds = WORDINGS if worded and count >= needed else 1
    kind = np.arange(count) % kinds
    means = np.array([_mean(values[kind == own]) for own in range(kinds)])
    mean = _mean(means)
    errors: dict[Hashable, Floats] = {}
    if kinds > 1:
        # Either wording could have been the only one, and more replicates do not shrink that.
        errors["wording"] = np.nan_to_num(means - mean) / np.sqrt(kinds)
    if freedom := count - kinds:
        shares = (1 / (kinds * np.bincount(kind)[kind])).reshape(-1, *[1] * mean.ndim)
        student = np.sqrt(count / freedom) * stdtrit(freedom, 0.975) / Z95
        errors["replicates"] = np.nan_to_num(values - means[kind]) * shares * student
    return Uncertain(mean, errors)


def deviations(values: Floats, worded: bool) -> Floats:
    """Each replicate's distance from the mean of its wording, scaled so that the squares sum to their variance."""
    kinds = WORDINGS if worded and len(values) > WORDINGS else 1
    means = np.array([_mean(values[own::kinds]) for own in range(kinds)])
    return np.nan_to_num(values - means[np.arange(len(values)) % kinds]) / np.sqrt(len(values) - kinds)


def _mean(values: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=0) / np.sum(~np.isnan(values), axis=0)
