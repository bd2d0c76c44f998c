"""Reads a table from any of the file formats in which researchers save one."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from types import MappingProxyType

import polars as pl

from manyfolk.core.arrays import Floats
from manyfolk.core.errors import InputError, Key, suggest
from manyfolk.core.reading import Unreadable, check_shape, check_size, reading
from manyfolk.core.settings import column_name
from manyfolk.people.cleaning import Cleaner
from manyfolk.people.grids import EVEN_ROWS, HEADER_WITHIN, Grid, sheet_grid, text_grid
from manyfolk.people.headers import distinct_names, holds_questions, joined_names, split_header_row
from manyfolk.people.labelled_files import read_labelled
from manyfolk.people.labels import is_total, plain, same_name
from manyfolk.people.numbers import amounts, as_typed

_GRIDS: dict[str, Callable[[Path], Grid]] = {
    ".csv": text_grid,
    ".csv.gz": text_grid,
    ".tsv": text_grid,
    ".txt": text_grid,
    ".xlsx": sheet_grid,
}
_ENDINGS = (*_GRIDS, ".parquet", ".dta", ".sav")
_NO_ROWS = "it has no rows. It needs a row of column names, and data below it."
_IMPORT_ID = re.compile(r"""\{["']ImportId["']""")
_NUMBER = re.compile(r"-?\d[-\d.,;]*")


@dataclass(frozen=True)
class SurveyFile:
    """A survey's cleaned rows, with what is needed to tell how its answers were coded."""

    rows: pl.DataFrame
    written: pl.DataFrame
    """The same rows before cleaning, in which only an empty cell is null."""
    codes: Mapping[str, Mapping[str, float]]
    """For each column with value labels, the code behind each label."""
    questions: Mapping[str, str]
    """For each column, the text that a survey tool put below its name."""

    def __getitem__(self, rows: pl.Series) -> "SurveyFile":
        return replace(self, rows=self.rows[rows], written=self.written[rows])

    def as_written(self, column: str) -> pl.Series:
        """A column as text, with null only for an empty cell."""
        cells = self.written[column]
        cells = cells.fill_nan(None) if cells.dtype.is_float() else cells
        return cells.cast(pl.String).str.strip_chars().replace("", None)


def read_table(
    path: Path,
    *,
    key: Key,
    columns: Mapping[str, str] = MappingProxyType({}),
    missing: Iterable[str] = (),
    keep_labels: Iterable[str] = (),
    expected: Iterable[str] = (),
) -> pl.DataFrame:
    """A file's rows, with value labels applied and null for whatever means no answer.

    `key` is the study's key for the file, such as `("people", "from")`; `columns` is taken to stand beside it. It maps
    new names to the file's columns, which stay too. `keep_labels` are real answers, though they look like none.
    `expected` are names that the header may have, which tell it from a title of the same width.
    """
    return read_survey(path, key=key, columns=columns, missing=missing, keep_labels=keep_labels, expected=expected).rows


def read_survey(
    path: Path,
    *,
    key: Key,
    columns: Mapping[str, str],
    missing: Iterable[str],
    keep_labels: Iterable[str] = (),
    expected: Iterable[str],
) -> SurveyFile:
    """Like `read_table`, with the cells as they were written too."""
    cleaner = Cleaner(missing, keep_labels)
    grid = read_grid(path, key)
    questions: dict[str, str] = {}
    with reading(path, key):
        if grid:
            written, questions = _below_header(grid, [*expected, *columns.values()])
            frame = _cleaned(written, cleaner, grid.decimal_comma)
        elif _ending(path) == ".parquet":
            frame, written = _read_parquet(path, cleaner)
        else:
            frame, written = read_labelled(path, cleaner)
        if frame.is_empty():
            raise Unreadable(_NO_ROWS)
    named = {new: require_column(frame, old, path, (*key[:-1], "columns", new)) for new, old in columns.items()}
    codes = cleaner.codes | {column_name(new): cleaner.codes.get(old, {}) for new, old in named.items()}
    return SurveyFile(_with_names(frame, named), _with_names(written, named), codes, questions)


def read_grid(path: Path, key: Key) -> Grid | None:
    """A text file or a worksheet as a grid, or None for a format that names its own columns, such as Parquet."""
    if not path.is_file():
        nearby = [file.name for file in path.parent.glob("*") if _ending(file)]
        raise InputError(
            f"There is no file {path}. {suggest(path.name, sorted(nearby)) if nearby else ''}".strip(), key
        )
    if (ending := _ending(path)) is None:
        raise InputError(f"{path.name} is not a kind of file that can be read. Save it as {', '.join(_ENDINGS)}.", key)
    with reading(path, key):
        return _GRIDS[ending](path) if ending in _GRIDS else None


def table_in(grid: Grid, cleaner: Cleaner, expected: Iterable[str]) -> pl.DataFrame:
    """The cleaned rows below a grid's header, without repeated headers or a last row of totals."""
    return _cleaned(_below_header(grid, expected)[0], cleaner, grid.decimal_comma)


def read_parquet(path: Path) -> pl.DataFrame:
    """Reads a Parquet file uncleaned. A few bytes can stand for any number of rows, so they are counted first."""
    try:
        check_size(path)
        rows = pl.scan_parquet(path, glob=False)
        check_shape(rows.select(pl.len()).collect().item(), len(rows.collect_schema()))
        return pl.read_parquet(path, glob=False)
    except pl.exceptions.PolarsError as error:
        raise Unreadable(f"save it again as Parquet. ({str(error).splitlines()[0]})") from error


def require_column(frame: pl.DataFrame, name: str, path: Path, key: Key) -> str:
    """The file's own spelling of a column's name."""
    if column := same_name(name, frame.columns):
        return column
    raise InputError(f"{path.name} has no column {name!r}. {suggest(name, frame.columns)}", key)


def read_weights(frame: pl.DataFrame, column: str, path: Path, key: Key) -> Floats:
    """A column of survey weights, with NaN where a row has none."""
    weights = amounts(frame[require_column(frame, column, path, key)], path, key)
    if not (weights > 0).any():
        raise InputError(f"{path.name}: no row has a weight above zero in {column!r}. Name another column.", key)
    return weights


def set_aside(frame: pl.DataFrame, name: str) -> tuple[pl.DataFrame, str]:
    """Renames a column whose name is needed for another. Returns the table and the column's new name."""
    renamed = f"file_{name}"
    while same_name(renamed, frame.columns):
        renamed = f"file_{renamed}"
    return frame.rename({name: renamed}), renamed


def _ending(path: Path) -> str | None:
    return next((ending for ending in _ENDINGS if path.name.casefold().endswith(ending)), None)


def _with_names(frame: pl.DataFrame, names: Mapping[str, str]) -> pl.DataFrame:
    """The table with a copy of a column under each new name. `names` maps new names to old."""
    added = {new: frame[old] for new, old in names.items()}
    for name, column in added.items():
        # SQL ignores letter case, so `Race` cannot stay beside `race`.
        for taken in [other for other in frame.columns if other.casefold() == name.casefold()]:
            frame = frame.drop(taken) if taken == column.name else set_aside(frame, taken)[0]
    return frame.with_columns(column.alias(column_name(name)) for name, column in added.items())


def _cleaned(written: pl.DataFrame, cleaner: Cleaner, decimal_comma: bool) -> pl.DataFrame:
    return pl.DataFrame([cleaner.unlabelled(column, typed=False, decimal_comma=decimal_comma) for column in written])


def _below_header(grid: Grid, expected: Iterable[str]) -> tuple[pl.DataFrame, dict[str, str]]:
    """The named columns of text, and the question that a second header row gives for each."""
    if grid.cells.is_empty():
        return grid.cells, {}
    split = split_header_row(grid.cells)
    cells = grid.cells[_header_row(grid, expected) if split is None else split :]
    header = cells.row(0) if split is None else joined_names(cells.row(0), cells.row(1))
    names = distinct_names(name or f"column_{place}" for place, name in enumerate(header, start=1))
    # Qualtrics puts each question's id in a row of its own, below the questions.
    ids = [any(_IMPORT_ID.match(cell) for cell in row if cell) for row in cells[1:3].rows()]
    if split is not None:
        depth, has_questions = 2, False
    elif any(ids):
        depth, has_questions = ids.index(True) + 2, not ids[0]
    else:
        has_questions = holds_questions(cells)
        depth = 2 if has_questions else 1
    rows = cells[depth:]
    if is_total(next(filter(None, cells.row(-1)))):
        rows = rows[:-1]
    # Files that were joined end to end repeat their header.
    for row in cells[:depth].rows():
        rows = rows.remove(pl.col(column).eq_missing(cell) for column, cell in zip(rows.columns, row, strict=True))
    if rows.is_empty():
        raise Unreadable(_NO_ROWS)
    rows.columns = names
    return rows, {name: text for name, text in zip(names, cells.row(1), strict=True) if text and has_questions}


def _header_row(grid: Grid, expected: Iterable[str]) -> int:
    """The index of the header row.

    DuckDB skips only a title that is narrower than the table, and a spreadsheet pads a title to the full width.
    """
    filled = grid.cells.select(pl.sum_horizontal(pl.all().is_not_null())).to_series().to_numpy()
    full = {int(row): grid.cells.row(row) for row in (filled > filled.max() / 2).nonzero()[0][:HEADER_WITHIN]}
    numbers = {row: [bool(_NUMBER.fullmatch(cell)) for cell in cells if cell] for row, cells in full.items()}
    first = min(full)
    wanted = set(map(plain, expected))
    for row, cells in full.items():
        if wanted & {plain(cell) for cell in cells if cell} and (row == first or not any(numbers[row])):
            return row
    if all(numbers[first]):
        raise Unreadable("its first full row holds numbers. Put a name above every column.")
    if grid.skipped and any(numbers[first]):
        raise Unreadable(f"its header has fewer cells than its rows. {EVEN_ROWS}")
    return first


def _read_parquet(path: Path, cleaner: Cleaner) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A Parquet file's rows, both cleaned and as written."""
    frame = read_parquet(path)
    frame.columns = distinct_names(frame.columns)
    frame = pl.DataFrame([_plainly_typed(column) for column in frame])
    return pl.DataFrame([cleaner.unlabelled(column, typed=True) for column in frame]), frame


def _plainly_typed(column: pl.Series) -> pl.Series:
    """The column in a type that a prompt, a regression and a spreadsheet can all take.

    A time loses its zone, and stays as its own clock showed it.
    """
    if column.dtype.is_decimal():
        return column.cast(pl.Float64)
    if column.dtype == pl.Float32:
        return as_typed(column)
    if column.dtype == pl.Datetime:
        return column.dt.replace_time_zone(None)
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration):
        return pl.Series(column.name, [value if value is None else str(value) for value in column.to_list()], pl.String)
    return column
