"""Shifts people's log odds until their shares meet a target."""

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.errors import RunStopped
from manyfolk.core.one_hot import one_hot
from manyfolk.stats.logits import from_logits

LEAST_SHARE = 1e-4


def offsets(logits: Floats, weights: Floats, places: Ints, targets: Floats) -> Floats:
    """[place, option]: what to add to the logits of each place's people, for their mean to meet its target.

    People with NaN are left out, and a place with nobody gets nothing.
    """
    weights = np.where(np.isnan(logits[:, 0]), 0, weights)
    logits = np.nan_to_num(logits)
    sizes = np.bincount(places, weights, len(targets))
    averages = one_hot(places[:, None], [len(targets)]).T.multiply(weights / sizes.clip(1e-300)[places]).tocsr()
    targets = targets.clip(LEAST_SHARE)
    targets = targets / targets.sum(axis=1, keepdims=True) * (sizes > 0)[:, None]
    found = np.zeros(targets.shape)
    for _ in range(200):
        probabilities = from_logits(logits + found.astype(logits.dtype)[places])
        shares = averages @ probabilities
        if np.abs(targets - shares).max() < 1e-6:
            return found
        products = np.stack([averages @ (probabilities * column[:, None]) for column in probabilities.T], axis=1)
        slopes = shares[:, :, None] * np.eye(shares.shape[1]) - products
        # Newton's step, shortened where it would overshoot. Adding to all options alike does nothing, hence the +1.
        step = np.linalg.solve(slopes + 1 + 1e-9 * np.eye(shares.shape[1]), (targets - shares)[:, :, None])[:, :, 0]
        found += step / np.maximum(1, np.ptp(step, axis=1, keepdims=True) / 1.5)
    raise RunStopped(
        f"People's answers could not be brought to their target shares, and stay {np.abs(targets - shares).max():.2%} "
        "off. Check for a share of 0 or 100% in the study's polls, results or humans."
    )


def at_shares_of(logits: Floats, other: Floats, weights: Floats) -> Floats:
    """The logits, shifted alike for everyone until their overall shares are those that `other` gives."""
    shares = np.where(np.isnan(other[:, 0]), 0, weights) @ np.nan_to_num(from_logits(other))
    return (logits + offsets(logits, weights, np.zeros(len(logits), int), shares[None] / shares.sum())).astype(
        np.float32
    )
