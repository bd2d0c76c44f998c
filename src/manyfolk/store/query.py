"""SQL over a run's tables."""

import polars as pl

from manyfolk.core.errors import InputError
from manyfolk.core.sql import closed_database, sql_problem
from manyfolk.store.run_folder import RunFolder
from manyfolk.store.tables import TABLES

_NESTED = {"list", "array", "struct", "map", "union", "blob"}


def query(folder: RunFolder, sql: str, flat: bool = False) -> pl.DataFrame:
    """With `flat`, values that CSV cannot hold come as text."""
    import duckdb

    files = {name: folder.table_file(name).resolve() for name in TABLES}
    with closed_database(files.values()) as database:
        try:
            statements = database.extract_statements(sql)
            if not statements or any(found.type != duckdb.StatementType.SELECT for found in statements):
                raise InputError("Give a SELECT statement. A run's tables cannot be changed.")
            for name, file in files.items():
                database.read_parquet(str(file)).create_view(name)
            result = database.sql(sql)
            as_text = {"interval", *(_NESTED if flat else ())}
            columns = [
                duckdb.SQLExpression(f"#{place}" + "::varchar" * (kind.id in as_text)).alias(name)
                for place, (name, kind) in enumerate(zip(result.columns, result.types, strict=True), start=1)
            ]
            return result.select(*columns).pl()
        except duckdb.Error as error:
            listed = f" The tables are {', '.join(TABLES)}." if isinstance(error, duckdb.CatalogException) else ""
            raise InputError(sql_problem(error) + listed) from None
