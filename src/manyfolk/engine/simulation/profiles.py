"""People's profiles, with the new values that the timeline's `set` has given them."""

import math
from collections.abc import Sequence

import polars as pl

from manyfolk.core.arrays import Ints

_TRUTHS = {"true": 1, "yes": 1, "false": 0, "no": 0}


def edit_column(attribute: str) -> str:
    """The column that says which of an attribute's set values each person has, or -1."""
    return f"(set {attribute})"


def number_in(value: str) -> float:
    """NaN if the value of a `set` is neither a number, nor yes or no."""
    try:
        return float(_TRUTHS.get(value.casefold(), value))
    except ValueError:
        return math.nan


def with_edits(people: pl.DataFrame, name: str, values: Sequence[str], codes: Ints) -> pl.DataFrame:
    """Each person gets the value of their code, or for -1 keeps their own."""
    if name not in people.columns:
        return people
    column, kind = people[name], people[name].dtype
    if kind.is_numeric() or kind == pl.Boolean:
        new = pl.Series([*map(number_in, values), None], dtype=pl.Float64, strict=False).fill_nan(None)
    else:
        words = [as_held(column, value) for value in values]
        new = pl.Series([*words, None], dtype=pl.String)
        if isinstance(kind, pl.Enum):
            kind = pl.Enum(list(dict.fromkeys([*kind.categories, *words])))
    return people.with_columns(pl.coalesce(new.gather(codes).cast(kind), column.cast(kind)).alias(name))


def as_held(column: pl.Series, value: str) -> str:
    """A `set`'s yes or no, in the spelling of a column of words. Any other value stays as it is."""
    if value.casefold() not in _TRUTHS:
        return value
    held = column.drop_nulls().unique().cast(pl.String).sort().to_list()
    if value in held:
        return value
    return next((word for word in held if number_in(word) == number_in(value)), value)
