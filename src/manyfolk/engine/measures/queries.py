"""The study's `sql` measures: queries on the run's own tables."""

from collections.abc import Mapping
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl

from manyfolk.core.errors import InputError, Key, suggest
from manyfolk.engine.living.methods import Methods
from manyfolk.engine.measures.averages import Average, Averages, Rows
from manyfolk.engine.plan import Plan
from manyfolk.minds.emotions import EMOTIONS
from manyfolk.store.query import query_tables
from manyfolk.store.tables import RESULTS, SCHEMAS, TableWriter
from manyfolk.validity.methods import LEADING
from manyfolk.worlds.town.settings import OVER_TRIPS

_UNFINISHED = (*RESULTS, "usage", "prompts", "replies", "audits")
"""These still take rows after the queries."""
_READABLE = [name for name in SCHEMAS if name not in (*_UNFINISHED, "minds", "jams")]
_KEYS = ("arm", "replicate", "time", "person")


def check_queries(plan: Plan) -> None:
    """On empty tables, so that a mistake shows before the run. What a user's own world will measure is unknown."""
    study, calendar = plan.study, plan.stage and plan.stage.calendar
    empty = {name: pl.DataFrame(schema=SCHEMAS[name]) for name in (*_READABLE, "series")}
    if calendar:
        measured = [*study.topics, *(name for name, measure in study.measures.items() if measure.column)]
        measured += [*(study.worlds.measures if study.worlds else ()), *(() if calendar.monthly else EMOTIONS)]
        columns = {name: pl.Float32() for name in measured if name not in OVER_TRIPS}
        empty[calendar.table] = pl.DataFrame(schema=SCHEMAS[calendar.table] | columns)
    for name, measure in study.measures.items():
        if measure.sql and not plan.own_worlds:
            _result({"people": plan.population.table.clear(), **empty}, measure.sql, ("measures", name, "sql"))


def query_estimates(plan: Plan, tables: TableWriter, asked: str, lived: Methods | None) -> Rows:
    """Every other table must be whole by now. `asked` is the method of a query that reads no world's table."""
    study = plan.study
    for name, sql in [(name, measure.sql) for name, measure in study.measures.items() if measure.sql]:
        method = (lived and lived.of_query(sql)) or asked
        key, averages = ("measures", name, "sql"), Averages(plan, method)
        readable: dict[str, Path | pl.DataFrame] = {table: tables.seal(table) for table in ("people", *_READABLE)}
        readable["series"] = _leading_rows(tables.so_far("series"))
        if lived and study.worlds and study.worlds.town and study.worlds.town.compare:
            # Only the first arm has histories by other methods.
            days = pl.scan_parquet(tables.seal("days"), glob=False)
            readable["days"] = days.filter(method=lived.of_table("days")).collect()
        rows = _result(readable, sql, key)
        for (time,), then in rows.sort("time").group_by("time", maintain_order=True):
            _check_rows(plan, then, key)
            by_arm = {arm: _average(plan, averages, then.filter(arm=arm)) for arm in study.arms}
            yield from averages.rows([(name, "mean", int(time))], by_arm)


def _leading_rows(series: pl.DataFrame) -> pl.DataFrame:
    """Each measure's rows by its leading method."""
    rank = pl.col("method").replace_strict(LEADING, range(len(LEADING)), default=None, return_dtype=pl.Int8)
    return series.filter(rank == rank.min().over("measure"))


def _result(tables: Mapping[str, Path | pl.DataFrame], sql: str, key: Key) -> pl.DataFrame:
    rows = query_tables(tables, sql, key=key)
    for column in [column for column in rows.columns if column not in (*_KEYS, "value")]:
        raise InputError(
            f"The query gives a column {column!r}. Rename it with `as`. {suggest('', [*_KEYS, 'value'])}", key
        )
    for column in [column for column in ("arm", "replicate", "value") if column not in rows.columns]:
        raise InputError(f"The query must give a column {column!r}.", key)
    for column, kind in rows.drop("arm").schema.items():
        whole = column != "value"
        if not (kind.is_integer() if whole else kind.is_numeric() or kind == pl.Boolean):
            raise InputError(f"The query's {column} must be a {'whole ' * whole}number. Cast it.", key)
    rows = rows if "time" in rows.columns else rows.with_columns(time=0)
    rows = rows.cast({"value": pl.Float64, "arm": pl.String}).drop_nulls(rows.drop("value").columns)
    return rows.with_columns(value=pl.when(pl.col("value").is_finite()).then("value").otherwise(np.nan))


def _check_rows(plan: Plan, rows: pl.DataFrame, key: Key) -> None:
    keys = rows.drop("value")
    if keys.is_duplicated().any():
        raise InputError(f"The query gives several rows for one {', '.join(keys.columns)}. Group by these.", key)
    known = pl.col("arm").is_in(plan.study.arms) & pl.col("replicate").is_between(0, plan.study.replicates - 1)
    if "person" in rows.columns:
        known &= pl.col("person").is_between(0, plan.people.height - 1)
    for row in keys.filter(~known).head(1).to_dicts():
        raise InputError(f"The query gives a row for {row}, which the run does not have.", key)
    wanted = product(plan.study.arms, [None] if "person" in rows.columns else range(plan.study.replicates))
    given = set(rows.select("arm", pl.lit(None) if "person" in rows.columns else "replicate").rows())
    for arm, replicate in [pair for pair in wanted if pair not in given]:
        where = f"arm {arm!r}" + f", replicate {replicate}" * (replicate is not None)
        mend = "Left join it to a table that has every one, such as days, and give 0 or null"
        raise InputError(f"The query gives no row for {where}, at time {rows['time'][0]}. {mend}.", key)


def _average(plan: Plan, averages: Averages, rows: pl.DataFrame) -> Average:
    """A person with no row is left out."""

    def spread(some: pl.DataFrame, by: str, size: int) -> np.ndarray:
        values = np.full((size, 1), np.nan)
        values[some[by].to_numpy(), 0] = some["value"]
        return values

    if "person" not in rows.columns:
        return averages.over_replicates(spread(rows, "replicate", plan.study.replicates))
    copies = range(plan.study.replicates)
    return averages.over_people(spread(rows.filter(replicate=copy), "person", plan.people.height) for copy in copies)
