"""Turns a local model's pass over a stimulus into a reading."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from manyfolk.core.arrays import Floats
from manyfolk.predictors.effects.passage import Views, rivals
from manyfolk.predictors.effects.personas import pulls_of
from manyfolk.predictors.effects.stimulus import Reading, Stimulus


@dataclass(frozen=True)
class EffectReadout:
    """The weights that real experiments have given each part of the pass."""

    claims: Floats

    def reading_of(self, stimulus: Stimulus, views: Views, bland: Views) -> Reading:
        shares = np.zeros(len(stimulus.options))
        shares[rivals(stimulus)] = self.claims @ (softmax(views.logits, axis=1) - softmax(bland.logits, axis=1))
        return Reading(pulls_of(shares, stimulus.positions))
