"""Turns years of birth into ages, where a file says when its people answered."""

from collections.abc import Mapping

import polars as pl

from manyfolk.people.cleaning import OLDEST
from manyfolk.people.labels import plain, same_name
from manyfolk.people.numbers import lenient_numbers
from manyfolk.people.vocabulary import COLUMN_NAMES

_BORN = ("birthyear", "birthyr", "yearofbirth", "yearborn", "born", "yob", "dateofbirth", "birthdate", "dob")
_ANSWERED = (
    "surveyyear", "startdate", "enddate", "recordeddate", "timestamp", "starttime", "completiontime", "startedat",
    "completedat", "datecreated", "interviewdate", "surveydate", "year",
)  # fmt: skip
_YEAR = r"\b((?:19|20)\d\d)\b"
BIRTH_YEARS_ADVICE = "Add a column `survey_year`, with the year in which they answered, or replace them with ages."


def holds_birth_years(ages: pl.Series) -> bool:
    """Whether most of a column's values are years. Bands such as "1990-1999" do not count."""
    return _years(ages).count() > ages.count() / 2


def births_column(rows: pl.DataFrame) -> str | None:
    """The name of the column of birth years or birth dates, if there is one."""
    return next(filter(None, (same_name(name, rows.columns) for name in _BORN)), None)


def with_ages(rows: pl.DataFrame, questions: Mapping[str, str], notes: list[str]) -> pl.DataFrame:
    """Gives ages to a file whose column of ages holds years of birth, or that has only a column of births."""
    age = next(filter(None, (same_name(name, rows.columns) for name in COLUMN_NAMES["age_group"])), None)
    born = age or births_column(rows)
    if born is None or not holds_birth_years(rows[born]):
        return rows
    # Qualtrics' older exports name their own columns in the second row.
    columns = {plain(text): name for name, text in questions.items()} | {plain(name): name for name in rows.columns}
    dates = [columns[name] for name in _ANSWERED if name in columns]
    dated = next((name for name in dates if _years_answered(rows[name]).count()), None)
    if dated is None or dated == born:
        return rows
    answered = _years_answered(rows[dated])
    ages = answered.fill_null(answered.drop_nulls().mode().max()) - _years(rows[born])
    if age:
        # Asked for a year, a few people give their age.
        ages = ages.fill_null(lenient_numbers(rows[born]).cast(pl.Int64, strict=False))
    notes.append(f"The column {born} holds years of birth, so each age is the year of {dated} less that year.")
    return rows.with_columns(ages.set(~ages.is_between(0, OLDEST).fill_null(True), None).alias(age or "age"))


def _years_answered(column: pl.Series) -> pl.Series:
    """The year of each date of answering. A spreadsheet's short form, 5/6/19, is taken to be in this century."""
    short = column.cast(pl.String).str.extract(r"^\d\d?[/.]\d\d?[/.](\d\d)\b").cast(pl.Int64)
    return _years(column).fill_null(2000 + short)


def _years(column: pl.Series) -> pl.Series:
    """The year in each number or date, or null."""
    text = column.cast(pl.String)
    years = text.str.extract(_YEAR).cast(pl.Int64)
    return years.set((text.str.count_matches(_YEAR) > 1).fill_null(False), None)
