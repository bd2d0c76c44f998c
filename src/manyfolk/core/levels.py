"""A compact one-hot matrix for millions of people, which is expanded only a slice at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from manyfolk.core.arrays import Floats, Ints, slices
from manyfolk.core.one_hot import one_hot


@dataclass(frozen=True)
class Levels:
    """A one-hot matrix [row, level], stored as category codes.

    Each column of `codes` stands for a block of as many levels as `sizes` says.
    """

    codes: Ints
    sizes: Sequence[int]

    @classmethod
    def of(cls, columns: Iterable[Ints], sizes: Sequence[int]) -> "Levels":
        small = np.min_scalar_type(-max(sizes))
        return cls(np.column_stack([column.astype(small) for column in columns]), sizes)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Ints | slice) -> "Levels":
        return Levels(self.codes[rows], self.sizes)

    def __matmul__(self, by_level: Floats) -> Floats:
        """The matrix product [row, column]: the sum of `by_level` over each row's levels."""
        return np.concatenate([self[rows].matrix() @ by_level for rows in slices(len(self))])

    def matrix(self) -> sparse.csr_array:
        return one_hot(self.codes, self.sizes)

    def totals(self, weights: Floats | None = None) -> Floats:
        """For each level, the number of rows that have it, or their total weight."""
        return np.concatenate([np.bincount(c, weights, size) for c, size in zip(self.codes.T, self.sizes, strict=True)])
