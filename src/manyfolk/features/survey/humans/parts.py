"""Finds the columns of a question that has one for each option or row, such as Q2_1 and Q2_2."""

import re
from collections.abc import Mapping, Sequence

import polars as pl

from manyfolk.people.files import SurveyFile
from manyfolk.people.labels import plain

# What follows the question's name in Qualtrics, SurveyMonkey, Google Forms, REDCap and KoboToolbox.
_PART = re.compile(r"\s*\(choice=(.+)\)|\s*\[(.+)\]|\s+-\s+(.+)|[_./:]+\s*(.+)")
_NUMBERED = re.compile(r"(.+?)(?:_+\d+|\s*\(choice=.+\)|\s*\[.+\]|\s+-\s+.+)")


def columns_of(question: str, columns: Sequence[str]) -> dict[str, str]:
    """The columns whose names begin with the question's, with what follows in each."""
    found = {}
    for column in columns:
        start, rest = column[: len(question)], column[len(question) :]
        if start.casefold() == question.casefold() and (part := _PART.fullmatch(rest)):
            found[column] = next(filter(None, part.groups()))
    return found


def sibling_columns(column: str, columns: Sequence[str]) -> list[str]:
    """The columns that are named like other parts of this one's question, and this one."""
    numbered = _NUMBERED.fullmatch(column)
    return list(columns_of(numbered[1], columns)) if numbered else [column]


def column_for(names: Sequence[str], parts: Mapping[str, str], file: SurveyFile, *, by_cells: bool) -> str | None:
    """The one column that is named for an option or a row, in either header row or, `by_cells`, in its cells."""
    wanted = set(map(plain, names))
    found = [column for column, part in parts.items() if plain(part) in wanted and not part.isdecimal()]
    if not found:
        texts = {column: plain(file.questions.get(column, "").replace("-", "|")) for column in parts}
        endings = tuple(f"|{plain(name.replace('-', '|'))}" for name in names)
        found = [column for column, text in texts.items() if text.endswith(endings)]
    if not found and by_cells:
        held = {column: file.rows[column].drop_nulls().unique().cast(pl.String) for column in parts}
        found = [column for column, labels in held.items() if wanted & set(map(plain, labels))]
    return found[0] if len(found) == 1 else None
