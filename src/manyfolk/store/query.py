"""SQL over a run's tables."""

import polars as pl

from manyfolk.core.errors import InputError
from manyfolk.core.sql import closed_database, sql_problem
from manyfolk.store.run_folder import RunFolder
from manyfolk.store.tables import TABLES


def query(folder: RunFolder, sql: str) -> pl.DataFrame:
    import duckdb

    files = {name: folder.table_file(name).resolve() for name in TABLES}
    with closed_database(files.values()) as database:
        try:
            statements = database.extract_statements(sql)
            if not statements or any(found.type != duckdb.StatementType.SELECT for found in statements):
                raise InputError("Give a SELECT statement. A run's tables cannot be changed.")
            for name, file in files.items():
                database.read_parquet(str(file)).create_view(name)
            return database.sql(sql).pl()
        except duckdb.Error as error:
            listed = f" The tables are {', '.join(TABLES)}." if isinstance(error, duckdb.CatalogException) else ""
            raise InputError(sql_problem(error) + listed) from None
