"""What passes between `sql.py` and the process that runs its SQL: a request and its tables, then batches of rows."""

import json
from dataclasses import asdict, dataclass, field
from enum import IntEnum
from typing import IO

import pyarrow as pa


class MessageKind(IntEnum):
    """The first byte of a message, which says what the message holds."""

    REQUEST = 0
    ROWS = 1
    DONE = 2
    FAILED = 3


@dataclass(frozen=True)
class SqlRequest:
    """Some SQL for the child process to run, with its tables and its limits."""

    sql: str
    tables: list[str]
    """The names of the tables that follow the request."""
    seconds: float
    memory: int
    """The limit on memory, in bytes."""
    row_number: str | None = None
    """For an expression on each row of one table, the column that numbers them. None for a SELECT statement."""
    files: dict[str, str] = field(default_factory=dict)
    """The Parquet file of each further table."""
    as_text: list[str] = field(default_factory=list)
    """The DuckDB types whose values are wanted as text."""
    spill_folder: str = ""
    spill_bytes: int = 0

    def encoded(self) -> bytes:
        return json.dumps(asdict(self)).encode()


def send(pipe: IO[bytes], kind: MessageKind, content: bytes = b"") -> None:
    pipe.write(bytes([kind]) + len(content).to_bytes(8))
    pipe.write(content)
    pipe.flush()


def receive(pipe: IO[bytes]) -> tuple[MessageKind, bytes]:
    """Reads the next message from a pipe. Raises `EOFError` if the other process has ended."""
    head = _read(pipe, 9)
    return MessageKind(head[0]), _read(pipe, int.from_bytes(head[1:]))


def packed(rows: pa.Table | pa.RecordBatch) -> pa.Buffer:
    """Serialises rows as an Arrow stream."""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, rows.schema) as stream:
        stream.write(rows)
    return sink.getvalue()


def unpacked(content: bytes) -> pa.Table:
    return pa.ipc.open_stream(content).read_all()


def _read(pipe: IO[bytes], size: int) -> bytes:
    content = pipe.read(size)
    if len(content) < size:
        raise EOFError
    return content
