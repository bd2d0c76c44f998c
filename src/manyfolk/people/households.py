"""Draws whole households by weight, for people whose file says who lives with whom."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.errors import InputError
from manyfolk.core.randomness import generator
from manyfolk.people.allocation import allocate_balanced, shuffled_rows
from manyfolk.people.attributes import Attribute
from manyfolk.people.files import set_aside
from manyfolk.people.labels import same_name
from manyfolk.people.members import Members

_LARGEST_MEAN_SIZE = 10
"""The largest mean size of households. A column with larger groups holds kinds, such as "Couple", and not ids."""
_MOST_LEVELS = 60
_ROUNDS, _SETTLED, _LARGEST_GAP = 500, 1e-4, 0.02


def household_column(people: pl.DataFrame) -> str | None:
    """The column that says which household each person is in, if there is one."""
    column = same_name("household", people.columns)
    if column is None or not 0 < people[column].count() <= _LARGEST_MEAN_SIZE * people[column].n_unique():
        return None
    return column


def household_numbers(column: pl.Series) -> Ints:
    """Each person's household, numbered from 0. Someone with no value lives alone."""
    named, rows = column.rank("dense"), np.arange(len(column))
    return np.unique(np.where(named.is_null(), -1 - rows, named.fill_null(0)), return_inverse=True)[1]


class Households:
    """The members of a file or a pool, in their households. Draws keep the weighted shares of the columns `kept`."""

    def __init__(self, members: Members, column: str, kept: Sequence[str]) -> None:
        self._members = members
        self._column = column
        self._household = household_numbers(members.rows[column])
        self._sizes = np.bincount(self._household)
        attributes = [Attribute.banded(members.rows[name]) for name in kept if name != column]
        self._codes = {own.name: own.codes(members.rows) for own in attributes if own.missing <= _MOST_LEVELS}
        self._weights = self._fitted_weights()

    def draw(self, size: int, seed: int) -> tuple[pl.DataFrame, pl.DataFrame | None]:
        """About `size` people, and how they fit the margins. Each copy of a household gets a number of its own."""
        rng = generator(seed, "people", "households")
        sizes = self._sizes
        order = np.argsort(self._household, kind="stable")
        starts = np.cumsum(sizes) - sizes
        wanted = max(1, round(size / np.average(sizes, weights=self._weights)))
        balanced = [sizes, *(codes[order[starts]] for codes in self._codes.values())]
        counts = allocate_balanced(self._weights, balanced, wanted, rng)
        drawn = shuffled_rows(counts, rng)
        numbers = np.repeat(np.arange(len(drawn)), sizes[drawn])
        place_in_household = np.arange(len(numbers)) - np.searchsorted(numbers, numbers)
        people, _ = set_aside(self._members.rows[order[starts[drawn[numbers]] + place_in_household]], self._column)
        return people.with_columns(pl.Series(self._column, numbers)), self._members.fit(counts[self._household])

    def _fitted_weights(self) -> Floats:
        """One weight for each household: its members' mean, raked until people have their own weights' shares."""
        household, sizes, own = self._household, self._sizes, self._members.weights
        weights = np.bincount(household, own) / sizes
        targets = {name: np.bincount(codes, own) / own.sum() for name, codes in self._codes.items()}
        gaps: dict[str, float] = {}
        for _ in range(_ROUNDS):
            for name, codes in self._codes.items():
                shares = np.bincount(codes, weights[household]) / (weights @ sizes)
                gaps[name] = np.abs(shares - targets[name]).max()
                weights = weights * np.exp(np.bincount(household, np.log(targets[name][codes] / shares[codes])) / sizes)
            if max(gaps.values(), default=0) < _SETTLED:
                break
        for name, gap in gaps.items():
            if gap > _LARGEST_GAP:
                raise InputError(
                    f"A world takes households whole, and no mix of these has the weighted shares of {name}: the "
                    f"nearest is {100 * gap:.0f} points off. Give each household's members one weight, and no margins "
                    f"that part them, or rename the column `{self._column}` to have people drawn one by one.",
                    ("people",),
                )
        return weights
