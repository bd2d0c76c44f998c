"""SQL over a run's tables."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from manyfolk.core.errors import InputError, Key
from manyfolk.core.sql import SqlError, run_statement
from manyfolk.store.run_folder import RunFolder
from manyfolk.store.tables import Table

_NESTED = {"list", "array", "struct", "map", "union", "blob"}


def query(folder: RunFolder, sql: str, flat: bool = False) -> pl.DataFrame:
    """Runs a query on a finished run. With `flat`, values that CSV cannot hold come as text."""
    files = {name: folder.table_file(name) for name in folder.tables if folder.table_file(name).exists()}
    later = {name: folder.table(name) for name in folder.tables if folder.predates(name)}
    return query_tables(files | later, sql, flat, declared=folder.tables)


def query_tables(
    tables: Mapping[str, Path | pl.DataFrame],
    sql: str,
    flat: bool = False,
    key: Key = (),
    declared: Mapping[str, Table] = {},
) -> pl.DataFrame:
    """Runs a query on files and frames. A column that is `declared`, but came with a later version, is empty."""
    files = {name: table for name, table in tables.items() if isinstance(table, Path)}
    frames = {name: table for name, table in tables.items() if isinstance(table, pl.DataFrame)}
    for name, table in tables.items():
        held = _columns(table, key)
        columns = declared[name].columns if name in declared else {}
        if later := {own: kind for own, kind in columns.items() if own not in held}:
            empty = pl.DataFrame(schema=later)
            frames[name] = empty if name in files else pl.concat([frames[name], empty], how="diagonal")
    try:
        return run_statement(sql, frames, files, as_text={"interval", *(_NESTED if flat else ())})
    except SqlError as error:
        listed = f" The tables are {', '.join(tables)}." if str(error).startswith("Catalog Error") else ""
        raise InputError(f"{error}{listed}", key) from None


def _columns(table: Path | pl.DataFrame, key: Key) -> list[str]:
    if isinstance(table, pl.DataFrame):
        return table.columns
    try:
        return pl.scan_parquet(table, glob=False).collect_schema().names()
    except (pl.exceptions.PolarsError, OSError) as error:
        raise InputError(f"{table} is damaged ({error}). Run the study again.", key) from None
