"""The mean over replicates, which differ by luck and, where a model was asked, by taking turns with its wordings."""

from collections.abc import Hashable

import numpy as np
from scipy.special import stdtrit

from manyfolk.core.arrays import Floats
from manyfolk.stats.uncertain import Z95, Uncertain

WORDINGS = 2
"""Replicates take turns with this many wordings of the prompts."""


def across_replicates(values: Floats, worded: bool, luck: bool = True) -> Uncertain:
    """The first axis is the replicate, and NaN leaves one out. With no `luck`, only wording sets them apart."""
    count = len(values)
    # A replicate for each wording cannot tell wording from luck, so it is all taken for luck.
    kinds = WORDINGS if worded and count >= WORDINGS + luck else 1
    kind = np.arange(count) % kinds
    means = np.array([_mean(values[kind == own]) for own in range(kinds)])
    mean, errors = _mean(means), dict[Hashable, Floats]()
    if kinds > 1:
        # Either wording could have been the only one, and more replicates do not shrink that.
        errors["wording"] = np.nan_to_num(means - mean) / np.sqrt(kinds)
    if freedom := count - kinds:
        shares = (1 / (kinds * np.bincount(kind)[kind])).reshape(-1, *[1] * mean.ndim)
        student = np.sqrt(count / freedom) * stdtrit(freedom, 0.975) / Z95
        errors["replicates"] = np.nan_to_num(values - means[kind]) * shares * student
    return Uncertain(mean, errors)


def _mean(values: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=0) / np.sum(~np.isnan(values), axis=0)
