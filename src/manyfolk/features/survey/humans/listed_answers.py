"""Splits a cell that lists several answers, such as "Bus;Tram"."""

import re
from collections.abc import Collection, Iterable, Sequence

from manyfolk.people.labels import plain

_SEPARATORS = (";", "|", "\n", ",")
_RARE_SEPARATORS = ("\t", "/", "+", "&", " and ", " ")
"""Separators that also occur in what people type, and so split only a cell that holds nothing but known labels."""

_BRACKETED = re.compile(r"""c?\((["'].*["']),?\)""")
"""A list as R or Python prints it: c("Bus", "Tram")."""
_CODE = re.compile(r"\d+ ?[.):=-] +(?=\D)")
_LAST = re.compile(r",? (?:and|&) ")

Split = tuple[list[str], list[str]]
"""The known labels that a cell lists, and whatever else it holds."""


def split_cells(cells: Collection[str], known: Iterable[str]) -> dict[str, Split]:
    """Splits each cell into known labels and the rest, trying the column's usual separator first."""
    known = list(known)
    usual = max(_SEPARATORS, key=lambda mark: sum(len(_split(cell, known, mark)[0]) for cell in cells))

    def split(cell: str) -> Split:
        marks = (usual, *_SEPARATORS, *_RARE_SEPARATORS)
        splits = (_split(text, known, mark) for text in _readings(cell) for mark in marks)
        return next((own for own in splits if not own[1]), None) or _split(cell, known, usual)

    return {cell: split(cell) for cell in cells}


def lists_several(cell: str, options: Sequence[str]) -> bool:
    """Whether a cell lists two or more of the options, and nothing else."""
    splits = [_split(cell, options, mark) for mark in _SEPARATORS]
    return any(len(set(found)) > 1 and not rest for found, rest in splits)


def _readings(cell: str) -> list[str]:
    """The cell as it is, without codes as in "1. Bus;2. Tram", and with the last comma of "Bus, Tram and Ferry"."""
    listed = _BRACKETED.fullmatch(cell)
    inner = listed[1] if listed else cell
    return list(dict.fromkeys([cell, inner, _CODE.sub("", inner), _LAST.sub(", ", inner)]))


def _split(cell: str, known: Sequence[str], separator: str) -> Split:
    """Splits a cell at a separator.

    The longest run of parts that spells a label wins, keeping "Bus, by night" whole.
    """

    def parts(text: str) -> list[str]:
        # Some tools write a list as ["Bus", "Tram"].
        return [bare for part in text.split(separator) if (bare := part.strip("[]{}\"' \r\n"))]

    labels = {tuple(map(plain, parts(label))): label for label in known}
    longest = max(map(len, labels))
    found: list[str] = []
    rest: list[str] = []
    left = parts(cell)
    while left:
        runs = [tuple(map(plain, left[:length])) for length in range(min(longest, len(left)), 0, -1)]
        if run := next((run for run in runs if run in labels), None):
            found.append(labels[run])
            left = left[len(run) :]
        else:
            rest.append(left.pop(0))
    return found, rest
