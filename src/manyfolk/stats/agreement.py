"""How far two labellings of the same people agree."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import binomtest

from manyfolk.core.arrays import Ints


@dataclass(frozen=True)
class Agreement:
    count: int
    share: float
    low: float
    high: float
    """With `low`, Wilson's 95% interval."""
    commonest: float
    """The share that always giving the reference's commonest label would get."""
    kappa: float
    """Cohen's: 0 at chance and 1 when perfect. Where both give only one label, it is 0."""

    @classmethod
    def of(cls, labels: Ints, reference: Ints) -> "Agreement":
        count, same = len(labels), int((labels == reference).sum())
        levels = max(labels.max(), reference.max()) + 1
        ours, theirs = (np.bincount(codes, minlength=levels) / count for codes in (labels, reference))
        chance, (low, high) = ours @ theirs, binomtest(same, count).proportion_ci(method="wilson")
        kappa = (same / count - chance) / (1 - chance) if chance < 1 else 0.0
        return cls(count, same / count, float(low), float(high), float(theirs.max()), float(kappa))

    @property
    def beats_guessing(self) -> bool:
        return self.low > self.commonest

    def __str__(self) -> str:
        return f"{self.share:.0%} (95% interval {self.low * 100:.0f}-{self.high * 100:.0f})"
