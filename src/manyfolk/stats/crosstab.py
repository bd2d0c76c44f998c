"""Two items' answers against each other, and the correlations that follow."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from manyfolk.core.arrays import Floats


@dataclass(frozen=True)
class Crosstab:
    """The weighted joint shares of the answers to two items."""

    shares: Floats
    """[option of the first item, option of the second]: the share who gave both answers. They sum to 1."""
    size: float
    """Kish's effective number of those who answered both."""

    @classmethod
    def of(cls, first: Floats, second: Floats, weights: Floats) -> "Crosstab":
        """Tabulates two items' answers, each [row, option]."""
        return cls((first.T * weights) @ second / weights.sum(), weights.sum() ** 2 / (weights @ weights))

    def correlations(self, first: Floats, second: Floats) -> Floats:
        """The correlations between two items' scores, each [option, score]. A score that never varies gets 0."""
        down, across = self.shares.sum(axis=1), self.shares.sum(axis=0)
        return standardised(first, down).T @ self.shares @ standardised(second, across)

    @property
    def residuals(self) -> Floats:
        """Pearson's residuals for a sample of one. Their singular values are the canonical correlations."""
        expected = np.outer(self.shares.sum(axis=1), self.shares.sum(axis=0))
        return (self.shares - expected) / np.sqrt(expected.clip(1e-30))

    def beyond_chance(self) -> bool:
        """Whether Pearson's chi-squared test rejects the items' independence at 1%."""
        freedom = np.prod([np.count_nonzero(self.shares.sum(axis=axis)) - 1 for axis in (0, 1)])
        return bool(freedom and chdtrc(freedom, self.size * np.square(self.residuals).sum()) < 0.01)


def standardised(values: Floats, weights: Floats | None = None) -> Floats:
    """Each column's z-scores, or zeros where the column does not vary."""
    centred = values - np.average(values, axis=0, weights=weights)
    spreads = np.sqrt(np.average(centred**2, axis=0, weights=weights))
    return centred / np.where(spreads > 1e-9, spreads, np.inf)
