"""Reads numbers that were saved as text."""

import unicodedata
from pathlib import Path

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats
from manyfolk.core.errors import InputError, Key

# No leading zero, and no more digits than a float holds: ZIP codes and long ids are text.
_INTEGER = r"^[-+]?(0|[1-9]\d{0,17})$"
_DECIMAL = r"^[-+]?(0|[1-9]\d{0,14}|(0|[1-9]\d*)?\.\d*)([eE][-+]?\d+)?$"
_MARKS = {"\uff0e": ".", "\uff0c": ",", "\u066b": ".", "\u066c": ",", "−": "-"}  # Full-width, Arabic, and the minus.
_FOREIGN = rf"[\d{''.join(_MARKS)}--0-9]"
_WORDY = rf"[^-+\d.,eE\s{''.join(_MARKS)}]"
_NO_LIST = r"^-?0,\d|\d{3},\d\d?$"
_POINT_STYLE = r"^[-+]?(\d+|[1-9]\d{0,2}([,\u00a0\u202f]\d{3})+)(\.\d+)?$"  # 1,234.5
_COMMA_STYLE = r"^[-+]?(\d+|[1-9]\d{0,2}([.\u00a0\u202f]\d{3})+)(,\d+)?$"  # 1.234,5


def numbers_if_all_are(text: pl.Series, decimal_comma: bool = False) -> pl.Series:
    """A column of text as numbers if every value is one, and otherwise as it is.

    Unless the file has decimal commas, "1,3" lists the boxes that someone ticked. "0,5" or "520,5" cannot.
    """
    if text.is_null().all() or text.str.contains(_WORDY).any():
        return text
    digits = _in_ascii(text)
    if decimal_comma and _is_ambiguous(digits):
        return text
    digits = _standardised(digits, decimal_comma or digits.str.contains(_NO_LIST).any())
    if digits.str.contains(_INTEGER).all():
        return digits.cast(pl.Int64)
    if digits.str.contains(_DECIMAL).all():
        numbers = digits.cast(pl.Float64, strict=False)
        return numbers if numbers.is_finite().sum() == text.count() else text
    return text


def _in_ascii(text: pl.Series) -> pl.Series:
    """The text with the digits and marks of any script as 0 to 9, a point, a comma and a hyphen."""
    if not text.str.contains(_FOREIGN).any():
        return text
    foreign = text.str.extract_all(_FOREIGN).explode().drop_nulls().unique()
    return text.str.replace_many({sign: _MARKS.get(sign) or str(unicodedata.decimal(sign, sign)) for sign in foreign})


def _is_ambiguous(text: pl.Series) -> bool:
    """Whether no value in the column shows if "1,234" or "1.234" is near one or near a thousand."""
    marked = text.str.contains("[.,]").any()
    return marked and text.str.contains(_POINT_STYLE).all() and text.str.contains(_COMMA_STYLE).all()


def _standardised(text: pl.Series, decimal_comma: bool) -> pl.Series:
    """The text with decimal points and no thousands marks, if the column as a whole shows which mark is which."""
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
        values = _in_ascii(values.cast(pl.String).str.replace_all(r"\s", ""))
        # Words are set aside first, so that one of them cannot hide the style of the numbers.
        values = _standardised(values.set(values.str.contains(_WORDY).fill_null(False), None), True)
    return values.cast(pl.Float64, strict=False).fill_nan(None)


def as_typed(column: pl.Series) -> pl.Series:
    """Single-precision numbers as they were typed: 0.1 and not 0.10000000149. Whole numbers, which may be ids, stay."""
    stored = column.cast(pl.Float64)
    shortest = column.cast(pl.Float32).cast(pl.String).cast(pl.Float64)
    return stored.zip_with(stored == stored.floor(), shortest)


def counts(values: pl.Series, path: Path, key: Key) -> Floats:
    """Like `amounts`, for a column of whole numbers, in which a mark before three digits can only be for thousands."""
    if values.dtype == pl.String and _is_ambiguous(values):
        values = values.str.replace_all("[.,]", "")
    return amounts(values, path, key)


def amounts(values: pl.Series, path: Path, key: Key) -> Floats:
    """A column that must hold numbers of zero or more, with NaN where it is empty."""
    numbers = lenient_numbers(values)
    if values.dtype == pl.String and _is_ambiguous(values):
        wrong = values.str.contains("[.,]")
        fault = "whose mark could be for decimals or thousands. Write thousands with no mark, or add a 0 to decimals"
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
