"""Reads margins from a detailed table of data.census.gov, as it is downloaded."""

from collections import Counter
from collections.abc import Sequence

import polars as pl

from manyfolk.core.reading import Unreadable
from manyfolk.people.grids import HEADER_WITHIN, Grid
from manyfolk.people.labels import as_range, is_total, plain
from manyfolk.people.numbers import lenient_numbers
from manyfolk.people.vocabulary import ADULT_AGE, standard_levels

LAYOUT = "Write the columns attribute, level, share, with a row for each level, such as: gender, Female, 51%."
_ADVICE = f"Download a detailed table (B01001, B03002, B15003, B19001 or B23025) for one place. Or: {LAYOUT}"
_ESTIMATE, _LABEL = "Estimate!!", plain("Label (Grouping)")
_TOP_INCOME = "$200,000 or more"
"""The top band of an income table. Nothing else tells such a table from one of rents or house prices."""

Line = tuple[tuple[str, ...], str | None]
"""One line of a census table: the labels from the total down to the line itself, and its count."""


def is_census_table(grid: Grid) -> bool:
    return _header_row(grid) is not None


def census_counts(grid: Grid) -> dict[str, Counter[str]]:
    """For each attribute that the table divides its adults by, how many have each level."""
    lines = _lines_by_column(grid) or _lines_by_row(grid)
    numbers = lenient_numbers(pl.Series([(count or "").replace(",", "") for _, count in lines])).to_list()
    paths = [tuple(label.rstrip(":") for label in path if not is_total(label)) for path, _ in lines]
    counts = dict(zip(paths, numbers, strict=True))
    wholes = {path[:-1] for path in paths}
    cells = {path: count for path, count in counts.items() if path not in wholes}
    total = counts.get(()) or sum(filter(None, cells.values()))
    if not cells or None in cells.values() or abs(sum(cells.values()) - total) > total / 200:
        raise Unreadable(f"its rows are not the parts of one total. {_ADVICE}")

    adults = {path: count for path, count in cells.items() if not _is_child(path)}
    attributes = ["gender", "age", "race", "education", "employment"]
    if any(_TOP_INCOME in path for path in adults):
        attributes.append("income")
    margins: dict[str, Counter[str]] = {}
    for attribute in attributes:
        if not all(_level(attribute, path) for path in adults):
            continue
        for path, count in adults.items():
            margins.setdefault(attribute, Counter())[_level(attribute, path)] += count
    if not margins:
        raise Unreadable(f"it does not divide people by sex, age, race, education, employment or income. {_ADVICE}")
    return margins


def _header_row(grid: Grid) -> int | None:
    rows = enumerate(grid.cells.head(HEADER_WITHIN).rows())
    return next((at for at, row in rows if any("!!" in plain(cell) or plain(cell) == _LABEL for cell in row)), None)


def _lines_by_row(grid: Grid) -> list[Line]:
    """The lines of a table as the site shows it, in which a part is indented below its whole."""
    top = _header_row(grid) or 0
    header = list(map(plain, grid.cells.row(top)))
    label = header.index(_LABEL) if _LABEL in header else 0
    # The decennial census heads its counts with the place alone.
    figures = [place for place, name in enumerate(header) if place != label and "marginoferror" not in name]
    estimates = [place for place in figures if header[place].endswith("!!estimate")] or figures
    if len(estimates) != 1:
        raise Unreadable(f"it has {len(estimates)} columns of estimates, and margins need one. {_ADVICE}")
    lines: list[Line] = []
    above: dict[int, str] = {}
    for row, indent in zip(grid.cells[top + 1 :].rows(), grid.indents[top + 1 :], strict=True):
        above = {depth: own for depth, own in above.items() if depth < indent} | {indent: row[label] or ""}
        lines.append((tuple(above.values()), row[estimates[0]]))
    return lines


def _lines_by_column(grid: Grid) -> list[Line]:
    """The lines of the site's ZIP download, which has columns with names such as "Estimate!!Total:!!Male:"."""
    named = zip(grid.cells.tail(2).row(0), grid.cells.row(-1), strict=True)
    return [(tuple(name.split("!!")[1:]), count) for name, count in named if name and name.startswith(_ESTIMATE)]


def _level(attribute: str, path: Sequence[str]) -> str:
    """The label that says most about an attribute, or "". Hispanic people count as such, whatever their race."""
    if attribute in ("age", "income"):
        unit = "year" if attribute == "age" else "$"
        return next((label for label in reversed(path) if unit in label and as_range(label)), "")
    known = [label for label in path if standard_levels(attribute, label)]
    level = min(known, key=lambda label: len(standard_levels(attribute, label)), default="")
    return "Employed" if level == "Armed Forces" else level


def _is_child(path: Sequence[str]) -> bool:
    ends = as_range(_level("age", path))
    return ends is not None and (ends[1] < ADULT_AGE or ends == (0, ADULT_AGE))
