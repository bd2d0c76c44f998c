"""Reads numbers that were saved as text."""

from pathlib import Path

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats
from manyfolk.core.errors import InputError, Key

# No leading zero, and no more digits than a float holds: ZIP codes and long ids are text.
_INTEGER = r"^[-+]?(0|[1-9]\d{0,17})$"
_DECIMAL = r"^[-+]?(0|[1-9]\d{0,14}|(0|[1-9]\d*)?\.\d*)([eE][-+]?\d+)?$"
_DECIMAL_COMMA = r"^[-+]?\d+(,\d+)?$"
_GROUPED = r"^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$"


def numbers_if_all_are(text: pl.Series, decimal_comma: bool = False) -> pl.Series:
    """A column of text as numbers if every value is one, and otherwise as it is."""
    if text.is_null().all():
        return text
    if text.str.contains(_INTEGER).all():
        return text.cast(pl.Int64)
    digits = _without_commas(text) if decimal_comma else text
    if (
        digits.str.contains(_DECIMAL).all()
        and (numbers := digits.cast(pl.Float64, strict=False)).count() == text.count()
    ):
        return numbers
    return text


def _without_commas(text: pl.Series) -> pl.Series:
    """Rewrites commas if the column as a whole shows what they are. "1,234" alone could be either kind."""
    with_comma = text.filter(text.str.contains(",", literal=True))
    may_be_decimal, may_be_grouped = (with_comma.str.contains(form).all() for form in (_DECIMAL_COMMA, _GROUPED))
    if may_be_decimal == may_be_grouped:
        return text
    return text.str.replace_all(",", "." if may_be_decimal else "", literal=True)


def lenient_numbers(values: pl.Series) -> pl.Series:
    """The values that can be read as numbers, and null for the rest."""
    if not values.dtype.is_numeric():
        values = _without_commas(values.cast(pl.String).str.replace_all(r"\s", ""))
    return values.cast(pl.Float64, strict=False).fill_nan(None)


def amounts(values: pl.Series, path: Path, key: Key) -> Floats:
    """A column that must hold numbers of zero or more, with NaN where it is empty."""
    numbers = lenient_numbers(values)
    given = values.fill_nan(None) if values.dtype.is_float() else values
    wrong = given.is_not_null() & ~(numbers.is_finite() & (numbers >= 0)).fill_null(False)
    if not wrong.any():
        return np.asarray(numbers.to_numpy(), dtype=np.float64)
    row = wrong.arg_true()[0]
    if numbers[row] is not None and numbers[row] < 0:
        fault = "which is negative. Correct it, or leave the cell empty"
    elif values.cast(pl.String).str.contains(_GROUPED)[row]:
        fault = "whose comma could mark decimals or thousands. Save the column with decimal points and no commas"
    else:
        fault = "which is not a number. Correct it, or leave the cell empty"
    raise InputError(
        f"{path.name}: data row {row + 1} of the column {values.name!r} holds {values[row]!r}, {fault}.", key
    )
