"""Weighted averages over everyone and over each subgroup."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from manyfolk.core.arrays import Floats, Ints, slices
from manyfolk.core.levels import Levels
from manyfolk.core.randomness import uniform
from manyfolk.people.attributes import Attribute
from manyfolk.stats.evidence import Sample
from manyfolk.stats.terms import levels_of

SAMPLED = 6000
SAMPLED_IN_A_SUBGROUP = 150
BLOCKS = 64


def blocks_of(people: pl.DataFrame) -> Ints:
    """Each person's block for sampling errors. Blocks are random, since a treatment may go by `person % 2`."""
    return (uniform(people["person"].to_numpy(), "block") * BLOCKS).astype(int)


class Subgroups:
    """The subgroups of a table's rows: subgroup 0 is `all`, and then come the levels of each attribute.

    A row with a missing value is in none of that attribute's subgroups.
    """

    def __init__(
        self,
        attributes: Sequence[Attribute],
        table: pl.DataFrame,
        weights: Floats | None = None,
        levels: Levels | None = None,
    ) -> None:
        self.attributes = attributes
        self._table = table
        self.weights = table["weight"].to_numpy() if weights is None else weights
        self.labels = ["all", *(f"{a.name}={level}" for a in attributes for level in a.levels)]
        self.attribute_of: Ints = np.repeat(np.arange(-1, len(attributes)), [1, *(a.missing for a in attributes)])
        self._levels = levels_of(table, attributes) if levels is None else levels
        # Each attribute's last level stands for a missing value.
        self._known = np.delete(np.arange(sum(self._levels.sizes)), np.cumsum(self._levels.sizes)[1:] - 1)

    def of(self, rows: Ints, weights: Floats | None = None) -> "Subgroups":
        """The same subgroups, over only these rows."""
        return Subgroups(self.attributes, self._table[rows], self.weights[rows] if weights is None else weights)

    def reweighted(self, weights: Floats) -> "Subgroups":
        return Subgroups(self.attributes, self._table, weights, self._levels)

    def levels_in(self, attribute: int) -> Ints:
        """[row]: the number of each row's subgroup by one attribute, or 0 where the value is missing."""
        codes = self._levels.codes[:, attribute + 1].astype(int)
        first = np.argmax(self.attribute_of == attribute)
        return np.where(codes < self.attributes[attribute].missing, codes + first, 0)

    @cached_property
    def members(self) -> sparse.csr_array:
        """[subgroup, row]: 1 where the row is in the subgroup."""
        return self._levels.matrix().T.tocsr()[self._known]

    @cached_property
    def counts(self) -> Ints:
        return self._levels.totals()[self._known].astype(int)

    @cached_property
    def members_with_weight(self) -> Ints:
        if self.weights.all():
            return self.counts
        return self._levels.totals((self.weights > 0).astype(float))[self._known].astype(int)

    @cached_property
    def shares(self) -> Floats:
        return self._levels.totals(self.weights)[self._known] / self.weights.sum()

    @cached_property
    def effective_sizes(self) -> Floats:
        """Kish's effective sample size of each subgroup."""
        sums, squares = (self._levels.totals(weights)[self._known] for weights in (self.weights, self.weights**2))
        return sums**2 / np.maximum(squares, 1e-300)

    def means(self, values: Floats) -> Floats:
        """[subgroup, ...]: weighted means of [row, ...]. Rows with NaN are left out, and an empty subgroup is NaN."""
        flat = values.reshape(len(values), np.prod(values.shape[1:], dtype=int))
        totals = np.zeros((sum(self._levels.sizes), 1 + flat.shape[1]))
        for rows in slices(len(flat)):
            totals += self._levels[rows].matrix().T @ self._weighted(flat, rows)
        with np.errstate(invalid="ignore"):
            return (totals[self._known, 1:] / totals[self._known, :1]).reshape(-1, *values.shape[1:])

    def sampling_errors(self, values: Floats) -> Floats:
        """[part, subgroup, option]: the means' error from sampling these people, estimated from random blocks."""
        by_block = np.zeros((sum(self._levels.sizes) * BLOCKS, values.shape[1]))
        sizes_by_block = [size * BLOCKS for size in self._levels.sizes]
        for rows in slices(len(values)):
            codes = self._levels.codes[rows] * np.int32(BLOCKS) + self._blocks[rows, None]
            by_block += Levels(codes, sizes_by_block).matrix().T @ self._weighted(values, rows)[:, 1:]
        totals = by_block.reshape(-1, BLOCKS, values.shape[1])[self._known]
        sizes = totals.sum(axis=2, keepdims=True)
        with np.errstate(invalid="ignore"):
            size = sizes.sum(axis=1, keepdims=True)
            return ((totals - sizes * totals.sum(axis=1, keepdims=True) / size) / size).swapaxes(0, 1)

    def sample(self, seed: int) -> Sample:
        """A sample small enough to evaluate hundreds of posterior draws on, with rows from every subgroup."""
        wanted = np.zeros(sum(self._levels.sizes))
        wanted[self._known] = np.where(
            self.attribute_of < 0, SAMPLED, SAMPLED_IN_A_SUBGROUP
        ) / self.members_with_weight.clip(1)
        chances = np.zeros(len(self._levels))
        for codes, start in zip(self._levels.codes.T, np.cumsum([0, *self._levels.sizes[:-1]]), strict=True):
            np.maximum(chances, wanted[start:].clip(max=1)[codes], out=chances)
        rows = np.flatnonzero(uniform(np.arange(len(chances)), seed, "sample") < chances * (self.weights > 0))
        return Sample(rows, self.weights[rows] / chances[rows])

    @cached_property
    def _blocks(self) -> Ints:
        return blocks_of(self._table).astype(np.int8)

    def _weighted(self, values: Floats, rows: slice) -> Floats:
        """[row, 1 + column]: the weight, and each value times it."""
        some = values[rows]
        weighted = np.ones((len(some), 1 + some.shape[1]))
        weighted[:, 1:] = some
        weighted *= self.weights[rows, None]
        unanswered = np.isnan(weighted)
        if unanswered.any():
            weighted[unanswered | unanswered[:, 1:2]] = 0
        return weighted
