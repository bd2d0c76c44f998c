"""Reads an edge list's text, with its comments and the attributes that networkx adds: `0 1 {'weight': 0.5}`."""

import ast
import re
from collections.abc import Container, Iterable, Iterator
from functools import lru_cache
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from manyfolk.core.reading import Unreadable, batches_of_lines, check_shape, open_text
from manyfolk.people.grids import Grid, text_grid

COMMENT = ("#", "%")
SPACED_NAMES = "If names hold spaces, part the cells with commas: in networkx, delimiter=','."
_ATTRIBUTES = ("kind", "strength", "weight")
_SEPARATORS = ",;|\t"
_HAS_ATTRIBUTES = re.compile(r"""\W"?\{(\}|'|"+\w)""")
# Since NumPy 2, one of its values prints as np.float64(0.5).
_NUMPY_VALUE = re.compile(r"\b(?:np|numpy)\.\w+\(([^()]*)\)")


def edge_grid(path: Path, names: Container[str]) -> Grid:
    """Reads an edge list's cells, without comments. `names` are people's names that start like one, in lower case."""
    # A comment's commas would mislead the search for the separator. A blank line keeps the others' numbers.
    with TemporaryDirectory() as folder:
        copy = Path(folder, "ties.txt")
        with open_text(path) as file, copy.open("w", encoding="utf-8") as copied:
            for lines in batches_of_lines(file):
                copied.writelines("\n" if _is_comment(line, names) else line for line in lines)
        return _attributed_ties(copy) or text_grid(copy)


def _is_comment(line: str, names: Container[str]) -> bool:
    """Whether a line is a comment, and not a tie whose first name starts with a comment's sign, as a hashtag does."""
    if not line.startswith(COMMENT):
        return False
    return line.lower().split()[0] not in names and re.split(f"[{_SEPARATORS}]", line.lower())[0] not in names


def _attributed_ties(path: Path) -> Grid | None:
    """The ties below a header, or None if the file's lines end in no attributes."""
    with open_text(path) as file:
        numbered = enumerate(map(str.strip, chain.from_iterable(batches_of_lines(file))), start=1)
        lines = ((number, line) for number, line in numbered if line.strip(_SEPARATORS))
        first = next(lines, None)
        if first is None or not _HAS_ATTRIBUTES.search(first[1]):
            return None
        rows = list(_rows(chain([first], lines)))
    header = ("source", "target", *_ATTRIBUTES)
    cells = pl.DataFrame([header, *rows], dict.fromkeys(header, pl.String), orient="row")
    return Grid(cells.select(column.str.normalize("NFC") for column in cells if column.count() > 1))


def _rows(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[str | None, ...]]:
    for number, line in lines:
        check_shape(number, 2 + len(_ATTRIBUTES))
        pair, brace, rest = line.partition("{")
        text = brace + rest
        if pair.endswith('"') and text.endswith('"'):  # A spreadsheet's quotation marks.
            pair, text = pair[:-1], text[:-1].replace('""', '"')
        if (attributes := _attributes(text)) is None:
            raise Unreadable(f"the attributes on line {number:,} are not like {{'weight': 0.5}}. Mend {text[:60]!r}.")
        yield *_names(pair, number), *attributes


def _names(pair: str, number: int) -> list[str]:
    """The two names that begin a line. The separator is whatever stands between the second and the attributes."""
    last = pair.rstrip(" ")[-1:]
    if last and (last in _SEPARATORS or (pair.endswith(last) and not last.isalnum())):
        names = pair.rstrip(" ").removesuffix(last).split(last)
    else:
        names = pair.split()
    if len(names) != 2:
        raise Unreadable(f"line {number:,} does not start with two names: {pair[:60]!r}. {SPACED_NAMES}")
    return [name.strip().strip('"') for name in names]


@lru_cache(maxsize=1000)
def _attributes(text: str) -> tuple[str | None, ...] | None:
    """The attributes that a tie can have, as text. None if they cannot be read."""
    try:
        given = ast.literal_eval(_NUMPY_VALUE.sub(r"\1", text) or "{}")
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
    if not isinstance(given, dict):
        return None
    values = {str(name).casefold(): str(value) for name, value in given.items() if value is not None}
    return tuple(values.get(name) for name in _ATTRIBUTES)
