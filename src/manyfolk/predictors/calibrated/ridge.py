"""Ridge regressions of several outputs on the same features, with any folds of the questions left out."""

from collections.abc import Collection

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from manyfolk.core.arrays import Floats, Ints


class FoldedRidge:
    """Keeps each fold's sums of products, so that a fit without some folds costs one Cholesky factor for each output.

    `targets` and `trust` are [row, output]. Trust multiplies a row's weight, takes few values, and is 0 where the
    target is unknown. `priors` is [feature, output]: each coefficient's prior standard deviation relative to the noise,
    or 0 to leave the feature out.
    """

    def __init__(
        self, features: Floats, targets: Floats, weights: Floats, trust: Floats, folds: Ints, priors: Floats
    ) -> None:
        self._priors = priors
        # Rows of one fold that are trusted alike share their products.
        kinds, kind_of_row = np.unique(np.column_stack([folds, trust]), axis=0, return_inverse=True)
        self._folds, self._trust = kinds[:, 0], kinds[:, 1:].astype(np.float32)
        self._rows, self._grams, self._products = [], [], []
        for kind in range(len(kinds)):
            rows = kind_of_row == kind
            roots = np.sqrt(weights[rows, None]).astype(np.float32)
            scaled = features[rows] * roots
            self._products.append(scaled.T @ (np.nan_to_num(targets[rows]).astype(np.float32) * roots))
            self._rows.append(scaled)
            self._grams.append(scaled.T @ scaled if len(scaled) > features.shape[1] / 8 else None)

    def solve(self, without: Collection[int]) -> Floats:
        """[feature, output]: the coefficients."""
        coefficients = np.zeros(self._priors.shape, np.float32)
        trusts = self._trust * ~np.isin(self._folds, list(without))[:, None]
        for trust in np.unique(trusts.T[trusts.any(axis=0)], axis=0):
            gram, products = self._gram(trust), np.tensordot(trust, self._products, 1)
            for output in np.flatnonzero((trust == trusts.T).all(axis=1)):
                used = np.flatnonzero(self._priors[:, output])
                penalised = gram[np.ix_(used, used)] + np.diag(self._priors[used, output].astype(np.float32) ** -2)
                coefficients[used, output] = cho_solve(cho_factor(penalised), products[used, output])
        return coefficients

    def _gram(self, trust: Floats) -> Floats:
        """The weighted products of the features. Small kinds keep only their rows, which take less memory."""
        kinds = np.flatnonzero(trust)
        small = [self._rows[kind] * np.sqrt(trust[kind]) for kind in kinds if self._grams[kind] is None]
        rows = np.vstack([self._rows[0][:0], *small])
        return sum((trust[kind] * gram for kind in kinds if (gram := self._grams[kind]) is not None), rows.T @ rows)
