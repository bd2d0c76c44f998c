"""Forms new ties between people who have met and talked."""

import numpy as np
import polars as pl

from manyfolk.core.arrays import Ints
from manyfolk.core.randomness import uniform
from manyfolk.engine.simulation.life import Life
from manyfolk.features.social.parameters import SocialParameters
from manyfolk.features.social.ties import Ties


class Befriending:
    """Draws which strangers take to each other. Their ties begin when the day ends."""

    def __init__(self, life: Life, ties: Ties) -> None:
        self._life, self._ties, self._parameters = life, ties, life.parameters[SocialParameters]
        self._first_ties = len(ties.kind)
        self._today = [np.zeros((0, 2), int)]

    @property
    def formed(self) -> Ints:
        """The two people [tie, 2] of each tie that has formed, in order."""
        return self._ties.ends[self._first_ties :]

    def introduce(self, pairs: Ints) -> None:
        """Gives each of these pairs [pair, 2], who have just talked, its chance of a tie."""
        life, pairs = self._life, np.sort(pairs, axis=1).astype(np.int64)
        draws = uniform(pairs[:, 0] * life.size + pairs[:, 1], life.seed, life.replicate, "befriending", life.second)
        self._today.append(pairs[draws < self._parameters.befriending])

    def end_day(self) -> None:
        life, pairs = self._life, np.unique(np.concatenate(self._today), axis=0)
        self._today = [pairs[:0]]
        if not len(pairs := pairs[~self._ties.are_tied(pairs)]):
            return
        self.add(pairs)
        for name, value in (("strength", self._parameters.new_tie_strength), ("cut", False), ("tie_strikes", 0)):
            life.shared[name] = np.append(life.shared[name], np.full(len(pairs), value, life.shared[name].dtype))
        life.add_rows("new_ties", pl.DataFrame({"time": life.now, "source": pairs[:, 0], "target": pairs[:, 1]}))

    def add(self, pairs: Ints) -> None:
        self._ties.add_friends(pairs, self._parameters.new_tie_strength)
