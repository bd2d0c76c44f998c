"""Turns a local model's pass over a stimulus into a reading."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from manyfolk.core.arrays import Floats
from manyfolk.predictors.effects.passage import Views, rivals
from manyfolk.predictors.effects.personas import pulls_of
from manyfolk.predictors.effects.stimulus import Pulls, Stimulus

_TEMPERATURE = 4
"""The lens is far too sure of itself."""


def features(views: Views, bland: Views) -> Floats:
    """[rival, feature]: each claim's chance after a bland text, what the text adds to that, and the hidden states."""
    told, untold = (softmax(own.logits / _TEMPERATURE, axis=1) for own in (views, bland))
    found = np.hstack([untold.T, (told - untold).T, *views.states])
    return found - found.mean(axis=0)


@dataclass(frozen=True)
class EffectReadout:
    """The coefficient that real experiments have given each of the `features`."""

    coefficients: Floats

    def reading_of(self, stimulus: Stimulus, views: Views, bland: Views) -> Pulls:
        shares = np.zeros(len(stimulus.options))
        shares[rivals(stimulus)] = features(views, bland) @ self.coefficients
        return pulls_of(shares, stimulus.positions)
