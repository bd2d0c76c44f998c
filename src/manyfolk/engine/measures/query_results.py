"""Runs a `sql` measure's query, and checks that its rows have the shape of a measure."""

from collections.abc import Mapping
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl

from manyfolk.core.errors import InputError, Key, suggest
from manyfolk.engine.plan import Plan
from manyfolk.store.query import query_tables

_KEYS = ("arm", "replicate", "time", "person")


def result_of(tables: Mapping[str, Path | pl.DataFrame], sql: str, key: Key) -> pl.DataFrame:
    """A query's rows, with a column `time`, and NaN for any value that is not finite."""
    rows = query_tables(tables, sql, key=key)
    for column in rows.columns:
        if column not in (*_KEYS, "value"):
            mend = f"Rename it with `as`. {suggest('', [*_KEYS, 'value'])}"
            raise InputError(f"The query gives a column {column!r}. {mend}", key)
    for column in ("arm", "replicate", "value"):
        if column not in rows.columns:
            raise InputError(f"The query must give a column {column!r}.", key)
    for column, kind in rows.drop("arm").schema.items():
        if column == "value" and not (kind.is_numeric() or kind == pl.Boolean):
            raise InputError("The query's value must be a number. Cast it.", key)
        if column != "value" and not kind.is_integer():
            raise InputError(f"The query's {column} must be a whole number. Cast it.", key)
    rows = rows if "time" in rows.columns else rows.with_columns(time=0)
    rows = rows.cast({"value": pl.Float64, "arm": pl.String}).drop_nulls(rows.drop("value").columns)
    return rows.with_columns(value=pl.when(pl.col("value").is_finite()).then("value").otherwise(np.nan))


def check_rows(plan: Plan, rows: pl.DataFrame, key: Key) -> None:
    """Refuses one time's rows if they repeat or leave out an arm or a replicate, or name one that the run lacks."""
    keys = rows.drop("value")
    if keys.is_duplicated().any():
        raise InputError(f"The query gives several rows for one {', '.join(keys.columns)}. Group by these.", key)
    known = pl.col("arm").is_in(plan.study.arms) & pl.col("replicate").is_between(0, plan.study.replicates - 1)
    if "person" in rows.columns:
        known &= pl.col("person").is_between(0, plan.people.height - 1)
    if unknown := keys.filter(~known).head(1).to_dicts():
        raise InputError(f"The query gives a row for {unknown[0]}, which the run does not have.", key)
    wanted = product(plan.study.arms, [None] if "person" in rows.columns else range(plan.study.replicates))
    given = set(rows.select("arm", pl.lit(None) if "person" in rows.columns else "replicate").rows())
    for arm, replicate in wanted:
        if (arm, replicate) not in given:
            where = f"arm {arm!r}" if replicate is None else f"arm {arm!r}, replicate {replicate}"
            mend = "Left join it to a table that has every one, such as days, and give 0 or null"
            raise InputError(f"The query gives no row for {where}, at time {rows['time'][0]}. {mend}.", key)
