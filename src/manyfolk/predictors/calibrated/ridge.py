"""Ridge regressions of several outputs on the same features, with any folds of the questions left out."""

from collections.abc import Collection

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from manyfolk.core.arrays import Floats, Ints


class FoldedRidge:
    """Keeps each fold's sums of products, so that a fit without some folds costs one Cholesky factor for each output.

    `targets` is [row, output], with NaN where unknown. `priors` is [feature, output]: each coefficient's prior standard
    deviation relative to the noise, or 0 to leave the feature out.
    """

    def __init__(self, features: Floats, targets: Floats, weights: Floats, folds: Ints, priors: Floats) -> None:
        self._priors = priors
        known = ~np.isnan(targets)
        # Rows that know the same outputs share their products.
        kinds, kind_of_row = np.unique(np.column_stack([folds, known]), axis=0, return_inverse=True)
        self._folds, self._known = kinds[:, 0], kinds[:, 1:].astype(bool)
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
        kept = ~np.isin(self._folds, list(without))
        grams: dict[bytes, Floats] = {}
        for output, prior in enumerate(self._priors.T.astype(np.float32)):
            kinds, used = np.flatnonzero(kept & self._known[:, output]), np.flatnonzero(prior)
            if not len(kinds):
                continue
            if kinds.tobytes() not in grams:
                grams[kinds.tobytes()] = self._gram(kinds)
            gram = grams[kinds.tobytes()][np.ix_(used, used)] + np.diag(prior[used] ** -2)
            products = sum(self._products[kind][used, output] for kind in kinds)
            coefficients[used, output] = cho_solve(cho_factor(gram, check_finite=False), products, check_finite=False)
        return coefficients

    def _gram(self, kinds: Ints) -> Floats:
        few = np.vstack([self._rows[0][:0], *(self._rows[kind] for kind in kinds if self._grams[kind] is None)])
        return sum((gram for kind in kinds if (gram := self._grams[kind]) is not None), few.T @ few)
