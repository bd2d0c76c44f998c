"""How far two labellings of the same people agree."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import binomtest

from manyfolk.core.arrays import Ints


@dataclass(frozen=True)
class Agreement:
    """How often some labels match the reference labels of the same people."""

    count: int
    share: float
    low: float
    high: float
    """The upper end of Wilson's 95% interval for `share`, whose lower end is `low`."""
    commonest: float
    """The share that always giving the reference's commonest label would get."""
    kappa: float
    """Cohen's kappa: 0 at chance and 1 when perfect. It is 0 if both labellings use only one label."""

    @classmethod
    def of(cls, labels: Ints, reference: Ints) -> "Agreement":
        # scikit-learn takes a second to import, which a mistake in the input should not wait for.
        from sklearn.metrics import cohen_kappa_score

        count = len(labels)
        same = int((labels == reference).sum())
        low, high = binomtest(same, count).proportion_ci(method="wilson")
        commonest = np.bincount(reference).max() / count
        kappa = cohen_kappa_score(labels, reference) if len(np.union1d(labels, reference)) > 1 else 0.0
        return cls(count, same / count, float(low), float(high), float(commonest), float(kappa))

    @property
    def beats_guessing(self) -> bool:
        return self.low > self.commonest

    def __str__(self) -> str:
        return f"{self.share:.0%} (95% interval {self.low * 100:.0f}-{self.high * 100:.0f})"
