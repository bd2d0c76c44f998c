"""Shares by subgroup, [subgroup, option], with the errors that do not depend on how they were predicted."""

import numpy as np

from manyfolk.core.arrays import Floats
from manyfolk.stats.subgroups import Subgroups
from manyfolk.stats.uncertain import Uncertain

UNCALIBRATED_WORTH = 6.0
"""A model with no calibration errs as this many random humans would, and as much again along the options' order."""


def with_response_error(anchored: Uncertain, raw: Uncertain, neutral: Uncertain) -> Uncertain:
    """Adds what wording, order and surrogates do to the model's response, where no humans have checked it."""
    slopes = [np.sum(estimate.value * (1 - estimate.value), axis=1, keepdims=True) for estimate in (anchored, raw)]
    response = (raw - neutral).map(lambda shares: shares * slopes[0] / np.maximum(slopes[1], 0.02))
    errors = {source: parts for source, parts in response.errors.items() if source != "people"}
    return anchored + Uncertain(np.zeros_like(anchored.value), errors)


def with_unknown_bias(raw: Uncertain, *wording: str) -> Uncertain:
    """Adds the error that uncalibrated models make. It cancels in an effect between arms with the same `wording`."""
    subgroups, options = raw.value.shape
    # However sure such a model is, its shares are about as far off as an even split.
    directions = (np.eye(options) - 1 / options) / np.sqrt(options * UNCALIBRATED_WORTH)
    tilt = np.linspace(-1, 1, options)
    parts = np.vstack([directions, tilt / np.linalg.norm(tilt) / np.sqrt(options * UNCALIBRATED_WORTH)])
    return raw + Uncertain(
        np.zeros_like(raw.value),
        {("bias", *wording) if wording else "bias": np.repeat(parts[:, None], subgroups, axis=1)},
    )


def human_estimate(answers: Floats, groups: Subgroups, arm: str) -> Uncertain:
    """The humans' weighted shares. Each subgroup's error is that of a random sample of its effective size."""
    # The scores that stand for a ranking or a MaxDiff can be negative, and so can their mean in a handful.
    shares = groups.means(answers)
    if (shares < 0).any():
        shares = shares.clip(0) / shares.clip(0).sum(axis=1, keepdims=True)
    sizes = np.maximum(groups.effective_sizes, 1e-9)[:, None]
    options = answers.shape[1]
    # Half an answer more for each option, so that a unanimous handful does not look certain.
    smooth = (shares * sizes + 0.5) / (sizes + options / 2)
    parts = np.sqrt(smooth.T / sizes.T)[:, :, None] * (np.eye(options)[:, None] - smooth)
    return Uncertain(shares, {("respondents", arm): in_slots(np.nan_to_num(parts))})


def in_slots(parts: Floats) -> Floats:
    """Makes errors [part, subgroup, option] independent between subgroups.

    Parts for every subgroup would be exact but huge, so subgroups that are 32 apart share theirs. The subgroups that
    get compared, a factor's levels, lie side by side.
    """
    subgroups = parts.shape[1]
    slots = np.eye(min(subgroups, 32))[np.arange(subgroups) % 32].T
    return (slots[:, None, :, None] * parts).reshape(-1, *parts.shape[1:])
