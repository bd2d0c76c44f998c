"""Reads the texts of a sweep from a file, such as the messages of a message test."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path

from manyfolk.core.errors import InputError, Key, suggest
from manyfolk.core.reading import Unreadable, open_text, reading
from manyfolk.core.settings import first_repeat
from manyfolk.engine.settings.study import SweptFile
from manyfolk.people.files import read_grid
from manyfolk.people.grids import HEADER_WITHIN, separator_in, sheet_grid
from manyfolk.people.labels import same_name

Row = tuple[int, Sequence[str]]
"""A row's number in its file, and its cells."""
_OPENS_WITH_A_QUOTE = re.compile(r'"[^"]+"[^"].*')
"""A line such as `"Free" food is good`, whose quotation marks are its own."""
_NO_SEPARATOR = "\x1f"


def read_stimuli(file: SweptFile, key: Key) -> dict[str, str]:
    """Each text, by its name in the column `name`, or else by itself.

    The readers of surveys are no use here: they take a sentence for a second header or a footnote, and drop it.
    """
    path = file.source
    header, rows = _table(path, file.column, key)
    columns: list[int] = []
    for part, name in (("column", file.column), ("name", file.name)):
        if name is None:
            columns.append(columns[0] if columns else 0)
        elif found := same_name(name, header):
            columns.append(header.index(found))
        else:
            raise InputError(f"{path.name} has no column {name!r}. {suggest(name, header)}", (*key, part))
    if not rows:
        raise InputError(f"{path.name} has no texts. Put one in each row, below the column's name.", key)
    texts, names = ([(*cells, *[""] * len(header))[column] for _, cells in rows] for column in columns)
    for cells, what in ((texts, "text"), (names, "name")):
        squeezed = [" ".join(cell.split()) for cell in cells]
        if "" in squeezed:
            number = rows[squeezed.index("")][0]
            raise InputError(f"{path.name}, row {number}: the {what} is empty. Fill it in, or delete the row.", key)
        if (place := first_repeat(squeezed)) is not None:
            first = [cell.casefold() for cell in squeezed].index(squeezed[place].casefold())
            message = f"the {what} {squeezed[place][:60]!r} repeats that of row {rows[first][0]}. Keep one."
            raise InputError(f"{path.name}, row {rows[place][0]}: {message}", key)
    return dict(zip(squeezed, texts, strict=True))


def _table(path: Path, column: str | None, key: Key) -> tuple[list[str], list[Row]]:
    """A file's header and its rows. With no `column`, it has no header, and each line is a text."""
    ending = path.suffix.casefold()
    if not path.is_file():
        read_grid(path, key)  # Its error suggests the files nearby.
    if ending not in (".csv", ".tsv", ".txt", ".xlsx"):
        raise InputError(f"Texts cannot be read from {path.name}. Save it as .csv, .tsv, .txt or .xlsx.", key)
    if column is None and ending != ".txt":
        raise InputError(f"Say which column of {path.name} holds the texts, as in `column: text`.", key)
    with reading(path, key):
        if ending == ".xlsx":
            cells = sheet_grid(path, keep_notes=True).cells.fill_null("")
            rows: list[Row] = list(enumerate(cells.rows(), start=1))
        else:
            with open_text(path) as opened:
                lines = opened.readlines()
            if column is None:
                return [""], [(number, [line.strip()]) for number, line in enumerate(lines, start=1) if line.strip()]
            rows = _text_rows(lines, column)
        named = (place for place, (_, cells) in enumerate(rows[:HEADER_WITHIN]) if same_name(column or "", cells))
        start = next(named, 0)
        header = list(rows[start][1]) if rows else []
        for number, row in rows[start + 1 :]:
            if any(row[len(header) :]):
                raise Unreadable(f"row {number} has more cells than the header. Put its text in quotation marks.")
    return header, [row for row in rows[start + 1 :] if list(row[1]) != header]


def _text_rows(lines: Sequence[str], column: str) -> list[Row]:
    """The rows of a text file. Below a header of one name, a comma is part of the text, with or without quotes."""
    filled = [line for line in lines if line.strip()]
    header = next(
        (line for line in filled[:HEADER_WITHIN] if column.casefold() in line.casefold()), "".join(filled[:1])
    )
    separator = separator_in(header) if set(header) & set(",;\t|") else _NO_SEPARATOR
    if separator == _NO_SEPARATOR:
        lines = [
            '"{}"'.format(own.strip().replace('"', '""')) if _OPENS_WITH_A_QUOTE.fullmatch(own.strip()) else own
            for own in lines
        ]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error:
        raise Unreadable(f"a quotation mark near line {reader.line_num} is not closed, or not doubled.") from None
    return [(number, cells) for number, cells in rows if any(cells) or '"' in lines[number - 1]]
