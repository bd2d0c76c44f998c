"""The effect of one text on one scale, at the size that real experiments have shown, with its error."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from manyfolk.predictors.effects.reader import EffectReader, with_bland
from manyfolk.predictors.effects.stimulus import Stimulus
from manyfolk.predictors.effects.trust import CAUTIOUS, EffectTrust
from manyfolk.predictors.gateway import TextGateway


class Effect(NamedTuple):
    """A move towards a scale's last option, as a share of its range."""

    size: float
    error: float


@dataclass(frozen=True)
class EffectSizer:
    """A way of reading texts, and the trust that it has earned. The default is for a model that nobody has measured."""

    reader: EffectReader = field(default_factory=lambda: EffectReader(None))
    trust: EffectTrust = CAUTIOUS

    def effects(self, gateway: TextGateway, stimuli: Sequence[Stimulus], label: str) -> list[Effect]:
        """Each stimulus's effect, against a bland text."""
        readings = self.reader.read(gateway, with_bland(stimuli), label)
        read = np.array([(readings[own] - readings[own.bland])[[0, -1]] @ [-1, 1] for own in stimuli])
        return list(map(Effect, (self.trust.weight * read).tolist(), np.sqrt(self.trust.variance(read)).tolist()))
