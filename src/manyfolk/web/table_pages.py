"""A table of a run, one page at a time."""

import polars as pl
from polars import selectors
from pydantic import BaseModel, Field

from manyfolk.store.export import flat
from manyfolk.store.run_folder import RunFolder

PAGE_ROWS = 50


class TablePage(BaseModel):
    """Some rows of a table, with every cell as text."""

    columns: list[str]
    rows: list[list[str | None]]
    matches: int = Field(description="How many rows of the whole table have the words that were looked for.")
    page_rows: int = PAGE_ROWS


def table_page(folder: RunFolder, table: str, first_row: int, words: str) -> TablePage:
    """The rows from `first_row` on, among those that have each of the words in some column of text."""
    folder.rows_in(table)  # This explains a table that is missing or damaged.
    rows = pl.scan_parquet(folder.table_file(table), glob=False)
    texts = selectors.string(include_categorical=True) | selectors.enum()
    for word in words.lower().split():
        has_word = texts.cast(pl.String).str.to_lowercase().str.contains(word, literal=True)
        rows = rows.filter(pl.any_horizontal(pl.lit(False), has_word))
    page = flat(rows.slice(first_row, PAGE_ROWS).collect())
    page = page.with_columns(
        selectors.float().cast(pl.Float64).round(4), selectors.datetime().dt.to_string("%Y-%m-%d %H:%M:%S")
    )
    cells = [list(row) for row in page.cast(pl.String).rows()]
    return TablePage(columns=page.columns, rows=cells, matches=rows.select(pl.len()).collect().item())
