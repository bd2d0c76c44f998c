"""The record of what a run has spent. It is rewritten before every model call, so a killed run loses no count."""

import json
from contextlib import suppress
from pathlib import Path
from typing import IO

NOTHING_SPENT = {"prompts": 0, "tokens": 0, "dollars": 0.0}
_BYTES = 128
"""The record's fixed size. A small write in place is never left half done, and needs no more room on the disk."""


class Spending:
    """The file that holds the prompts, tokens and dollars that a run has spent so far."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file: IO[bytes] | None = None

    def read(self) -> dict[str, float] | None:
        with suppress(OSError, ValueError):
            return json.loads(self._path.read_bytes())
        return None

    def write(self, spent: dict[str, float]) -> None:
        if self._file is None:
            self._path.touch()
            self._file = self._path.open("r+b", buffering=0)
        self._file.seek(0)
        self._file.write(json.dumps(spent).ljust(_BYTES).encode())

    def close(self) -> None:
        if self._file:
            self._file.close()
            self._file = None

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)
