"""How another process follows a run, pauses it and stops it: by small files in its folder."""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from manyfolk.core.errors import RunStopped

Wish = Literal["pause", "stop"]
_SECONDS_BETWEEN = 0.25


class Control:
    def __init__(self, folder: Path) -> None:
        self._wish, self._progress = folder / ".wish", folder / ".progress"
        self._heeded_at = 0.0

    def ask(self, wish: Wish | None) -> None:
        if wish:
            self._wish.write_text(wish, "utf-8")
        else:
            self._wish.unlink(missing_ok=True)

    def wish(self) -> str | None:
        with suppress(OSError):
            return self._wish.read_text("utf-8")
        return None

    def progress(self) -> dict[str, Any] | None:
        """`label`, `done` and `total` of the present piece of work, and whether it is `paused`."""
        with suppress(OSError, ValueError):
            return json.loads(self._progress.read_bytes())
        return None

    def heed(self, label: str, done: int, total: int) -> None:
        """The run's side."""
        if time.monotonic() - self._heeded_at < _SECONDS_BETWEEN:
            return
        while (wish := self.wish()) == "pause":
            self._note(label=label, done=done, total=total, paused=True)
            time.sleep(_SECONDS_BETWEEN)
        if wish == "stop":
            raise RunStopped("It was asked to stop.")
        self._note(label=label, done=done, total=total, paused=False)
        self._heeded_at = time.monotonic()

    def clear(self) -> None:
        self._wish.unlink(missing_ok=True)
        self._progress.unlink(missing_ok=True)

    def _note(self, **progress: object) -> None:
        draft = self._progress.with_name(".progress.partial")
        draft.write_text(json.dumps(progress), "utf-8")
        with suppress(PermissionError):  # Windows will not replace a file that is being read.
            draft.replace(self._progress)
