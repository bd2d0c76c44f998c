"""The checkpoints of one replicate: its rows, a few periods to a file, and the state from which it can resume."""

import json
import shutil
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import IO, Any, Protocol

import numpy as np
import polars as pl

FORMAT = 1
Write = Callable[[IO[bytes]], object]


def _write_rows(rows: pl.DataFrame, file: IO[bytes]) -> None:
    """Writes rows as Parquet through a buffer, since Polars would report a full disk as a fault in the data."""
    packed = BytesIO()
    rows.write_parquet(packed, compression="lz4")
    file.write(packed.getbuffer())


class PartStore(Protocol):
    """The place where a replicate's files are saved. No file counts until it is committed."""

    def put(self, name: str, write: Write) -> None: ...

    def commit(self, state: str | None) -> None:
        """Commits the files so far. `state` names the file to resume from, and None marks the replicate as done."""

    def state(self) -> bytes | None:
        """The contents of the state file that was last committed, if any."""


class PartWriter:
    """Collects a replicate's rows as it is simulated, and sends them to a store, which may be on another machine."""

    def __init__(self, store: PartStore, periods_per_file: int = 1) -> None:
        self._store = store
        self._periods_per_file = periods_per_file
        self._waiting: dict[str, list[pl.DataFrame]] = defaultdict(list)

    def add(self, table: str, frame: pl.DataFrame) -> None:
        if frame.height:
            self._waiting[table].append(frame)

    def drop_waiting(self) -> None:
        self._waiting.clear()

    def is_due(self, period: int) -> bool:
        """Whether a checkpoint is due at the end of this period."""
        return (period + 1) % self._periods_per_file == 0

    def flush(self, period: int) -> None:
        while self._waiting:
            table, frames = self._waiting.popitem()
            rows = pl.concat(frames, how="diagonal_relaxed")
            self._store.put(_name(table, period // self._periods_per_file), partial(_write_rows, rows))

    def checkpoint(self, period: int, state: Mapping[str, Any]) -> None:
        self.flush(period)
        name = f"{period:05}-state.npz"
        self._store.put(name, lambda file: np.savez(file, **state))
        self._store.commit(name)

    def finish(self, period: int) -> None:
        self.flush(period)
        self._store.commit(None)

    def saved(self) -> dict[str, Any] | None:
        """The state at the last checkpoint, or None if there is none."""
        state = self._store.state()
        return dict(np.load(BytesIO(state), allow_pickle=False)) if state else None


class Parts:
    """A replicate's checkpoints in a folder on disk.

    The list of committed files is replaced in one step, so a crash leaves the old checkpoint or the new, never a mix.
    """

    def __init__(self, folder: Path, periods_per_file: int = 1) -> None:
        self._folder = folder
        self._periods_per_file = periods_per_file
        self._manifest = folder / "parts.json"
        self.before_commit: Callable[[], None] = lambda: None
        self._checksums: dict[str, int] = {}
        self._state: str | None = None
        self.commits = 0

    @property
    def is_done(self) -> bool:
        return bool(self.commits) and self._state is None

    def recover(self) -> bool:
        """Goes back to the last commit. If any of its files is damaged, deletes them all and returns False."""
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            found = json.loads(self._manifest.read_bytes())
            self._checksums, self._state, self.commits = found["files"], found["state"], found["commits"]
            if found["format"] == FORMAT and all(self._checksum(n) == own for n, own in self._checksums.items()):
                self._drop_unlisted()
                return True
        had_begun = self._manifest.exists()
        self.forget()
        return not had_begun

    def forget(self) -> None:
        """Deletes every checkpoint, so that the replicate is simulated again from its start."""
        self._checksums = {}
        self._state = None
        self.commits = 0
        self._manifest.unlink(missing_ok=True)
        shutil.rmtree(self._folder, ignore_errors=True)

    def put(self, name: str, write: Write) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        with (self._folder / name).open("wb") as file:
            write(file)
        self._checksums[name] = self._checksum(name)

    def commit(self, state: str | None) -> None:
        self.before_commit()
        if self._state:
            del self._checksums[self._state]
        self._state = state
        self.commits += 1
        listed = {"format": FORMAT, "files": self._checksums, "state": state, "commits": self.commits}
        self._folder.mkdir(parents=True, exist_ok=True)
        draft = self._folder / "draft.json"
        draft.write_text(json.dumps(listed), "utf-8")
        draft.replace(self._manifest)
        self._drop_unlisted()

    def state(self) -> bytes | None:
        return (self._folder / self._state).read_bytes() if self._state else None

    def files(self, table: str) -> Iterator[Path]:
        return iter(sorted(self._folder.glob(f"*-{table}.parquet")))

    def read(self, table: str, period: int) -> pl.DataFrame | None:
        """A table's rows for a period, and for the other periods that share its file."""
        file = self._folder / _name(table, period // self._periods_per_file)
        return pl.read_parquet(file, glob=False) if file.exists() else None

    def frames(self, table: str, *conditions: pl.Expr) -> Iterator[pl.DataFrame]:
        for file in self.files(table):
            yield pl.scan_parquet(file, glob=False).filter(pl.lit(True), *conditions).collect()

    def _drop_unlisted(self) -> None:
        for name in {file.name for file in self._folder.iterdir()} - {self._manifest.name, *self._checksums}:
            (self._folder / name).unlink()

    def _checksum(self, name: str) -> int:
        checksum = 0
        with (self._folder / name).open("rb") as file:
            while block := file.read(2**20):
                checksum = zlib.crc32(block, checksum)
        return checksum


def _name(table: str, number: int) -> str:
    return f"{number:05}-{table}.parquet"
