"""The part that survey weights play in a regression."""

import numpy as np
from scipy import sparse

from manyfolk.core.arrays import Floats

_PENALTIES = np.logspace(-1, 5, 13)


def effective(weights: Floats) -> Floats:
    """The weights, scaled to sum to Kish's effective sample size."""
    return weights * weights.sum() / (weights @ weights)


def unexplained(weights: Floats, cells: sparse.csr_array) -> Floats:
    """Weights divided by what the regression's own attributes predict of them (Pfeffermann and Sverchkov, 1999).

    The regression already allows for those attributes, so that part would only add noise to it. The rest stands for
    something that it cannot see, such as an oversample of members, and must count in full. `cells` is [row, level].
    """
    logs = np.log(weights) - np.log(weights).mean()
    if np.ptp(logs) < 1e-9:
        return effective(weights)
    cells = cells.astype(float)
    counts = cells.sum(axis=0)
    strengths, axes = np.linalg.eigh((cells.T @ cells).toarray() - np.outer(counts, counts) / len(logs))
    # Ridge regression, with the penalty chosen by generalised cross-validation.
    inverses = 1 / (strengths.clip(0) + _PENALTIES[:, None])
    residuals = logs[:, None] - cells @ (axes @ (inverses * (axes.T @ (cells.T @ logs))).T)
    freedom = (len(logs) - 1 - inverses @ strengths.clip(0)).clip(1e-3)
    return effective(np.exp(residuals[:, np.argmin(residuals.var(axis=0) / freedom**2)]))
