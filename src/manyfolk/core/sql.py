"""Runs users' SQL within limits of time and memory.

It runs in a child process, since DuckDB's own memory limit and interrupt miss the work that is done inside one value,
such as a giant list or a pattern that backtracks.
"""

import atexit
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
import pyarrow as pa

from manyfolk.core.child import Child, OutOfMemory, OutOfTime
from manyfolk.core.machine import machine_bytes
from manyfolk.core.sql_messages import MessageKind, SqlRequest, packed, receive, send, unpacked

EXPRESSION_SECONDS, STATEMENT_SECONDS = 10.0, 15.0
MEMORY = 1_500_000_000
# Both limits grow with the tables that the SQL names.
_ROWS_A_SECOND, _MEMORY_FOR_A_BYTE = 1_000_000, 4
_COPIES_OF_A_RESULT = 3
"""The memory that a result takes, in multiples of its Arrow size: Polars copies it, and needs more room for text."""
_IDLE_MEMORY = 300_000_000
_ROW = "(row)"
_SIMPLER = "Look for a recursion with no end, a join with no condition, or a huge range, list or text."

_idle: defaultdict[int, list[Child]] = defaultdict(list)
"""Idle child processes, by their parent's process id, since a fork must not share its parent's children."""


class SqlError(Exception):
    """Some SQL gave no result. The message says why."""


class NotOneForEachRow(SqlError):
    """An expression does not give one value for each row, because it aggregates or multiplies the rows."""


def run_expression(table: pl.DataFrame, expression: str) -> pl.Series:
    """An expression's value for each row."""
    rows = table.with_row_index(_ROW)[[_ROW, *_columns_named(table, expression)]].to_arrow()
    limits = _limits(EXPRESSION_SECONDS, table.height, rows.nbytes)
    try:
        result = _run(SqlRequest(expression, ["rows"], *limits, row_number=_ROW), [rows])
    except SqlError as error:
        if _ROW in str(error) and not str(error).startswith("Binder Error: Referenced column"):
            raise NotOneForEachRow from None
        raise
    if result.shape != (table.height, 2):
        raise NotOneForEachRow
    # A window function returns its rows in another order.
    return (result if result[_ROW].is_sorted() else result.sort(_ROW)).to_series()


def run_statement(
    sql: str, frames: Mapping[str, pl.DataFrame], files: Mapping[str, Path], as_text: Iterable[str]
) -> pl.DataFrame:
    """A SELECT statement's rows. A frame with a file's name must be empty, and adds its columns to the file's."""
    words = set(re.findall(r"\w+", sql.casefold()))
    sizes = [(frame.height, int(frame.estimated_size())) for name, frame in frames.items() if name in words]
    sizes += [_size(file) for name, file in files.items() if name in words]
    rows = sum(rows for rows, _ in sizes)
    size = sum(size for _, size in sizes)
    tables = [frame.to_arrow() for frame in frames.values()]
    seconds, memory = _limits(STATEMENT_SECONDS, rows, size)
    unnamed = sum(table.nbytes for name, table in zip(frames, tables, strict=True) if name not in words)
    paths = {name: str(file.resolve()) for name, file in files.items()}
    request = SqlRequest(sql, list(frames), seconds, memory + unnamed, files=paths, as_text=list(as_text))
    with TemporaryDirectory(prefix="manyfolk-sql-") as folder:
        return _run(replace(request, spill_folder=folder, spill_bytes=_MEMORY_FOR_A_BYTE * size), tables)


def _columns_named(table: pl.DataFrame, expression: str) -> list[str]:
    """The columns that an expression may read. `columns(...)` picks them by a pattern."""
    text = expression.casefold().replace('""', '"')
    return [name for name in table.columns if name.casefold() in text or "columns" in text]


def _size(file: Path) -> tuple[int, int]:
    """A Parquet file's rows, and roughly the bytes that they take in memory."""
    import pyarrow.parquet

    about = pyarrow.parquet.read_metadata(file)
    stored = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
    return about.num_rows, 8 * about.num_rows * about.num_columns + stored


def _limits(seconds: float, rows: int, size: int) -> tuple[float, int]:
    """The seconds and the bytes of memory that SQL may use on tables of this many rows and bytes."""
    return seconds + rows / _ROWS_A_SECOND, int(min(MEMORY + _MEMORY_FOR_A_BYTE * size, 0.8 * machine_bytes()))


def _run(request: SqlRequest, tables: list[pa.Table]) -> pl.DataFrame:
    too_large = f"This SQL needs over {request.memory / 1e9:.1f} GB of memory, which is the limit. {_SIMPLER}"
    child = _child()
    reusable = False
    try:
        with child.limited(request.seconds, request.memory):
            batches, problem = _exchange(child, request, tables)
        reusable = child.memory() < _IDLE_MEMORY
    except OutOfTime:
        raise SqlError(f"This SQL takes over {request.seconds:.0f} seconds, which is the limit. {_SIMPLER}") from None
    except OutOfMemory:
        raise SqlError(too_large) from None
    except (EOFError, BrokenPipeError):
        raise SqlError(f"DuckDB stopped on this SQL ({child.failure()}). Write it more simply.") from None
    finally:
        if reusable:
            _idle[os.getpid()].append(child)
        else:
            child.close()
    if problem is None:
        return pl.DataFrame(pa.concat_tables(batches))
    if problem.startswith("Out of Memory Error"):
        raise SqlError(too_large)
    # DuckDB ends its message with a copy of the statement.
    raise SqlError(" ".join(problem.split("\n\nLINE")[0].split()))


def _exchange(child: Child, request: SqlRequest, tables: list[pa.Table]) -> tuple[list[pa.Table], str | None]:
    """Sends a request to the child. Returns the result's batches, and DuckDB's message if it failed."""
    send(child.input, MessageKind.REQUEST, request.encoded())
    for table in tables:
        send(child.input, MessageKind.ROWS, packed(table))
    batches: list[pa.Table] = []
    while True:
        kind, content = receive(child.output)
        if kind != MessageKind.ROWS:
            return batches, content.decode() if kind == MessageKind.FAILED else None
        child.output_bytes += _COPIES_OF_A_RESULT * len(content)
        if child.output_bytes > request.memory:
            raise OutOfMemory
        batches.append(unpacked(content))


def _child() -> Child:
    """An idle child process that is still alive, or else a new one."""
    while True:
        try:
            child = _idle[os.getpid()].pop()
        except IndexError:
            return Child("manyfolk.core.sql_process")
        if child.alive:
            return child
        child.close()


@atexit.register
def _close_idle() -> None:
    for child in _idle.pop(os.getpid(), ()):
        child.close()
