"""A run on disk: `run.json`, Parquet tables and the report."""

import errno
import json
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import Any

import polars as pl
from filelock import FileLock, Timeout

from manyfolk.core.errors import InputError, RunStopped, suggest
from manyfolk.core.scrubbing import without_folders
from manyfolk.store.control import Control
from manyfolk.store.sharing import when_free
from manyfolk.store.spending import NOTHING_SPENT, Spending
from manyfolk.store.tables import TABLE_NAME, Table, TableWriter

FORMAT = 1
_LOCK, _DRAFT = ".lock", ".run.partial"


class RunFolder:
    """The folder of one run, finished or not. `known` are the tables that this version of manyfolk writes."""

    def __init__(self, path: Path, known: Sequence[Table]) -> None:
        self.path = path
        self._known = known
        self.report = path / "report.html"
        self.checkpoints = path / ".checkpoints"
        self.control = Control(path)
        self._file = path / "run.json"
        self._spending = Spending(path / ".spent")
        self._about: dict[str, Any] = {}
        self._saved_at = 0.0
        self._saving = Lock()

    @classmethod
    def finished(cls, path: Path, known: Sequence[Table]) -> "RunFolder":
        """Opens the folder of a finished run, and refuses any other."""
        folder = cls(path, known)
        if not folder._file.is_file():
            nearby = [str(file.parent) for file in sorted(path.parent.glob("*/run.json"))]
            raise InputError(
                f"{path} is not a run folder: it has no run.json. {suggest(path, nearby) if nearby else ''}"
            )
        if folder.about["status"] != "done":
            raise InputError(f"The run in {path} has not finished. Run its study again, into that folder, to resume.")
        return folder

    @property
    def about(self) -> dict[str, Any]:
        """The contents of run.json."""
        if not self._about:
            try:
                about = json.loads(when_free(self._file.read_bytes))
                version, _ = int(about["format"]), about["status"]
            except (OSError, ValueError, KeyError, TypeError):
                raise InputError(f"{self._file} is damaged, or not manyfolk's. Use another folder.") from None
            if version > FORMAT:
                raise InputError(f"{self.path} was written by a newer manyfolk. Upgrade to open it.")
            self._about = about
        return self._about

    @property
    def is_being_written(self) -> bool:
        """Whether a process holds the run's lock. The status cannot tell, since a killed process leaves it behind."""
        try:
            if (self.path / _LOCK).exists():
                with FileLock(self.path / _LOCK, blocking=False):
                    return False
        except Timeout:
            return True
        return False

    @property
    def spent_so_far(self) -> dict[str, Any]:
        """The latest count of what the run has spent, which run.json may not have yet."""
        return self._spending.read() or self.about["spent"]

    @property
    def tables(self) -> dict[str, Table]:
        """The known tables by name, and then any others that the run lists, such as those of a user's world."""
        tables = {table.name: table for table in self._known}
        for name in self.about.get("tables", ()):
            if name not in tables and TABLE_NAME.fullmatch(str(name)):
                tables[name] = Table(name, {})
        return tables

    def table_file(self, name: str) -> Path:
        if name not in self.tables:
            raise InputError(f"A run has no table {name!r}. {suggest(name, self.tables)}")
        return self.path / f"{name}.parquet"

    def table(self, name: str, *conditions: pl.Expr) -> pl.DataFrame:
        return self._read(name, lambda rows: rows.filter(pl.lit(True), *conditions))

    def rows_in(self, name: str) -> int:
        return self._read(name, lambda rows: rows.select(pl.len())).item()

    def predates(self, name: str) -> bool:
        """Whether the table came with a later version than the one that wrote this run."""
        return name not in self.about.get("tables", self.tables)

    def _read(self, name: str, wanted: Callable[[pl.LazyFrame], pl.LazyFrame]) -> pl.DataFrame:
        """Reads what is `wanted` of a table. A table or a column that came with a later version is empty."""
        file, schema = self.table_file(name), dict(self.tables[name].columns)
        try:
            rows = pl.LazyFrame(schema=schema) if self.predates(name) else pl.scan_parquet(file, glob=False)
            stored = rows.collect_schema()
            later = [pl.lit(None, kind).alias(column) for column, kind in schema.items() if column not in stored]
            return wanted(rows.with_columns(later)).collect()
        except (OSError, pl.exceptions.ComputeError):
            raise InputError(f"{file} is missing or damaged. Run the study again, into a new folder.") from None

    def earlier_attempt(self, about: Mapping[str, Any]) -> dict[str, Any] | None:
        """The run.json of an earlier run of the same study in this folder, or None. Other contents are an error."""
        self._about = {}
        if self._file.exists():
            if about["fingerprint"] not in (self.about.get("fingerprint"), *self.about.get("amended_from", ())):
                raise InputError(
                    f"{self.path} holds a run of {_difference(self.about, about)}. Nothing was changed: undo that, or "
                    "choose another folder. Answers that the two share come from the cache."
                )
            return self.about
        if self.path.is_file() or any(file.name not in (_LOCK, _DRAFT) for file in self.path.glob("*")):
            raise InputError(f"{self.path} already exists, and is not a run. Choose a new or an empty folder.")
        return None

    @contextmanager
    def writing(
        self, about: dict[str, Any], earlier: dict[str, Any] | None, inputs: Iterable[Path] = ()
    ) -> Iterator[TableWriter]:
        """Locks the folder for a run, yields the writer of its tables, and records how the run ended.

        `inputs` are the study's paths, which are kept out of the recorded reason for a stop.
        """
        with self._locked():
            if self.earlier_attempt(about) != earlier:
                raise InputError(
                    f"Another run has just written to {self.path}. Run this again, or choose another folder."
                )
            tables = TableWriter(self.path, self._known)
            status = "stopped"
            why = None
            spent = self._spending.read() or (earlier or {}).get("spent", NOTHING_SPENT)
            self._about = {
                "format": FORMAT,
                "status": "running",
                "tables": list(tables.tables),
                **about,
                "spent": spent,
            }
            try:
                self.control.clear()
                self.update()
                yield tables
                self.update(status="done", stopped_by=None)
                status = "done"
            except OSError as error:
                why = _failure(self.path, error)
                raise RunStopped(why) from error
            except (InputError, RunStopped) as error:
                why = str(error)
                raise
            finally:
                self._tidy(tables, status, why, inputs)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        lock = FileLock(self.path / _LOCK, timeout=0.5)  # `is_being_written` may hold the lock for a moment.
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise InputError(f"Another run is writing to {self.path}. Wait for it, or choose another folder.") from None
        except OSError as error:
            raise InputError(f"{self.path} cannot be written: {error.strerror}. Choose another folder.") from None
        try:
            yield
        finally:
            lock.release()
            with suppress(OSError):
                (self.path / _LOCK).unlink(missing_ok=True)
                if not self._file.exists():
                    self.path.rmdir()

    def _tidy(self, tables: TableWriter, status: str, why: str | None, inputs: Iterable[Path]) -> None:
        """Removes temporary files and records why the run stopped, as far as a full disk allows."""
        with suppress(OSError):
            tables.discard()
            self.control.clear()
        self._spending.close()
        with suppress(OSError):
            if status == "done":
                self.drop_checkpoints()
            elif self._file.exists():
                if why:
                    why = without_folders(why, self.path, *inputs)
                self.update(status=status, stopped_by=why)
            self._spending.remove()

    def abandon(self) -> None:
        """Forgets a run that proved wrong before it spent anything, so the corrected study can use the folder."""
        when_free(self._file.unlink)
        self.drop_checkpoints()

    def drop_checkpoints(self) -> None:
        shutil.rmtree(self.checkpoints, ignore_errors=True)

    def update(self, **changes: Any) -> None:
        """Changes keys of run.json, and saves it."""
        with self._saving:  # A server's client notes its spending from a thread of its own.
            self._about |= changes
            draft = self.path / _DRAFT
            draft.write_text(json.dumps(self._about, indent=2, ensure_ascii=False), "utf-8")
            when_free(lambda: draft.replace(self._file))
            self._saved_at = time.monotonic()

    def note_spent(self, spent: dict[str, float]) -> None:
        """Saves the spending so far, so that caps hold across a resume. run.json gets it once a second at most."""
        self._about["spent"] = spent
        self._spending.write(spent)
        if time.monotonic() - self._saved_at > 1:
            self.update()


def _difference(before: Mapping[str, Any], now: Mapping[str, Any]) -> str:
    """Words that say how an earlier run's study or inputs differ from this run's."""
    for path, digest in now["inputs"].items():
        if before.get("inputs", {}).get(path, digest) != digest:
            return f"this study from before {path} changed"
    keys = [key for key, own in now["study"].items() if key != "budget" and before.get("study", {}).get(key, {}) != own]
    return f"a different study (see `{'`, `'.join(keys)}`)" if keys else "a different study"


def _failure(path: Path, error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT) or "No space left" in str(error):
        return f"The disk that holds {path} is full. Free some space."
    return f"A file could not be read or written for {path}: {error}."
