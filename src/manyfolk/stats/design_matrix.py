"""A regression's design matrix, kept sparse, with the products that a fit needs of it."""

from functools import cached_property

import numpy as np
from scipy import sparse

from manyfolk.core.arrays import Floats, Ints


class DesignMatrix:
    """A regression's design matrix, whose coefficients are [contrast, column].

    Every contrast has the columns `cells @ basis`, and then its own `features`, which are [row, contrast, feature].
    """

    def __init__(self, cells: sparse.csr_array, basis: Floats, features: Floats) -> None:
        self._cells = cells.astype(float)
        self._basis = basis
        self._features = features.astype(float)
        self.shared = basis.shape[1]
        self.width = self.shared + features.shape[2]

    def times(self, coefficients: Floats) -> Floats:
        """[row, contrast]: the linear predictor for these coefficients."""
        shared, own = np.split(coefficients, [self.shared], axis=1)
        return self._cells @ (self._basis @ shared.T) + np.einsum("rcf,cf->rc", self._features, own)

    def totals(self, values: Floats) -> Floats:
        """[contrast, column]: each column's dot product with `values`, which are [row, contrast]."""
        return np.hstack([(self._cells.T @ values).T @ self._basis, np.einsum("rcf,rc->cf", self._features, values)])

    def grams(self, weights: Floats, first: Ints, second: Ints) -> Floats:
        """[pair, column, column]: the weighted products of two contrasts' columns. `weights` is [row, pair]."""
        size, shared = len(self._basis), self.shared
        upper = (self._products.T @ weights).T.reshape(-1, size, size)
        halves = self._basis.T @ upper @ self._basis
        grams = np.empty((len(first), self.width, self.width))
        grams[:, :shared, :shared] = halves + halves.swapaxes(1, 2)
        for gram, own, j, k in zip(grams, weights.T, first, second, strict=True):
            left, right = self._features[:, j] * own[:, None], self._features[:, k] * own[:, None]
            gram[shared:, :shared] = (self._cells.T @ left).T @ self._basis
            gram[:shared, shared:] = self._basis.T @ (self._cells.T @ right)
            gram[shared:, shared:] = left.T @ self._features[:, k]
        return grams

    def variances(self, covariances: Floats) -> Floats:
        """[row, contrast]: the linear predictor's variance, given covariances [contrast, column, column]."""
        shared = self.shared
        by_cell = self._basis @ covariances[:, :shared, :shared] @ self._basis.T
        variances = 2 * (self._products @ by_cell.reshape(len(by_cell), -1).T)
        for j, covariance in enumerate(covariances):
            own = self._features[:, j]
            crossed = 2 * (self._cells @ (self._basis @ covariance[:shared, shared:]))
            variances[:, j] += np.sum((crossed + own @ covariance[shared:, shared:]) * own, axis=1)
        return variances

    @cached_property
    def _products(self) -> sparse.csr_array:
        """[row, cell × cell]: the upper triangle of each row's outer product with itself, its diagonal halved.

        A row is in a dozen cells out of hundreds, so this makes a Gram matrix a hundred times cheaper.
        """
        cells, size = self._cells, len(self._basis)
        counts = np.diff(cells.indptr)
        entries = np.arange(cells.nnz, dtype=np.int32)
        partners = np.repeat(cells.indptr[1:], counts) - entries
        first = np.repeat(entries, partners)
        second = np.arange(len(first)) - np.repeat(np.cumsum(partners) - partners - entries, partners)
        values = cells.data[first] * cells.data[second] * np.where(first == second, 0.5, 1)
        starts = np.concatenate([[0], np.cumsum(counts * (counts + 1) // 2)])
        places = cells.indices[first].astype(np.int64) * size + cells.indices[second]
        return sparse.csr_array((values, places, starts), shape=(len(counts), size**2))
