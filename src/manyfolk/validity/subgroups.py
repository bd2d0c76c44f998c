"""Weighted averages over everyone and over each subgroup."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.one_hot import one_hot
from manyfolk.core.randomness import uniform
from manyfolk.gateway.evidence import Sample
from manyfolk.people.attributes import Attribute

SAMPLED = 6000
SAMPLED_IN_A_SUBGROUP = 150
BLOCKS = 64


def blocks_of(people: pl.DataFrame) -> Ints:
    """They are dealt at random, since a treatment may go by `person % 2`."""
    return (uniform(people["person"].to_numpy(), "block") * BLOCKS).astype(int)


class Subgroups:
    """Subgroup 0 is `all`; then come the levels of each attribute. A missing value is in none of its attribute's."""

    def __init__(
        self,
        attributes: Sequence[Attribute],
        table: pl.DataFrame,
        weights: Floats | None = None,
        members: sparse.csr_array | None = None,
    ) -> None:
        self.attributes, self._table = attributes, table
        self.weights = table["weight"].to_numpy() if weights is None else weights
        self.labels = ["all", *(f"{a.name}={level}" for a in attributes for level in a.levels)]
        self.attribute_of: Ints = np.repeat(np.arange(-1, len(attributes)), [1, *(a.missing for a in attributes)])
        self.members: sparse.csr_array = _members(attributes, table) if members is None else members
        """[subgroup, row]."""

    def of(self, rows: Ints, weights: Floats | None = None) -> "Subgroups":
        return Subgroups(self.attributes, self._table[rows], self.weights[rows] if weights is None else weights)

    def reweighted(self, weights: Floats) -> "Subgroups":
        return Subgroups(self.attributes, self._table, weights, self.members)

    @cached_property
    def counts(self) -> Ints:
        return np.diff(self.members.indptr)

    @cached_property
    def shares(self) -> Floats:
        return self.members @ self.weights / self.weights.sum()

    @cached_property
    def effective_sizes(self) -> Floats:
        """Kish's."""
        return (self.members @ self.weights) ** 2 / np.maximum(self.members @ self.weights**2, 1e-300)

    def means(self, values: Floats) -> Floats:
        """[subgroup, ...] from [row, ...]. Rows with NaN are left out, and an empty subgroup is NaN."""
        flat = values.reshape(len(values), np.prod(values.shape[1:], dtype=int))
        weights = np.where(np.isnan(flat[:, 0]), 0, self.weights)
        with np.errstate(invalid="ignore"):
            means = self.members.multiply(weights) @ np.nan_to_num(flat) / (self.members @ weights)[:, None]
        return means.reshape(-1, *values.shape[1:])

    def sampling_errors(self, values: Floats) -> Floats:
        """[part, subgroup, option]: what it matters that these people were drawn, and not others like them."""
        weights = np.where(np.isnan(values[:, 0]), 0, self.weights)
        by_block = one_hot(blocks_of(self._table)[:, None], [BLOCKS])
        sums = [(self.members @ by_block.multiply((weights * v)[:, None])).toarray() for v in np.nan_to_num(values).T]
        totals, sizes = np.stack(sums, axis=-1), np.sum(sums, axis=0)[:, :, None]
        with np.errstate(invalid="ignore"):
            size = sizes.sum(axis=1, keepdims=True)
            return ((totals - sizes * totals.sum(axis=1, keepdims=True) / size) / size).swapaxes(0, 1)

    def sample(self, seed: int) -> Sample:
        """Few enough rows to push hundreds of posterior draws through, with some from every subgroup."""
        wanted = np.where(self.attribute_of < 0, SAMPLED, SAMPLED_IN_A_SUBGROUP) / np.maximum(self.counts, 1)
        chances = np.minimum(1, self.members.multiply(wanted[:, None]).max(axis=0).toarray().ravel())
        rows = np.flatnonzero(uniform(np.arange(len(chances)), seed, "sample") < chances)
        return Sample(rows, self.weights[rows] / chances[rows])


def _members(attributes: Sequence[Attribute], table: pl.DataFrame) -> sparse.csr_array:
    sizes = [attribute.missing for attribute in attributes]
    codes = [np.zeros(table.height, dtype=np.int32), *(attribute.codes(table) for attribute in attributes)]
    with_missing = one_hot(np.column_stack(codes), [1, *(size + 1 for size in sizes)])
    known = np.concatenate([[True], *(np.arange(size + 1) < size for size in sizes)])
    return with_missing.T.tocsr()[np.flatnonzero(known)]
