"""Splits a cell that lists several answers, such as "Bus;Tram"."""

from collections.abc import Collection, Iterable, Sequence

from manyfolk.people.labels import plain

# A comma and a space come last, since options may hold them too.
_SEPARATORS = (";", "|", "\n", ",", " ")


def split_cells(cells: Collection[str], known: Iterable[str]) -> dict[str, tuple[list[str], list[str]]]:
    """For each cell, the known labels that it lists and whatever else it holds. One separator serves all cells."""
    known = list(known)

    def merit(split: dict[str, tuple[list[str], list[str]]]) -> int:
        return sum(not rest for _, rest in split.values())

    splits = {mark: {cell: _split(cell, known, mark) for cell in cells} for mark in _SEPARATORS}
    # A separator that no cell has splits nothing, and a space splits too much unless it explains every cell.
    used = [mark for mark in _SEPARATORS[:-1] if any(mark in cell and splits[mark][cell][0] for cell in cells)]
    if not used and merit(splits[" "]) == len(cells):
        return splits[" "]
    return max((splits[mark] for mark in used or _SEPARATORS[:1]), key=merit)


def lists_several(cell: str, options: Sequence[str]) -> bool:
    splits = [_split(cell, options, mark) for mark in _SEPARATORS[:-1]]
    return any(len(set(found)) > 1 and not rest for found, rest in splits)


def _split(cell: str, known: Sequence[str], separator: str) -> tuple[list[str], list[str]]:
    """The longest run of parts that spells a label is that label, which keeps "Bus, by night" whole."""

    def parts(text: str) -> list[str]:
        return [part.strip() for part in text.split(separator) if part.strip()]

    labels = {tuple(map(plain, parts(label))): label for label in known}
    longest = max(map(len, labels))
    found, rest, left = list[str](), list[str](), parts(cell)
    while left:
        runs = [tuple(map(plain, left[:length])) for length in range(min(longest, len(left)), 0, -1)]
        if run := next((run for run in runs if run in labels), None):
            found.append(labels[run])
            left = left[len(run) :]
        else:
            rest.append(left.pop(0))
    return found, rest
