"""Reads tables as researchers save them."""

import gzip
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from types import MappingProxyType
from typing import Any

import polars as pl

from manyfolk.core.arrays import Floats
from manyfolk.core.errors import InputError, Key, suggest
from manyfolk.people.cleaning import Cleaner
from manyfolk.people.labels import is_total, same_name
from manyfolk.people.numbers import amounts

_EVEN_ROWS = "Give each row as many cells as the header, close every quotation mark, and delete notes below the table."
_UNEVEN = f"its rows are uneven. {_EVEN_ROWS}"


class _Unreadable(Exception):
    """Why a file cannot be read, and the mend."""


def read_table(
    path: Path,
    *,
    key: Key,
    columns: Mapping[str, str] = MappingProxyType({}),
    missing: Iterable[str] = (),
    keep_labels: Iterable[str] = (),
) -> pl.DataFrame:
    """A file's rows, with value labels applied and null for whatever means no answer.

    `key` is the study's key for the file, such as `("people", "from")`; `columns` is taken to stand beside it. It maps
    new names to the file's columns, which stay too. `keep_labels` are real answers, though they look like none.
    """
    if not path.is_file():
        nearby = [file.name for file in path.parent.glob("*") if _reader_for(file)]
        raise InputError(
            f"There is no file {path}. {suggest(path.name, sorted(nearby)) if nearby else ''}".strip(), key
        )
    reader = _reader_for(path)
    if reader is None:
        raise InputError(f"{path.name} is not a kind of file that can be read. Save it as {', '.join(_READERS)}.", key)
    try:
        frame = reader(path, Cleaner(missing, keep_labels))
    except (_Unreadable, OSError) as error:
        raise InputError(f"{path.name} cannot be read: {error}", key) from error
    if frame.is_empty():
        raise InputError(f"{path.name} has no rows. It needs a row of column names, and data below it.", key)
    named = {new: frame[require_column(frame, old, path, (*key[:-1], "columns", new))] for new, old in columns.items()}
    for name, column in named.items():
        # SQL ignores letter case, so `Race` cannot stay beside `race`.
        for taken in [other for other in frame.columns if other.casefold() == name.casefold()]:
            frame = frame.drop(taken) if taken == column.name else set_aside(frame, taken)[0]
    return frame.with_columns(**named)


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
    """Renames a column whose name is needed for another. Also gives its new name."""
    renamed = f"file_{name}"
    while same_name(renamed, frame.columns):
        renamed = f"file_{renamed}"
    return frame.rename({name: renamed}), renamed


def _read_text(path: Path, cleaner: Cleaner) -> pl.DataFrame:
    import duckdb

    try:
        with (gzip.open if path.suffix.casefold() == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            text = file.read()
    except UnicodeError as error:
        raise _Unreadable('it is not in UTF-8. Save it again as "CSV UTF-8".') from error
    except (EOFError, zlib.error) as error:
        raise _Unreadable("it is cut short or damaged. Fetch it again.") from error
    options = "all_varchar = true, header = false, comment = '', quote = '\"'"
    with TemporaryDirectory() as folder, duckdb.connect() as database:
        # DuckDB gets a copy, since mixed line ends or a line of spaces keep it from finding the separator.
        copy = Path(folder, "table.csv")
        copy.write_text(re.sub(r"(?m)^ +$", "", text), encoding="utf-8")
        try:
            separator = database.execute(f"SELECT Delimiter FROM sniff_csv(?, {options})", [str(copy)]).fetchall()[0][0]
            cells = database.sql(f"FROM read_csv(?, {options})", params=[str(copy)]).pl()
        except duckdb.Error as error:
            line = re.search(r"Error on Line: (\d+)", str(error))
            raise _Unreadable(f"line {line[1]} is uneven. {_EVEN_ROWS}" if line else _UNEVEN) from error
    # Faced with uneven rows, DuckDB takes each line as one cell.
    if cells.width == 1 and cells.to_series().str.contains("[,;\t]").sum() > cells.height / 2:
        raise _Unreadable(_UNEVEN)
    return _from_cells(cells, cleaner, decimal_comma=separator == ";")


def _read_excel(path: Path, cleaner: Cleaner) -> pl.DataFrame:
    import fastexcel

    try:
        cells = pl.read_excel(path, has_header=False, infer_schema_length=0, raise_if_empty=False)
    except fastexcel.FastExcelError as error:
        raise _Unreadable(f"save it again as an Excel workbook. ({str(error).splitlines()[0]})") from error
    return _from_cells(cells, cleaner)


def _from_cells(cells: pl.DataFrame, cleaner: Cleaner, decimal_comma: bool = False) -> pl.DataFrame:
    """Finds the table in a grid of text. Its header is the first row that is mostly filled, which a title is not."""
    cells = cells.select(pl.all().str.normalize("NFC").str.strip_chars().replace("", None))
    cells = cells.select(column for column in cells if column.count())
    if cells.is_empty():
        return cells
    cells = cells.filter(pl.any_horizontal(pl.all().is_not_null()))
    filled = cells.select(pl.sum_horizontal(pl.all().is_not_null())).to_series().to_numpy()
    header = int((filled > filled.max() / 2).argmax())
    names = [name or f"column_{place}" for place, name in enumerate(cells.row(header), start=1)]
    if all(re.fullmatch(r"[-\d.,;]+", name) for name in names):
        raise _Unreadable("its first full row holds numbers. Put a name above every column.")
    if repeated := [name for name, times in Counter(map(str.casefold, names)).items() if times > 1]:
        raise _Unreadable(f"two columns are called {repeated[0]!r}. Rename one.")
    rows = cells[header + 1 :]
    if is_total(next(filter(None, cells.row(-1)))):
        rows = rows[:-1]
    named = [column.alias(name) for name, column in zip(names, rows, strict=True)]
    return pl.DataFrame([cleaner.unlabelled(column, typed=False, decimal_comma=decimal_comma) for column in named])


def _read_parquet(path: Path, cleaner: Cleaner) -> pl.DataFrame:
    try:
        frame = pl.read_parquet(path, glob=False)
    except pl.exceptions.PolarsError as error:
        raise _Unreadable(f"save it again as Parquet. ({error})") from error
    return pl.DataFrame([cleaner.unlabelled(column, typed=True) for column in frame])


def _read_labelled(path: Path, cleaner: Cleaner) -> pl.DataFrame:
    import pyreadstat

    read: Any = pyreadstat.read_dta if path.suffix.casefold() == ".dta" else pyreadstat.read_sav
    try:
        # Declared missing values are read as they are, since the study may offer one, "Don't know" say, as an option.
        frame, about = read(path, output_format="polars", user_missing=True)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise _Unreadable(f"save it again from Stata or SPSS, in Unicode. ({error})") from error
    return pl.DataFrame([_apply_labels(column, about, cleaner) for column in frame])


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
        labels, declared = {codes.get(code, code): label for code, label in labels.items()}, list(codes.values())
    if column.dtype.is_numeric() and (labels or declared):
        return cleaner.labelled(column, labels, declared)
    return cleaner.unlabelled(column, typed=True)


_Reader = Callable[[Path, Cleaner], pl.DataFrame]
_READERS: dict[str, _Reader] = {
    ".csv": _read_text,
    ".csv.gz": _read_text,
    ".tsv": _read_text,
    ".xlsx": _read_excel,
    ".parquet": _read_parquet,
    ".dta": _read_labelled,
    ".sav": _read_labelled,
}


def _reader_for(path: Path) -> _Reader | None:
    return next((reader for ending, reader in _READERS.items() if path.name.casefold().endswith(ending)), None)
