"""Which of several messages is best, and which are worth testing on real people."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.randomness import generator
from manyfolk.stats.uncertain import Uncertain

_DRAWS = 4000
_SIZES = (0, 25, 50, 75, 100, 150, 200, 300, 400, 600, 800, 1200, 1600, 2400, 3200, 5000)
"""The numbers of humans for each message that a plan may name."""


def covariance_of(estimates: Sequence[Uncertain]) -> Floats:
    """The covariance of some single numbers' errors."""
    covariance = np.zeros((len(estimates),) * 2)
    for source in dict.fromkeys(source for own in estimates for source in own.errors):
        having = [place for place, own in enumerate(estimates) if source in own.errors]
        parts = np.nan_to_num([estimates[place].errors[source] for place in having])
        covariance[np.ix_(having, having)] += parts @ parts.T
    return covariance


@dataclass(frozen=True)
class Contest:
    """Some arms' expected outcomes, of which the highest is best, with the covariance of their errors."""

    means: Floats
    covariance: Floats
    seed: int

    @cached_property
    def chances(self) -> Floats:
        """Each arm's chance of being the best. Arms that cannot differ share theirs."""
        top = self._draws >= self._draws.max(axis=1, keepdims=True) - 1e-6
        return (top / top.sum(axis=1, keepdims=True)).mean(axis=0)

    def shortlist(self, tolerance: float) -> Ints:
        """The fewest arms whose best is expected to fall short of the best of all by no more than `tolerance`."""
        chosen = [int(self.means.argmax())]
        while self._shortfall(best := self._draws[:, chosen].max(axis=1)) > tolerance:
            chosen.append(int(np.maximum(self._draws, best[:, None]).mean(axis=0).argmax()))
        return np.array(chosen)

    def humans_needed(self, arms: Ints, variance: float, tolerance: float) -> int:
        """The humans for each of these arms, after whom the apparent winner is within `tolerance` of their best.

        `variance` is that of one human's answer. The winner is picked from their answers and these estimates together.
        """
        truth, covariance = self._draws[:, arms], self.covariance[np.ix_(arms, arms)]
        noise = generator(self.seed, "fielding").standard_normal(truth.shape)
        for size in _SIZES:
            believed = np.broadcast_to(self.means[arms], truth.shape)
            if size:
                gain = np.linalg.solve(covariance + np.eye(len(arms)) * variance / size, covariance)
                believed = believed + (truth + noise * np.sqrt(variance / size) - believed) @ gain
            picked = truth[np.arange(len(truth)), believed.argmax(axis=1)]
            if np.mean(truth.max(axis=1) - picked) <= tolerance:
                break
        return size

    @cached_property
    def _draws(self) -> Floats:
        variances, axes = np.linalg.eigh(self.covariance)
        root = (axes * np.sqrt(np.where(variances > 1e-12 * variances.max(), variances, 0))) @ axes.T
        normals = generator(self.seed, "best").standard_normal((_DRAWS // 2, len(self.means)))
        return self.means + np.vstack([normals, -normals]) @ root

    def _shortfall(self, outcomes: Floats) -> float:
        return float(np.mean(self._draws.max(axis=1) - outcomes))
