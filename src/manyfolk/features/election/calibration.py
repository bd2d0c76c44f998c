"""Projects each region's previous result onto a new overall share, by uniform swing."""

from dataclasses import replace

import numpy as np

from manyfolk.core.arrays import Floats
from manyfolk.features.election.returns import Returns
from manyfolk.stats.logits import from_logits
from manyfolk.stats.offsets import LEAST_SHARE, offsets


def swung(previous: Returns, overall: Floats, shifts: Floats | None = None) -> Returns:
    """The previous returns after any `shifts` [region, option] and a uniform swing in log odds to the `overall` shares.

    A new candidate starts level everywhere.
    """
    stood = previous.votes.any(axis=0)
    logits = np.log(np.where(stood, previous.shares.clip(LEAST_SHARE), 1)) + (0 if shifts is None else shifts)
    sizes = previous.votes.sum(axis=1)
    swing = offsets(logits, sizes, np.zeros(len(sizes), int), overall[None])
    return replace(previous, votes=from_logits(logits + swing) * sizes[:, None])
