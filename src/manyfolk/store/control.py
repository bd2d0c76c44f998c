"""How another process follows a run, looks in on it, and steers it: by small files in its folder."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import Any, Literal, get_args
from uuid import uuid4

from manyfolk.core.errors import RunStopped

Wish = Literal["pause", "stop"]
Slip = Literal["progress", "ground", "frame", "receipt", "watcher", "inbox"]
"""The run writes the first four, and whoever looks in the last two."""
_SECONDS_BETWEEN = 0.25


class Control:
    def __init__(self, folder: Path) -> None:
        self._wish = folder / ".wish"
        self._folder, self._heeded_at = folder, 0.0
        self.bookmark: tuple[object, int] | None = None
        """The history and the second at which a step was last sent, until the run is back there."""
        self.while_paused: Callable[[], object] = lambda: None

    def ask(self, wish: Wish | None) -> None:
        if wish:
            self._wish.write_text(wish, "utf-8")
        else:
            self._wish.unlink(missing_ok=True)

    def wish(self) -> str | None:
        with suppress(OSError):
            return self._wish.read_text("utf-8")
        return None

    def read(self, slip: Slip, within: float = inf) -> Any:
        """What was last written, if that was within so many seconds."""
        with suppress(OSError, ValueError):
            file = self._folder / f".{slip}"
            return json.loads(file.read_bytes()) if time.time() - file.stat().st_mtime < within else None
        return None

    def write(self, slip: Slip, value: object) -> None:
        draft = self._folder / f".{slip}.{uuid4().hex}"
        draft.write_text(json.dumps(value, default=str), "utf-8")
        with suppress(PermissionError):  # Windows will not replace a file that is being read.
            draft.replace(self._folder / f".{slip}")
        draft.unlink(missing_ok=True)

    def remove(self, slip: Slip) -> None:
        (self._folder / f".{slip}").unlink(missing_ok=True)

    def heed(self, label: str, done: int, total: int) -> None:
        """The run's side."""
        if time.monotonic() - self._heeded_at < _SECONDS_BETWEEN:
            return
        while (wish := self.wish()) == "pause":
            self.write("progress", {"label": label, "done": done, "total": total, "paused": True})
            self.while_paused()
            time.sleep(_SECONDS_BETWEEN)
        if wish == "stop":
            raise RunStopped("It was asked to stop.")
        self.write("progress", {"label": label, "done": done, "total": total, "paused": False})
        self._heeded_at = time.monotonic()

    def clear(self) -> None:
        self._wish.unlink(missing_ok=True)
        for slip in get_args(Slip):
            self.remove(slip)
