"""The process that runs users' SQL, which can see the tables that it is given and nothing else on the machine."""

import glob
import json
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import IO

import duckdb
import pyarrow as pa

from manyfolk.core.child import ending_after
from manyfolk.core.sql_messages import MessageKind, SqlRequest, packed, receive, send, unpacked

_BATCH_ROWS = 100_000
_LONGEST_MESSAGE = 2_000
# Each thread needs memory of its own, and many at once could go far past the limit between two checks.
_MOST_THREADS = 8


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    """Answers requests until the parent closes the pipe."""
    with suppress(EOFError):
        while True:
            _answer(requests, replies)


def _answer(requests: IO[bytes], replies: IO[bytes]) -> None:
    request = SqlRequest(**json.loads(receive(requests)[1]))
    with ending_after(request.seconds):
        tables = {name: unpacked(receive(requests)[1]) for name in request.tables}
        try:
            with _database_for(request) as database:
                run = _expression if request.row_number else _statement
                batches = run(database, request, tables).to_arrow_reader(_BATCH_ROWS)
                send(replies, MessageKind.ROWS, packed(pa.Table.from_batches([], batches.schema)))
                for batch in batches:
                    send(replies, MessageKind.ROWS, packed(batch))
        # An error that comes after the first batch is raised by Arrow.
        except (duckdb.Error, pa.ArrowException, OSError) as error:
            send(replies, MessageKind.FAILED, str(error)[:_LONGEST_MESSAGE].encode(errors="replace"))
        else:
            send(replies, MessageKind.DONE)


def _database_for(request: SqlRequest) -> duckdb.DuckDBPyConnection:
    if request.row_number:
        return _shared_database().cursor()
    files = list(request.files.values())
    # Below the limit at which this process is killed, so that a large join or sort goes to disk first.
    return _closed_database(
        allowed_paths=[*files, *map(glob.escape, files)],
        memory_limit=f"{request.memory * 2 // 3}B",
        temp_directory=request.spill_folder,
        max_temp_directory_size=f"{request.spill_bytes}B",
    )


@cache
def _shared_database() -> duckdb.DuckDBPyConnection:
    """The database that all expressions share, since opening one takes longer than most expressions do."""
    return _closed_database(temp_directory="")


def _closed_database(**settings: object) -> duckdb.DuckDBPyConnection:
    """A new database with its settings locked, and with no access to other files or the network."""
    database = duckdb.connect(config={"autoinstall_known_extensions": False, "python_enable_replacements": False})
    threads = database.execute("select current_setting('threads')").fetchall()[0][0]
    # Simulated time has no zone, and a result must not depend on the machine's.
    settings |= {"TimeZone": "UTC", "threads": min(threads, _MOST_THREADS), "enable_progress_bar": False}
    for name, value in settings.items():
        database.execute(f"set {name} = ?", [value])
    database.execute("set enable_external_access = false; set lock_configuration = true")
    return database


def _expression(
    database: duckdb.DuckDBPyConnection, request: SqlRequest, tables: Mapping[str, pa.Table]
) -> duckdb.DuckDBPyRelation:
    (table,) = tables.values()
    row_number = duckdb.ColumnExpression(str(request.row_number))
    values = database.from_arrow(table).select(duckdb.SQLExpression(request.sql).alias("value"), row_number)
    return _distinctly_named(values)


def _statement(
    database: duckdb.DuckDBPyConnection, request: SqlRequest, tables: Mapping[str, pa.Table]
) -> duckdb.DuckDBPyRelation:
    statements = database.extract_statements(request.sql)
    if not statements or any(found.type != duckdb.StatementType.SELECT for found in statements):
        raise duckdb.Error("Give a SELECT statement. A run's tables cannot be changed.")
    for name, table in tables.items():
        if name not in request.files:
            database.from_arrow(table).create_view(name)
    for name, file in request.files.items():
        rows = database.read_parquet(glob.escape(file))
        if name in tables:
            # The table of the same name has no rows, and adds its columns to the file's.
            rows = rows.join(database.from_arrow(tables[name]), "1 = 0", how="left")
        rows.create_view(name)
    result = database.sql(request.sql)
    columns = []
    for place, (name, kind) in enumerate(zip(result.columns, result.types, strict=True), start=1):
        column = f"#{place}::varchar" if kind.id in request.as_text else f"#{place}"
        columns.append(duckdb.SQLExpression(column).alias(name))
    return _distinctly_named(result.select(*columns))


def _distinctly_named(rows: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
    """The rows with any repeated column names numbered, since Polars would refuse them."""
    return rows.select("*")


if __name__ == "__main__":
    # SQL can have DuckDB print its log, which must not pass for a reply.
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as pipe:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        serve(sys.stdin.buffer, pipe)
