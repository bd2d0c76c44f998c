"""Category codes as a sparse matrix, which turns sums over levels into matrix products."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from manyfolk.core.arrays import Ints


def one_hot(codes: Ints, sizes: Sequence[int]) -> sparse.csr_array:
    """The one-hot matrix [row, level], in which each column of `codes` gets as many levels as `sizes` says."""
    rows, width = codes.shape
    columns = (codes + np.cumsum([0, *sizes], dtype=np.int32)[:-1]).ravel()
    ones = np.ones(len(columns), dtype=np.float32)
    starts = np.arange(rows + 1, dtype=np.int32 if len(columns) < 2**31 else np.int64) * width
    return sparse.csr_array((ones, columns, starts), shape=(rows, sum(sizes)))
