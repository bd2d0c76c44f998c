"""A history on its way: its rows a few periods at a time, and the state from which it can go on."""

import json
import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import polars as pl

FORMAT = 1


class Parts:
    def __init__(self, folder: Path, together: int = 1) -> None:
        """So many periods share a file and a checkpoint."""
        self._folder, self._together = folder, together
        self._checkpoint, self._done = folder / "checkpoint.npz", folder / "done.json"
        self._waiting: dict[str, list[pl.DataFrame]] = defaultdict(list)

    @property
    def is_done(self) -> bool:
        return self._done.exists() and self._done.read_text("utf-8") == json.dumps({"format": FORMAT})

    def add(self, table: str, frame: pl.DataFrame) -> None:
        if frame.height:
            self._waiting[table].append(frame)

    def forget(self) -> None:
        """The history will be lived again."""
        self._done.unlink(missing_ok=True)
        shutil.rmtree(self._folder, ignore_errors=True)

    def drop_waiting(self) -> None:
        self._waiting.clear()

    def is_due(self, period: int) -> bool:
        return (period + 1) % self._together == 0

    def checkpoint(self, period: int, state: Mapping[str, Any]) -> None:
        """The rows go first, so a run killed in between only writes the same ones again."""
        self._flush(period)
        draft = self._folder / "draft.npz"
        np.savez(draft, format=FORMAT, **state)
        draft.replace(self._checkpoint)

    def finish(self, period: int) -> None:
        self._flush(period)
        self._done.write_text(json.dumps({"format": FORMAT}), "utf-8")
        self._checkpoint.unlink(missing_ok=True)

    def saved(self) -> dict[str, Any] | None:
        """With no checkpoint that this version can read, the history starts over."""
        try:
            with np.load(self._checkpoint) as file:
                return dict(file) if file["format"] == FORMAT else None
        except (OSError, BadZipFile, EOFError):
            return None

    def files(self, table: str) -> Iterator[Path]:
        return iter(sorted(self._folder.glob(f"*-{table}.parquet")))

    def read(self, table: str, period: int) -> pl.DataFrame | None:
        """The period's rows, and those that share its file."""
        file = self._file(table, period)
        return pl.read_parquet(file, glob=False) if file.exists() else None

    def frames(self, table: str, *conditions: pl.Expr) -> Iterator[pl.DataFrame]:
        for file in self.files(table):
            yield pl.scan_parquet(file, glob=False).filter(pl.lit(True), *conditions).collect()

    def _file(self, table: str, period: int) -> Path:
        return self._folder / f"{period // self._together:05}-{table}.parquet"

    def _flush(self, period: int) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        for table, frames in self._waiting.items():
            pl.concat(frames, how="diagonal_relaxed").write_parquet(self._file(table, period), compression="lz4")
        self._waiting.clear()
