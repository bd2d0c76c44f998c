"""Reads the user's own ties."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.errors import InputError, suggest
from manyfolk.core.reading import Unreadable, reading
from manyfolk.features.social.circles import usual_strengths
from manyfolk.features.social.edge_lines import COMMENT, SPACED_NAMES, edge_grid
from manyfolk.features.social.ties import FRIEND, KINDS, Ties
from manyfolk.people.cleaning import Cleaner
from manyfolk.people.files import read_grid, read_table, table_in
from manyfolk.people.grids import EVEN_ROWS, Grid
from manyfolk.people.labels import plain, same_name
from manyfolk.people.numbers import amounts, lenient_numbers

_KEY, _ID_KEY = ("worlds", "social", "edges"), ("worlds", "social", "id")
_SOURCE, _TARGET = ("source", "from"), ("target", "to")
_TIMESTAMP = 10**7
"""The least value at which a third column is taken for dates or Unix times, as in SNAP's temporal networks."""
_TEXT_ENDINGS = tuple(
    f"{ending}{packed}" for ending in (".txt", ".csv", ".tsv", ".edgelist", ".edges") for packed in ("", ".gz")
)


def read_ties(path: Path, id_column: str | None, people: pl.DataFrame, seed: int) -> Ties:
    """Reads an edge list, whose ends name people by `id_column`, or else by their number."""
    names = _names(people, id_column)
    edges = _edges(path, names)
    columns = [_column(edges, *_SOURCE), _column(edges, *_TARGET)]
    if None in columns:
        first = ", ".join(edges.columns[:4])
        raise InputError(
            f"{path.name} needs a header that names `source` and `target`, or else a tie between two of the people "
            f"as its first row. That row is: {first}.",
            _KEY,
        )
    ends = np.column_stack([_people(edges[str(column)], names, path) for column in columns])
    kinds = _kinds(edges, path)
    return Ties.of(people.height, ends, kinds, _strengths(edges, path, usual_strengths(kinds, seed)))


def _edges(path: Path, names: pl.Series) -> pl.DataFrame:
    with reading(path, _KEY):
        grid = _grid(path, names)
        if grid is None:
            return read_table(path, key=_KEY)
        return table_in(_with_header(grid, names), Cleaner((), ()), _SOURCE)


def _grid(path: Path, names: pl.Series) -> Grid | None:
    """A file's cells, or None for a kind of file that names its own columns."""
    grid: Grid | None
    if path.is_file() and path.name.casefold().endswith(_TEXT_ENDINGS):
        grid = edge_grid(path, set(names.filter(names.str.slice(0, 1).is_in(COMMENT)).str.to_lowercase()))
    elif (grid := read_grid(path, _KEY)) is None:
        return None
    if grid.cells.is_empty():
        raise Unreadable("it has no ties. Give one on each line.")
    return grid


def _with_header(grid: Grid, names: pl.Series) -> Grid:
    """The cells without comments and with a header. Network tools often write none, and separate cells by spaces."""
    cells = grid.cells
    if cells.width > 1:
        # A spreadsheet puts a comment in its row's first cell.
        starts = cells.to_series()
        comments = starts.str.slice(0, 1).is_in(COMMENT).fill_null(False) & pl.Series(_places(starts, names) < 0)
        cells = cells.filter(~comments)
    else:
        if names.str.contains(" ").all():
            raise Unreadable(f"its lines cannot be split into two names. {SPACED_NAMES}")
        words = cells.to_series().str.replace(r"\s#(\s.*)?$", "").str.extract_all(r"\S+")
        cells = pl.DataFrame({f"{place}": words.list.get(place, null_on_oob=True) for place in range(4)})
    if cells.is_empty():
        raise Unreadable("it has no ties. Give one on each line.")
    cells = cells.select(column for column in cells if column.count())
    first = pl.Series(cells.row(0)[:2], dtype=pl.String)
    if any(plain(cell) in _SOURCE for row in cells.head(10).rows() for cell in row) or max(_places(first, names)) < 0:
        return replace(grid, cells=cells)
    if grid.skipped:
        raise Unreadable(f"its rows are uneven, as at {grid.skipped[-1][:60]!r}. {EVEN_ROWS}")
    header = ["source", "target"][: cells.width]
    header += ["weight" if lenient_numbers(column).count() else "kind" for column in cells.get_columns()[2:]]
    if header.count("weight") > 1:
        raise Unreadable(
            "its lines hold four numbers or more, as in an adjacency list. Give one tie a line, with a weight at most: "
            "in networkx, write_edgelist."
        )
    top = pl.DataFrame([header], dict.fromkeys(cells.columns, pl.String), orient="row")
    return replace(grid, cells=pl.concat([top, cells]))


def _column(edges: pl.DataFrame, *names: str) -> str | None:
    return next(filter(None, (same_name(name, edges.columns) for name in names)), None)


def _names(people: pl.DataFrame, id_column: str | None) -> pl.Series:
    """The name by which the edge list knows each person. A file's own column `person` is now `file_person`."""
    wanted = id_column or "person"
    column = same_name(wanted, people.columns)
    if wanted.casefold() == "person":
        column = same_name("file_person", people.columns) or column
    if column is None:
        raise InputError(f"The people have no column {wanted!r}. {suggest(wanted, people.columns)}", _ID_KEY)
    names = _as_text(people[column])
    repeated = names.drop_nulls().filter(names.drop_nulls().str.to_lowercase().is_duplicated())
    if len(repeated):
        raise InputError(
            f"Several people have the {wanted} {repeated[0]!r}. Name another column, or remove `people.size`.", _ID_KEY
        )
    return names.alias(wanted)


def _as_text(column: pl.Series) -> pl.Series:
    """A column as text, in which a spreadsheet's 7.0 is "7"."""
    text = column.cast(pl.String)
    return text.str.strip_suffix(".0") if column.dtype.is_float() else text


def _places(given: pl.Series, names: pl.Series) -> Ints:
    """The row of the person with each given name, or -1. Letter case does not count."""
    known = names.drop_nulls().str.to_lowercase()
    places = names.is_not_null().arg_true()
    return given.str.to_lowercase().replace_strict(known, places, default=-1, return_dtype=pl.Int64).to_numpy()


def _people(column: pl.Series, names: pl.Series, path: Path) -> Ints:
    given = _as_text(column)
    found = _places(given, names)
    if (found < 0).any():
        row = int(np.argmax(found < 0))
        if given[row] is None:
            raise InputError(f"{path.name}: tie {row + 1} has no {column.name}. Fill it in, or remove the row.", _KEY)
        raise InputError(
            f"{path.name}: tie {row + 1} names {given[row]!r}, but nobody has that {names.name} (unknown "
            f"{column.name}s: {np.sum(found < 0):,}). Remove such rows or `people.size`, or set `id`.",
            _KEY,
        )
    return found


def _kinds(edges: pl.DataFrame, path: Path) -> Ints:
    if (column := same_name("kind", edges.columns)) is None:
        return np.full(edges.height, FRIEND)
    words = edges[column].cast(pl.String).str.to_lowercase().fill_null("friend")
    unknown = words.filter(~words.is_in(KINDS))
    if len(unknown):
        word = unknown[0]
        raise InputError(f"{path.name}: a tie cannot be of the kind {word!r}. {suggest(word, KINDS)}", _KEY)
    return words.cast(pl.Enum(KINDS)).to_physical().to_numpy()


def _strengths(edges: pl.DataFrame, path: Path, usual: Floats) -> Floats:
    if (column := _column(edges, "strength", "weight")) is None:
        return usual
    given = amounts(edges[column], path, _KEY)
    # Weights are relative, such as counts of meetings.
    if column == same_name("weight", edges.columns) and (given > 1).any() and np.nanmax(given) < _TIMESTAMP:
        given = given / np.nanmax(given)
    if (given > 1).any():
        row = int(np.argmax(given > 1))
        raise InputError(f"{path.name}: tie {row + 1} has a strength of {given[row]:g}. Scale them from 0 to 1.", _KEY)
    return np.where(np.isnan(given), usual, given)
