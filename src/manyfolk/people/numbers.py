"""Reads numbers that were saved as text."""

from pathlib import Path

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats
from manyfolk.core.errors import InputError, Key

# No leading zero, and no more digits than a float holds: ZIP codes and long ids are text.
_INTEGER = r"^[-+]?(0|[1-9]\d{0,17})$"
_DECIMAL = r"^[-+]?(0|[1-9]\d{0,14}|(0|[1-9]\d*)?\.\d*)([eE][-+]?\d+)?$"
_WORDY = r"[^-−+\d.,eE\s]"
_POINT_STYLE = r"^[-+]?(\d+|[1-9]\d{0,2}([,\u00a0\u202f]\d{3})+)(\.\d+)?$"  # 1,234.5
_COMMA_STYLE = r"^[-+]?(\d+|[1-9]\d{0,2}([.\u00a0\u202f]\d{3})+)(,\d+)?$"  # 1.234,5


def numbers_if_all_are(text: pl.Series, decimal_comma: bool = False) -> pl.Series:
    """A column of text as numbers if every value is one, and otherwise as it is.

    Decimal commas count only in a file that may have them: elsewhere, "1,3" lists the boxes that someone ticked.
    """
    if text.is_null().all() or text.str.contains(_WORDY).any() or (decimal_comma and _is_ambiguous(text)):
        return text
    digits = _standardised(text, decimal_comma)
    if digits.str.contains(_INTEGER).all():
        return digits.cast(pl.Int64)
    if digits.str.contains(_DECIMAL).all():
        numbers = digits.cast(pl.Float64, strict=False)
        return numbers if numbers.count() == text.count() else text
    return text


def _is_ambiguous(text: pl.Series) -> bool:
    """Whether no value in the column shows if "1,234" or "1.234" is near one or near a thousand."""
    marked = text.str.contains("[.,]").any()
    return marked and text.str.contains(_POINT_STYLE).all() and text.str.contains(_COMMA_STYLE).all()


def _standardised(text: pl.Series, decimal_comma: bool) -> pl.Series:
    """With decimal points and no thousands marks, if the column as a whole shows which mark is which."""
    text = text.str.replace("−", "-", literal=True)
    if _is_ambiguous(text):
        return text
    if text.str.contains(_POINT_STYLE).all():
        return text.str.replace_all(r"[,\s]", "")
    if decimal_comma and text.str.contains(_COMMA_STYLE).all():
        return text.str.replace_all(r"[.\s]", "").str.replace(",", ".", literal=True)
    return text


def lenient_numbers(values: pl.Series) -> pl.Series:
    """The values that can be read as numbers, and null for the rest."""
    if not values.dtype.is_numeric():
        values = values.cast(pl.String).str.replace_all(r"\s", "")
        # Words are set aside first, so that one of them cannot hide the style of the numbers.
        values = _standardised(values.set(values.str.contains(_WORDY).fill_null(False), None), True)
    return values.cast(pl.Float64, strict=False).fill_nan(None)


def amounts(values: pl.Series, path: Path, key: Key) -> Floats:
    """A column that must hold numbers of zero or more, with NaN where it is empty."""
    numbers = lenient_numbers(values)
    if values.dtype == pl.String and _is_ambiguous(values):
        wrong = values.str.contains("[.,]")
        fault = "whose mark could be for decimals or thousands. Store it as a number, in .xlsx"
    elif (wrong := numbers < 0).any():
        fault = "which is negative. Correct it"
    elif (wrong := values.is_not_null() & ~numbers.is_finite().fill_null(False)).any():
        fault = "which is not a number. Correct it"
    else:
        return np.asarray(numbers.to_numpy(), dtype=np.float64)
    row = wrong.arg_true()[0]
    raise InputError(
        f"{path.name}: data row {row + 1} of the column {values.name!r} holds {values[row]!r}, {fault}.", key
    )
