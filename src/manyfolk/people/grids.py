"""A text file or a worksheet as a grid of text, in which no row is yet the header."""

import re
import zipfile
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import polars as pl

from manyfolk.core.reading import LONGEST_LINE, Unreadable, batches_of_lines, check_shape, check_size, open_text

if TYPE_CHECKING:
    import duckdb

HEADER_WITHIN = 10
MOST_SHEET_CELLS = 100_000_000
EVEN_ROWS = (
    "Give each row as many cells as the header, close every quotation mark, and delete notes below the table and any "
    "title that is wider than it."
)
# A line may take four bytes for each of its characters.
_OPTIONS = f"all_varchar = true, header = false, comment = '', quote = '\"', max_line_size = {4 * LONGEST_LINE}"
_EMPTY_LINE = re.compile(r"(?m)^[ \t,;]+$")
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>')
# Text in right-to-left scripts often comes wrapped in unseen marks of its direction. Some exports pad with NUL.
_UNSEEN = "\0\u200b\u200e\u200f\u202a\u202b\u202c\ufeff \t\r\n\u00a0\u202f\u3000"


@dataclass(frozen=True)
class Grid:
    """The cells of a text file or a worksheet, with what was learnt of its layout."""

    cells: pl.DataFrame
    """The cells as text, with null for an empty one, and with no empty row or column."""
    decimal_comma: bool = False
    skipped: tuple[str, ...] = ()
    """The lines that DuckDB took for a title."""
    indents: pl.Series = field(default_factory=pl.Series)
    """How many spaces each row began with."""


def text_grid(path: Path) -> Grid:
    import duckdb

    with TemporaryDirectory() as folder, duckdb.connect() as database:
        copy = Path(folder, "table.csv")
        _copy_text(path, copy)
        try:
            separator, skip = _layout(database, copy)
            read = f"FROM read_csv(?, {_OPTIONS}, delim = ?, skip = ?)"
            cells = database.sql(read, params=[str(copy), separator, skip]).pl()
        except duckdb.Error as error:
            line = re.search(r"Error on Line: (\d+)", str(error))
            subject = f"line {line[1]} is" if line else "its rows are"
            raise Unreadable(f"{subject} uneven. {EVEN_ROWS}") from error
        with copy.open(encoding="utf-8") as file:
            skipped = tuple(filter(None, map(str.strip, islice(file, skip))))
    if cells.width == 1:
        _check_is_one_column(cells.to_series().drop_nulls(), separator)
    return replace(_tidied(cells), decimal_comma=separator == ";", skipped=skipped)


def sheet_grid(path: Path, keep_notes: bool = False) -> Grid:
    """The first sheet of a workbook."""
    import fastexcel

    try:
        _check_workbook(path)
        cells = pl.read_excel(path, has_header=False, infer_schema_length=0, raise_if_empty=False)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, RuntimeError) as error:
        raise Unreadable(f"save it again as an Excel workbook. ({str(error).splitlines()[0]})") from error
    return _tidied(cells, keep_notes)


def separator_in(line: str) -> str:
    """The character that separates the names on a header line."""
    import duckdb

    with TemporaryDirectory() as folder, duckdb.connect() as database:
        Path(folder, "line.csv").write_text(line.replace('"', "")[:100_000], encoding="utf-8")
        return _layout(database, Path(folder, "line.csv"))[0]


def _copy_text(path: Path, copy: Path) -> None:
    """Writes a tidied copy for DuckDB, since mixed line ends or a line of spaces hide the separator from it."""
    rows, columns = 0, 0
    with open_text(path) as file, copy.open("w", encoding="utf-8", newline="") as copied:
        for lines in batches_of_lines(file):
            rows += len(lines)
            columns = max(columns, *(1 + line.count(mark) for line in lines[:HEADER_WITHIN] for mark in ",;\t|"))
            check_shape(rows, columns)
            copied.write(_EMPTY_LINE.sub("", "".join(lines)))


def _layout(database: "duckdb.DuckDBPyConnection", file: Path) -> tuple[str, int]:
    """The separator, and how many lines lie above the table."""
    sniff = f"SELECT Delimiter, SkipRows FROM sniff_csv(?, {_OPTIONS}"
    separator, skip = database.execute(f"{sniff})", [str(file)]).fetchall()[0]
    with file.open(encoding="utf-8") as lines:
        first = next(islice(lines, skip, None), "")
    # Decimal commas in every column outnumber the separators, and then the header passes for a title.
    other = re.search("[;\t]", re.sub('"[^"]*"', "", first))
    if separator == "," and skip and other:
        separator, skip = database.execute(f"{sniff}, delim = ?)", [str(file), other[0]]).fetchall()[0]
    return separator, skip


def _check_is_one_column(lines: pl.Series, separator: str) -> None:
    """Refuses a table that only seems to have one column.

    Faced with uneven rows, DuckDB picks a separator that the file lacks, and takes each line as one cell.
    """
    for mark in ";\t,".replace(separator, ""):
        marks = lines.str.replace_all('"[^"]*"', "").str.count_matches(mark)
        if (marks > 0).sum() > len(lines) / 2:
            odd = lines.filter((marks != marks.mode().min()) | (lines.str.count_matches('"') % 2 == 1))
            example = f", as at {odd[0][:60]!r}" if len(odd) else ""
            raise Unreadable(f"its rows are uneven{example}. {EVEN_ROWS}")


def _check_workbook(path: Path) -> None:
    """Refuses a workbook that is too large.

    A sheet is loaded as the whole rectangle around its cells, so one stray cell can take all the memory there is.
    """
    with zipfile.ZipFile(path) as archive:
        check_size(path, sum(member.file_size for member in archive.infolist()))
        for name in [name for name in archive.namelist() if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name)]:
            rows, letters = 0, b""
            with archive.open(name) as sheet:
                rest = b""
                while chunk := sheet.read(LONGEST_LINE):
                    if found := _FILLED_CELL.findall(rest + chunk):
                        rows = max(rows, int(found[-1][1]))
                        letters = max({letters, *(column for column, _ in found)}, key=lambda own: (len(own), own))
                    rest = chunk[-200:]
            columns = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
            if rows * columns > MOST_SHEET_CELLS:
                raise Unreadable(
                    f"a sheet reaches to {letters.decode()}{rows}, and the limit is {MOST_SHEET_CELLS:,} cells. "
                    "Delete any stray cell far from the table, or save it as .csv."
                )


def _tidied(written: pl.DataFrame, keep_notes: bool = False) -> Grid:
    """The grid without stray white space, empty rows and columns, or notes below the table."""
    cells = written.select(pl.all().cast(pl.String).str.normalize("NFC").str.strip_chars(_UNSEEN).replace("", None))
    cells = cells.select(column for column in cells if column.count())
    if cells.is_empty():
        return Grid(cells)
    filled = pl.sum_horizontal(pl.all().is_not_null())
    # Below a table of three columns or more, a sentence alone at the start of its row is a note.
    note = (filled == 1) & pl.nth(0).str.contains(" ").fill_null(False) & (cells.width > 2 and not keep_notes)
    kept = cells.select((filled > 0) & ~(note | (filled == 0)).cum_min(reverse=True)).to_series()
    indents = written[cells.columns[0]].cast(pl.String).str.extract(r"^(\s*)").str.len_chars().fill_null(0)
    return Grid(cells.filter(kept), indents=indents.filter(kept))
