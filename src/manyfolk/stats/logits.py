"""Converts between probabilities and logits, the scale on which effects are added and compared."""

import numpy as np

from manyfolk.core.arrays import Floats

# Whether a model says one in a thousand or one in a million says nothing about people.
FLOOR = 1e-3


def centred_logits(probabilities: Floats) -> Floats:
    """Log probabilities, less their mean over the options on the last axis."""
    logs = np.log(probabilities + FLOOR)
    return logs - logs.mean(axis=-1, keepdims=True)


def from_logits(logits: Floats) -> Floats:
    """Softmax over the last axis. Summing so short an axis is several times faster as a matrix product."""
    odds = np.exp(logits.clip(-60, 60))
    return odds / (odds @ np.ones((odds.shape[-1], 1), dtype=odds.dtype))
