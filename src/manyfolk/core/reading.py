"""What the readers of users' files share: the limits on a file, and the way to say that it cannot be read."""

import gzip
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from manyfolk.core.errors import InputError, Key

LARGEST_FILE = 4 * 10**9
"""The most bytes that a file may hold once it is unpacked."""
LARGEST_JSON = 20 * 10**6
MOST_ROWS, MOST_COLUMNS, MOST_CELLS = 50_000_000, 20_000, 10**9
LONGEST_LINE = 1_000_000
# Real tables compress about fiftyfold at most. A file that is small when unpacked is harmless at any ratio.
_MOST_PACKING, _HARMLESS = 200, 50 * 10**6
_BATCH = 50_000
_LESS = "Keep only the rows and columns that the study needs."


class Unreadable(Exception):
    """A file cannot be read. The message says why, and what to do."""


@contextmanager
def reading(path: Path, key: Key = ()) -> Iterator[None]:
    """Turns any failure to read a file into an `InputError` that names the file."""
    try:
        yield
    except Unreadable as error:
        raise InputError(f"{path.name} cannot be read: {error}", key) from error
    except UnicodeError as error:
        advice = 'Save it again with the encoding set to UTF-8. In Excel, that is the file type "CSV UTF-8".'
        raise InputError(f"{path.name} cannot be read: it is not in UTF-8. {advice}", key) from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path.name} cannot be read: it is cut short or damaged. Fetch it again.", key) from error
    except OSError as error:
        raise InputError(f"{path.name} cannot be read: {error.strerror or error}.", key) from error


def check_size(path: Path, unpacked: int | None = None, largest: float = LARGEST_FILE) -> None:
    """Refuses a file that is too large. For an archive, `unpacked` is the size that it claims to hold."""
    packed = path.stat().st_size
    if (unpacked or packed) > largest:
        raise Unreadable(f"it holds over {largest / 10**6:,.0f} MB, which is the limit. {_LESS}")
    if (unpacked or packed) > _most_unpacked(packed):
        raise Unreadable(f"it unpacks to over {_MOST_PACKING} times its size, which is the limit. {_LESS}")


def check_shape(rows: int, columns: int) -> None:
    """Refuses a table with too many rows, columns or cells."""
    limits = {"rows": (rows, MOST_ROWS), "columns": (columns, MOST_COLUMNS), "cells": (rows * columns, MOST_CELLS)}
    for unit, (count, most) in limits.items():
        if count > most:
            raise Unreadable(f"it has over {most:,} {unit}, which is the limit. {_LESS}")


def open_text(path: Path, largest: float = LARGEST_FILE) -> IO[str]:
    """Opens a UTF-8 text file, gzipped or not, after checking its size."""
    check_size(path, largest=largest)
    if path.suffix.casefold() != ".gz":
        return path.open(encoding="utf-8-sig")
    with gzip.open(path) as file:
        # Seeking keeps none of what it unpacks, and stops at the end.
        check_size(path, file.seek(int(min(largest, _most_unpacked(path.stat().st_size))) + 1), largest)
    return gzip.open(path, "rt", encoding="utf-8-sig")


def read_json(path: Path) -> Any:
    try:
        with open_text(path, LARGEST_JSON) as file:
            return json.load(file)
    except json.JSONDecodeError as error:
        raise Unreadable(f"line {error.lineno} is not valid JSON ({error.msg}). Mend it.") from None
    except RecursionError:
        raise Unreadable("its JSON nests far too deeply. Check that it is the right file.") from None


def batches_of_lines(file: IO[str]) -> Iterator[list[str]]:
    """Yields a file's lines in batches, with their line ends. A line that is too long is refused, half read."""
    count = 0
    while text := file.read(_BATCH) + file.readline(LONGEST_LINE + 1):
        *ended, last = text.split("\n")
        lines = [f"{line}\n" for line in ended]
        if last:
            lines.append(last)
        count += len(lines)
        if len(lines[-1].removesuffix("\n")) > LONGEST_LINE:
            raise Unreadable(f"line {count:,} has over {LONGEST_LINE:,} characters, which is the limit. Shorten it.")
        yield lines


def _most_unpacked(packed: int) -> int:
    return max(_HARMLESS, _MOST_PACKING * packed)
