"""A column as whole-number codes, which is how regressions and subgroups see it."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints

MOST_NUMBERS = 100
AGE_TOPS = (29, 44, 64)


def number_text(value: float) -> str:
    return f"{value:.12g}"


def short_number(value: float) -> str:
    """A measured amount as text, without its spurious digits."""
    return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def as_words(column: pl.Series) -> pl.Series:
    """A column's values as a sentence would give them."""
    if not column.dtype.is_float():
        return column.cast(pl.String)
    words = {value: short_number(value) for value in column.drop_nulls().unique()}
    return column.replace_strict(words, default=None, return_dtype=pl.String)


@dataclass(frozen=True, eq=False)
class Attribute:
    """The levels of one column, by which its values become whole-number codes."""

    name: str
    levels: tuple[str, ...]
    positions: Floats | None = None
    """Where each level lies on a line, if the levels have an order."""
    breaks: Floats | None = None
    """For a numeric column, the value at which each level after the first begins."""

    @classmethod
    def of(cls, column: pl.Series) -> "Attribute":
        """The attribute with a level for each of a column's values, or for 100 quantiles if it has more numbers."""
        present = column.drop_nulls().unique().sort()
        if column.dtype.is_numeric():
            values = present.cast(pl.Float64).to_numpy()
            if len(values) > MOST_NUMBERS:
                values = np.quantile(values, np.linspace(0, 1, MOST_NUMBERS), method="nearest")
            return cls(column.name, tuple(map(number_text, values)), values, values[1:])
        levels = present.cast(pl.String).to_list()
        if isinstance(column.dtype, pl.Enum):
            return cls(column.name, tuple(levels), np.arange(len(levels), dtype=float))
        return cls(column.name, tuple(sorted(levels)))

    @classmethod
    def banded(cls, column: pl.Series) -> "Attribute":
        """Like `of`, but a number with many values is cut into four bands."""
        if not column.dtype.is_numeric() or column.n_unique() <= 12:
            return cls.of(column)
        values = column.drop_nulls().to_numpy()
        tops = AGE_TOPS if column.name.casefold() == "age" else np.quantile(values, [0.25, 0.5, 0.75])
        bands = np.digitize(values, tops, right=True)
        ranges = [(values[bands == band].min(), values[bands == band].max()) for band in np.unique(bands)]
        for text in (short_number, number_text, str):  # Bands with one name would be reported as one.
            levels = tuple("-".join(dict.fromkeys(map(text, ends))) for ends in ranges)
            if len(set(levels)) == len(levels):
                break
        starts = np.array([low for low, _ in ranges[1:]], dtype=float)
        return cls(column.name, levels, np.arange(len(levels), dtype=float), starts)

    @property
    def missing(self) -> int:
        """The code for no value, or for one that is not a level."""
        return len(self.levels)

    def codes(self, table: pl.DataFrame) -> Ints:
        """The index of each row's level, or `missing`."""
        if self.name not in table.columns:
            return np.full(table.height, self.missing, dtype=np.int32)
        column = table[self.name]
        if self.breaks is not None:
            values = column.cast(pl.Float64).to_numpy()
            return np.where(np.isnan(values), self.missing, np.digitize(values, self.breaks)).astype(np.int32)
        if isinstance(column.dtype, pl.Enum | pl.Categorical):
            # Each category is looked up once, and not once for each person. The last place is for no value.
            present = column.unique().drop_nulls()
            places = {level: place for place, level in enumerate(self.levels)}
            numbers = present.to_physical().to_numpy()
            by_number = np.full(int(numbers.max(initial=0)) + 2, self.missing, dtype=np.int32)
            by_number[numbers] = [places.get(category, self.missing) for category in present.to_list()]
            return by_number.take(column.to_physical().cast(pl.Int32).fill_null(-1).to_numpy())
        known = column.cast(pl.String).cast(pl.Enum(self.levels), strict=False)
        return known.to_physical().cast(pl.Int32).fill_null(self.missing).to_numpy()
