"""Reads Stata and SPSS files, and applies their value labels."""

from pathlib import Path
from typing import Any

import polars as pl

from manyfolk.core.reading import Unreadable, check_shape, check_size
from manyfolk.people.cleaning import Cleaner
from manyfolk.people.headers import distinct_names
from manyfolk.people.numbers import as_typed


def read_labelled(path: Path, cleaner: Cleaner) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A Stata or SPSS file's rows, both cleaned and as written."""
    import pyreadstat

    read: Any = pyreadstat.read_dta if path.suffix.casefold() == ".dta" else pyreadstat.read_sav
    try:
        check_size(path)
        about = read(path, output_format="polars", metadataonly=True)[1]
        check_shape(about.number_rows or 0, about.number_columns)
        # Declared missing values are read as they are, since the study may offer one, "Don't know" say, as an option.
        frame, about = read(path, output_format="polars", user_missing=True)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise Unreadable(f"save it again from Stata or SPSS, in Unicode. ({error})") from error
    distinct_names(frame.columns)  # Stata tells `Age` from `age`, and SQL does not.
    return pl.DataFrame([_apply_labels(column, about, cleaner) for column in frame]), frame


def _apply_labels(column: pl.Series, about: Any, cleaner: Cleaner) -> pl.Series:
    labels = about.variable_value_labels.get(column.name, {})
    declared = [
        value
        for ends in about.missing_ranges.get(column.name, [])
        for value in {*column.drop_nulls().unique(), *labels}
        if ends["lo"] <= value <= ends["hi"]
    ]
    if about.readstat_variable_types[column.name] == "string":
        return cleaner.unlabelled(column.replace(labels | dict.fromkeys(declared)), typed=True)
    # Stata's missing values .a to .z arrive as letters among the numbers. Stata sorts them above every number.
    letters = {*about.missing_user_values.get(column.name, []), *(code for code in labels if isinstance(code, str))}
    if letters:
        codes = {letter: 1e300 * ord(letter) for letter in letters}
        column = pl.Series(column.name, [codes.get(value, value) for value in column], pl.Float64, strict=False)
        labels = {codes.get(code, code): label for code, label in labels.items()}
        declared = list(codes.values())
    if about.readstat_variable_types[column.name] == "float" and column.dtype.is_float():
        column = as_typed(column)
    if column.dtype.is_numeric() and (labels or declared):
        return cleaner.labelled(column, labels, declared)
    return cleaner.unlabelled(column, typed=True)
