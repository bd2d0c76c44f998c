"""What a table of a run is, and a writer that keeps only the small ones in memory."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow.parquet as pq

from manyfolk.core.arrays import slices

Row = dict[str, Any]
Rows = Iterator[tuple[str, pl.DataFrame]]
"""Batches of rows, each with the name of its table."""
MOMENT = pl.Datetime("us")
TABLE_NAME = re.compile(r"[a-z][a-z0-9_]{0,62}")
"""A table's name is also its file's, and a word of SQL."""
_ROW_GROUP = 1 << 20


@dataclass(frozen=True)
class Table:
    """One table of a run: its name, and the Polars type of each of its columns."""

    name: str
    columns: Mapping[str, Any]
    _: KW_ONLY
    per_replicate: bool = False
    """Whether worlds fill the table with `life.add_rows`. The engine then fills in `arm` and `replicate`."""
    simulated: bool = False
    """Whether the table comes from the worlds, although they do not fill it in each replicate."""
    in_memory: bool = False
    """Whether the table is small, and stays readable during the run because later results build on it."""
    queryable: bool = True
    """Whether a study's `sql` measures may read the table."""
    long: bool = False
    """Whether the table may have millions of rows, and so is worth the encodings that are quickest to write."""
    bulky: bool = False
    """Whether the table is exported only when the user names it."""
    internal: bool = False
    """Whether the table serves only manyfolk's own pages and traces, and so may change in any release."""

    def empty(self) -> pl.DataFrame:
        return pl.DataFrame(schema=dict(self.columns))

    def conformed(self, frame: pl.DataFrame, measures: Sequence[str] = ()) -> pl.DataFrame:
        """The rows with just this table's columns and `measures`, in their types. Absent columns are null."""
        schema = {**self.columns, **dict.fromkeys(measures, pl.Float32())}
        if not schema:
            return frame
        absent = {column: None for column in schema if column not in frame.columns}
        return frame.with_columns(**absent).select(list(schema)).cast(pl.Schema(schema)).fill_nan(None)


def typed(text: str = "", whole: str = "", real: str = "", flag: str = "") -> dict[str, pl.DataType]:
    """Columns for a `Table`. Each argument lists the names of one type, with spaces between them."""
    kinds = ((text, pl.String()), (whole, pl.Int64()), (real, pl.Float64()), (flag, pl.Boolean()))
    return {name: kind for names, kind in kinds for name in names.split()}


def _quick_encodings(schema: pl.Schema) -> dict[str, Any]:
    """Parquet options for a long table. Trying a dictionary on its numbers would double the time to write them."""
    counted = [name for name, kind in schema.items() if kind in (pl.Int64, MOMENT)]
    return {
        "use_dictionary": [name for name, kind in schema.items() if kind == pl.String],
        "column_encoding": dict.fromkeys(counted, "DELTA_BINARY_PACKED"),
    }


class TableWriter:
    """Writes a run's tables. They grow under temporary names, and take their own only when all are whole."""

    def __init__(self, folder: Path, tables: Iterable[Table]) -> None:
        self._folder = folder
        self.tables = {table.name: table for table in tables}
        self._writers: dict[str, pq.ParquetWriter] = {}
        self._results = self._no_results()

    def add(self, name: str, frame: pl.DataFrame, measures: Sequence[str] = ()) -> None:
        """Appends rows to a table. `measures` are further columns of numbers, which differ from study to study."""
        for rows in slices(frame.height, _ROW_GROUP):
            part = self.tables[name].conformed(frame[rows], measures)
            if name in self._results:
                self._results[name].append(part)
            else:
                self._write(name, part)

    def add_rows(self, name: str, rows: Sequence[Mapping[str, Any]]) -> None:
        self.add(name, pl.DataFrame(rows, dict(self.tables[name].columns)))

    def so_far(self, result: str) -> pl.DataFrame:
        """The rows of a table that is kept `in_memory`."""
        self._results[result] = [pl.concat(self._results[result], rechunk=True)]
        return self._results[result][0]

    def seal(self, name: str) -> Path:
        """Closes a table to further rows, and returns a file that can be read before the run ends."""
        if name not in self._writers:
            self._write(name, self.tables[name].empty())
        self._writers[name].close()
        return self._growing(name)

    def finish(self) -> None:
        """Closes every table, and gives each file its final name."""
        for name in self._results:
            self._write(name, self.so_far(name))
        for name in self.tables:
            self.seal(name).replace(self._folder / f"{name}.parquet")

    def discard(self) -> None:
        for name, writer in self._writers.items():
            with suppress(OSError):
                writer.close()
            self._growing(name).unlink(missing_ok=True)
        self._writers.clear()
        self._results = self._no_results()

    def _no_results(self) -> dict[str, list[pl.DataFrame]]:
        return {name: [table.empty()] for name, table in self.tables.items() if table.in_memory}

    def _write(self, name: str, frame: pl.DataFrame) -> None:
        table = frame.to_arrow(compat_level=pl.CompatLevel.oldest())
        if name not in self._writers:
            encodings = _quick_encodings(frame.schema) if self.tables[name].long else {}
            self._writers[name] = pq.ParquetWriter(self._growing(name), table.schema, compression="zstd", **encodings)
        self._writers[name].write_table(table)

    def _growing(self, name: str) -> Path:
        return self._folder / f".{name}.partial"
