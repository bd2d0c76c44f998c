"""Reads a file of posts a line at a time, and accounts for every line that gives none."""

import csv
import math
import unicodedata
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from manyfolk.core.errors import InputError, suggest
from manyfolk.core.reading import LONGEST_LINE, batches_of_lines, open_text, reading
from manyfolk.people.grids import HEADER_WITHIN, separator_in
from manyfolk.people.labels import quoted, same_name
from manyfolk.people.posts.fields import FieldPath, json_post, object_in_cell, paths_in, value_at
from manyfolk.people.posts.text_fields import TEXT_FIELDS, Post, PostReader, field_name, is_blank

# The first to be found is taken. Names come before ids, since only a name that is known can be struck from the posts.
_USUAL_NAMES = {
    "author": (
        "author", "user", "username", "screen_name", "handle", "account", "author_name", "author_username",
        "author_handle", "user_username", "user_screen_name", "account_acct", "author_id", "user_id", "account_id",
    ),
    "text": TEXT_FIELDS,
}  # fmt: skip
_JSON_LINES, _TABLES = (".jsonl", ".ndjson", ".json"), (".csv", ".tsv")
_FIRST_LINES = 50
"""How many lines at the start of a file are searched for column names."""
_LINES_NAMED = 3
_IN_A_PROFILE = ("screen_name", "username", "handle", "acct", "name", "id")


class PostsFile:
    """A file of posts, as JSON Lines or a table, which yields each post's author and text."""

    def __init__(self, path: Path, author: str | None = None, text: str | None = None) -> None:
        """`author` and `text` name the columns, where they lack the usual names."""
        self.path = path
        self.posts = 0
        self._given = {"author": author, "text": text}
        self._skipped: Counter[str] = Counter()
        self._first_skipped: dict[str, list[int]] = {}
        self._read_in_part: Counter[str] = Counter()
        # These two are set as the file's first lines are read.
        self._author: FieldPath = ()
        self._reader = PostReader((), None)

    def __iter__(self) -> Iterator[tuple[str, str]]:
        """Yields each post's author and text. Iterate only once, since the counts in `notes` accumulate."""
        for line, post in self._rows():
            self._reader.learn(post)
            author = _author_name(value_at(post, self._author))
            text, title_alone = self._reader.words(post)
            if is_blank(author):
                self._skip(line, "no author")
            elif self._reader.is_repost(post, text):
                self._skip(line, "a repost of someone else's words")
            elif is_blank(text):
                self._skip(line, "no text")
            else:
                self.posts += 1
                if title_alone:
                    self._read_in_part["Posts with a title and no text, whose title was read"] += 1
                elif self._reader.is_cut_off(post, text):
                    self._read_in_part["Posts marked as truncated, of which only the start was there to read"] += 1
                yield author, text
        if not self.posts:
            raise InputError(" ".join([f"{self.path.name} has no posts.", *self.notes(), "Give one post a row."]))

    def notes(self) -> list[str]:
        """Notes on the lines that were skipped, and on the posts that were read only in part."""
        skipped = []
        for reason, count in self._skipped.items():
            lines = "lines" if count > 1 else "line"
            first = ", ".join(map(str, self._first_skipped[reason]))
            more = " and on" if count > _LINES_NAMED else ""
            skipped.append(f"Skipped {count:,} {lines} of {self.path.name} with {reason}: line {first}{more}.")
        return [*skipped, *(f"{which}: {count:,}." for which, count in self._read_in_part.items())]

    def _skip(self, line: int, reason: str) -> None:
        self._skipped[reason] += 1
        if self._skipped[reason] <= _LINES_NAMED:
            self._first_skipped.setdefault(reason, []).append(line)

    def _rows(self) -> Iterator[tuple[int, Post]]:
        """Each post, with the line on which it starts."""
        path, name = self.path, self.path.name.casefold()
        ending = Path(name.removesuffix(".gz")).suffix
        if not path.is_file():
            raise InputError(f"There is no file {path}. Give the path of a .jsonl or .csv file of posts.")
        if ending not in _JSON_LINES + _TABLES:
            raise InputError(f"{path.name} is not a kind of file that posts are read from. Save it as .jsonl or .csv.")
        with reading(path), open_text(path, largest=math.inf) as file:
            lines = chain.from_iterable(batches_of_lines(file))
            head = list(islice(lines, _FIRST_LINES))
            if not any(map(str.strip, head)):
                raise InputError(f"{path.name} is empty. Give one post a line, with its author and its text.")
            read = self._json_rows if ending in _JSON_LINES else self._table_rows
            yield from read(head, enumerate(chain(head, lines), start=1))

    def _json_rows(self, head: list[str], lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, Post]]:
        fields = {".".join(path): path for line in head for path in paths_in(json_post(line) or {})}
        if not fields or head[0].startswith("["):
            raise InputError(f"{self.path.name} does not start as JSON Lines. Write one JSON object on each line.")
        author, text = (fields[name] for name in self._columns(list(fields)))
        self._read_from(author, text)
        for number, line in lines:
            if (post := json_post(line)) is not None:
                yield number, post
            elif line.strip():
                self._skip(number, "broken JSON")

    def _table_rows(self, head: list[str], lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, Post]]:
        start, separator, header = self._header(head)
        author, text = map(header.index, self._columns(header))
        self._read_from((header[author],), (header[text],))
        for number, cells in _records(islice(lines, start + 1, None), separator):
            if cells is None:
                self._skip(number, "broken quotation marks")
            elif len(cells) == len(header):
                if cells[author].strip() == header[author] and cells[text].strip() == header[text]:
                    self._skip(number, "the column names again")
                elif cells[author] or any(cells):
                    yield number, dict(zip(header, cells, strict=True))
            elif any(map(str.strip, cells)):
                self._skip(number, f"a broken row, not of {len(header)} cells")

    def _read_from(self, author: FieldPath, text: FieldPath) -> None:
        self._author = author
        self._reader = PostReader(author, text if self._given["text"] else None)

    def _header(self, head: list[str]) -> tuple[int, str, list[str]]:
        """The header's index, separator and names. It is the first line with both columns, or else with most."""
        best: tuple[int, str, list[str]] = (0, ",", [])
        most = -1
        filled = [(place, line) for place, line in enumerate(head) if line.strip()]
        for place, line in filled[:HEADER_WITHIN]:
            separator = separator_in(line)
            cells = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True))
            names = [cell.strip() for cell in cells]
            found = sum(self._column(role, names) is not None for role in _USUAL_NAMES)
            if found > most:
                best, most = (place, separator, names), found
            if most == len(_USUAL_NAMES):
                break
        return best

    def _column(self, role: str, names: Sequence[str]) -> str | None:
        """The column that holds the author or the text, as `role` says, or None."""
        if given := self._given[role]:
            return same_name(given, names)
        spelled = {field_name(name): name for name in reversed(names)}
        return next(filter(None, (spelled.get(field_name(usual)) for usual in _USUAL_NAMES[role])), None)

    def _columns(self, names: Sequence[str]) -> list[str]:
        """The columns that hold the author and the text."""
        found = []
        for role, given in self._given.items():
            if (column := self._column(role, names)) is None:
                if given:
                    message = f"{self.path.name} has no column {given!r}. {suggest(given, names)}"
                    raise InputError(message, ("posts", role))
                raise InputError(
                    f"{self.path.name} has no {role} column, such as {quoted(_USUAL_NAMES[role][:3])}. It has "
                    f"{quoted(names, most=20)}. Name the right one with --set posts.{role}=COLUMN."
                )
            if names.count(column) > 1:
                raise InputError(f"{self.path.name} has two columns called {column!r}. Rename one.")
            found.append(column)
        if found[0] == found[1]:
            raise InputError(f"{found[0]!r} cannot be both the author and the text. Name two columns.", ("posts",))
        return found


def _records(lines: Iterator[tuple[int, str]], separator: str) -> Iterator[tuple[int, list[str] | None]]:
    """Each CSV record with its first line, or None for a line whose quotation marks are broken.

    An unclosed quotation mark swallows the lines after it, so those are read again.
    """
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def take() -> str | None:
        line = again.popleft() if again else next(lines, None)
        if line is None:
            return None
        taken.append(line)
        return line[1]

    while True:
        try:
            for cells in csv.reader(iter(take, None), delimiter=separator, strict=True, skipinitialspace=True):
                yield taken[0][0], cells
                taken.clear()
            return
        except csv.Error:
            yield taken[0][0], None
            again.extendleft(reversed(taken[1:]))
            taken.clear()


def _author_name(cell: str) -> str:
    """The author's name in a cell, which may hold a whole profile whose counts change from post to post."""
    if cell.startswith("{") and (profile := object_in_cell(cell)):
        cell = next(filter(None, (value_at(profile, (name,)) for name in _IN_A_PROFILE)), "")
    return unicodedata.normalize("NFKC", cell).strip().lstrip("@")
