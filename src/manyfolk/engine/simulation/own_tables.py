"""The tables that a user's own worlds add to a run."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import polars as pl

from manyfolk.core.errors import InputError, suggest
from manyfolk.engine.tables import IN_A_REPLICATE
from manyfolk.store.tables import TABLE_NAME, Table


class OwnTables:
    """Checks the `tables` that a user's worlds declare, and then the rows that they record."""

    def __init__(self, worlds: Sequence[object], others: Iterable[Table]) -> None:
        """`others` are the tables of the engine and of the features."""
        self._others = {table.name for table in others}
        self.tables: dict[str, Table] = {}
        for world in worlds:
            declared = getattr(world, "tables", ())
            # A world may use this name for something else, such as the number of tables in a café.
            for table in declared if isinstance(declared, list | tuple) else [declared]:
                if isinstance(table, Table):
                    self._add(table, type(world).__name__)

    def checked(self, name: str, rows: pl.DataFrame | Mapping[str, Any]) -> pl.DataFrame:
        """The rows that a world records, in their table's types."""
        if name not in self.tables:
            mend = (
                suggest(name, self.tables) if self.tables else "List a manyfolk.Table for it in the world's `tables`."
            )
            raise InputError(f"A world recorded rows of {name!r}, which is not one of its tables. {mend}")
        table = self.tables[name]
        columns = [column for column in table.columns if column not in IN_A_REPLICATE]
        try:
            frame = pl.DataFrame(rows)
            for column in frame.columns:
                if column not in columns:
                    message = f"A world cannot record {column!r} in the table {name!r}."
                    raise InputError(f"{message} {suggest(column, columns)}")
            return table.conformed(frame) if frame.height else table.empty()
        except (pl.exceptions.PolarsError, TypeError) as error:
            reason = str(error).splitlines()[0]
            raise InputError(f"A world's rows do not fit the table {name!r}: {reason}") from None

    def _add(self, table: Table, world: str) -> None:
        where = f"The table {table.name!r} of {world}"
        if not (isinstance(table.name, str) and TABLE_NAME.fullmatch(table.name)):
            raise InputError(f"{where} needs a name of small letters, digits and _, which begins with a letter.")
        try:
            columns = dict(pl.DataFrame(schema=dict(table.columns)).schema)
        except (TypeError, ValueError):
            columns = {}
        if not columns:
            raise InputError(f'{where} needs columns with their types, such as {{"day": int, "share": float}}.')
        if IN_A_REPLICATE.keys() & {column.casefold() for column in columns}:
            raise InputError(f"{where} gets the columns `arm` and `replicate` from manyfolk. Leave them out.")
        own = Table(table.name, IN_A_REPLICATE | columns, per_replicate=True)
        # Two worlds of one class share their table.
        if table.name in self._others or self.tables.setdefault(table.name, own) != own:
            raise InputError(f"{where} has the name of another table. Rename it.")


NO_TABLES = OwnTables((), ())
