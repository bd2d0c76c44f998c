"""Reads the user's own ties."""

from pathlib import Path

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.errors import InputError, suggest
from manyfolk.people.files import read_table
from manyfolk.people.labels import same_name
from manyfolk.people.numbers import amounts
from manyfolk.worlds.social.circles import usual_strengths
from manyfolk.worlds.social.ties import FRIEND, KINDS, Ties

_KEY, _ID_KEY = ("worlds", "social", "edges"), ("worlds", "social", "id")


def read_ties(path: Path, id_column: str | None, people: pl.DataFrame, seed: int) -> Ties:
    edges, names = read_table(path, key=_KEY), _names(people, id_column)
    columns = [_column(edges, "source", "from"), _column(edges, "target", "to")]
    if None in columns:
        first = ", ".join(edges.columns[:4])
        raise InputError(
            f"{path.name} needs a header that names `source` and `target`. Its first row is: {first}.", _KEY
        )
    ends = np.column_stack([_people(edges[str(column)], names, path) for column in columns])
    kinds = _kinds(edges, path)
    return Ties.of(people.height, ends, kinds, _strengths(edges, path, usual_strengths(kinds, seed)))


def _column(edges: pl.DataFrame, *names: str) -> str | None:
    return next(filter(None, (same_name(name, edges.columns) for name in names)), None)


def _names(people: pl.DataFrame, id_column: str | None) -> pl.Series:
    """A file's own column `person` has been renamed, and is what its edge list will mean."""
    wanted = id_column or "person"
    column = (wanted.casefold() == "person" and same_name("file_person", people.columns)) or same_name(
        wanted, people.columns
    )
    if column is None:
        raise InputError(f"The people have no column {wanted!r}. {suggest(wanted, people.columns)}", _ID_KEY)
    names = _as_text(people[column])
    for name in names.drop_nulls().filter(names.drop_nulls().is_duplicated()).head(1):
        raise InputError(
            f"Several people have the {wanted} {name!r}. Name another column, or remove `people.size`.", _ID_KEY
        )
    return names.alias(wanted)


def _as_text(column: pl.Series) -> pl.Series:
    """A spreadsheet's 7.0 is person 7."""
    text = column.cast(pl.String)
    return text.str.strip_suffix(".0") if column.dtype.is_float() else text


def _people(column: pl.Series, names: pl.Series, path: Path) -> Ints:
    known, given = names.drop_nulls(), _as_text(column)
    found = given.replace_strict(known, names.is_not_null().arg_true(), default=None, return_dtype=pl.Int64)
    for row in found.is_null().arg_true().head(1):
        if given[row] is None:
            raise InputError(f"{path.name}: tie {row + 1} has no {column.name}. Fill it in, or remove the row.", _KEY)
        raise InputError(
            f"{path.name}: tie {row + 1} names {given[row]!r}, but nobody has that {names.name} (unknown "
            f"{column.name}s: {found.null_count():,}). Remove such rows or `people.size`, or set `id`.",
            _KEY,
        )
    return found.to_numpy()


def _kinds(edges: pl.DataFrame, path: Path) -> Ints:
    if (column := same_name("kind", edges.columns)) is None:
        return np.full(edges.height, FRIEND)
    words = edges[column].cast(pl.String).str.to_lowercase().fill_null("friend")
    for word in words.filter(~words.is_in(KINDS)).head(1):
        raise InputError(f"{path.name}: a tie cannot be of the kind {word!r}. {suggest(word, KINDS)}", _KEY)
    return words.cast(pl.Enum(KINDS)).to_physical().to_numpy()


def _strengths(edges: pl.DataFrame, path: Path, usual: Floats) -> Floats:
    if (column := _column(edges, "strength", "weight")) is None:
        return usual
    given = amounts(edges[column], path, _KEY)
    for row in np.flatnonzero(given > 1)[:1]:
        raise InputError(f"{path.name}: tie {row + 1} has a strength of {given[row]:g}. Scale them from 0 to 1.", _KEY)
    return np.where(np.isnan(given), usual, given)
