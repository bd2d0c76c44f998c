"""The study's `sql` measures: queries on the run's own tables."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats
from manyfolk.core.progress import Progress
from manyfolk.engine.context import RunContext, UncertainTables
from manyfolk.engine.measures.averages import Average, Averages
from manyfolk.engine.measures.query_results import check_rows, result_of
from manyfolk.engine.plan import Plan
from manyfolk.engine.tables import PERIODS, SERIES
from manyfolk.minds.emotions import EMOTIONS
from manyfolk.predictors.methods import LEADING, method_of, weakest_method
from manyfolk.stats.redraws import REDRAWS
from manyfolk.stats.uncertain import Uncertain
from manyfolk.store.tables import Rows

Tables = dict[str, Path | pl.DataFrame]


def check_queries(plan: Plan) -> None:
    """Tries each on empty tables, so that a mistake shows before the run. A user's world may measure anything."""
    study, calendar = plan.study, plan.setup and plan.setup.calendar
    empty = {table.name: table.empty() for table in plan.tables if table.queryable}
    empty |= {"people": plan.population.table.clear(), "series": SERIES.empty()}
    if calendar:
        measured = [*study.topics, *(name for name, measure in study.measures.items() if measure.column)]
        measured += [*study.all_worlds.person_measures, *(() if calendar.monthly else EMOTIONS)]
        columns = {**PERIODS[calendar.table].columns, **dict.fromkeys(measured, pl.Float32())}
        empty[calendar.table] = pl.DataFrame(schema=columns)
    for name, measure in study.measures.items():
        if measure.sql and not plan.own_worlds:
            result_of(empty, measure.sql, ("measures", name, "sql"))


def query_estimates(run: RunContext, name: str, sql: str) -> Rows:
    """The estimates of one `sql` measure. Every table that it may read must be whole by now."""
    tables, simulation = run.tables, run.simulation
    readable: Tables = {table.name: tables.seal(table.name) for table in run.plan.tables if table.queryable}
    readable["series"] = _leading_rows(tables.so_far("series"))
    if simulation and len(simulation.by_method(run.plan.study.arms[0])) > 1:
        # Only the first arm was simulated by the other methods.
        days = pl.scan_parquet(tables.seal("days"), glob=False)
        readable["days"] = days.filter(method=simulation.method).collect()
    read = [own for own in run.series_redraws if own.height and "series" in sql.casefold() and own["measure"][0] in sql]
    for table, rows in _Query(run, name, sql, readable).estimates(read, run.progress):
        of_worlds = simulation and simulation.methods.of_query(sql)
        yield table, simulation.unbroken(table, rows, by_period=False) if simulation and of_worlds else rows


def _leading_rows(series: pl.DataFrame) -> pl.DataFrame:
    """Each measure's rows by its leading method."""
    rank = pl.col("method").replace_strict(LEADING, range(len(LEADING)), default=None, return_dtype=pl.Int8)
    return series.filter(rank == rank.min().over("measure"))


def _moved(series: pl.DataFrame, redraws: list[pl.DataFrame], number: int) -> pl.DataFrame:
    """The table `series`, with each value moved as it is in one redraw."""
    keys = ["measure", "arm", "time", "method"]
    moves = pl.concat(redraws).filter(redraw=number).select(*keys, "by")
    return series.join(moves, keys, "left").with_columns(pl.col("value") + pl.col("by").fill_null(0)).drop("by")


class _Query:
    """One `sql` measure, with its rows on the run's tables as they came out."""

    def __init__(self, run: RunContext, name: str, sql: str, tables: Tables) -> None:
        self._plan, self._name, self._sql, self._tables = run.plan, name, sql, tables
        series = tables["series"]
        assert isinstance(series, pl.DataFrame)
        self._series = series
        self._key = ("measures", name, "sql")
        self._rows = self._run({})
        self._reads = {table: source for source in run.uncertain_tables for table in source.read_by(sql)}
        of_worlds = run.simulation.methods.of_query(sql) if run.simulation else None
        self._reads_worlds = bool(of_worlds)
        self._averages = Averages(run.plan, self._method(of_worlds, run.uncertain_tables))

    def estimates(self, series: list[pl.DataFrame], progress: Progress) -> Rows:
        """The measure's rows. `series` has the redraws of the measures that its query reads from that table."""
        by_time = self._by_time(self._rows)
        for rows in by_time.values():
            check_rows(self._plan, rows, self._key)
        # One replicate of a total hides its simulation noise, so the redraws show that, unless a world made it.
        fresh_draws = "person" not in self._rows.columns and self._plan.study.replicates == 1 and not self._reads_worlds
        redrawn = self._redrawn(series, fresh_draws, progress) if (self._reads or series) and by_time else {}
        for time, rows in by_time.items():
            by_arm = {}
            for arm in self._plan.study.arms:
                found = self._average(rows.filter(arm=arm))
                if (time, arm) in redrawn and fresh_draws:
                    found = Average(Uncertain(found.mean.value), found.each)
                by_arm[arm] = found.widened(redrawn[time, arm]) if (time, arm) in redrawn else found
            yield from self._averages.rows([(self._name, "mean", time)], by_arm)

    def _redrawn(
        self, series: list[pl.DataFrame], fresh_draws: bool, progress: Progress
    ) -> dict[tuple[int, str], Floats]:
        """The query's [redraw, subgroup, 1] by time and arm, on answers as they might equally have been."""
        found, times = defaultdict(list), self._rows["time"].unique()
        with progress.bar(f"Finding the interval of {self._name}", REDRAWS, kept=False) as advance:
            for number in range(REDRAWS):
                tables = {table: source.redrawn(number, table, fresh_draws) for table, source in self._reads.items()}
                rows = self._run(tables | ({"series": _moved(self._series, series, number)} if series else {}))
                for time in times:
                    for arm in self._plan.study.arms:
                        found[time, arm].append(self._average(rows.filter(time=time, arm=arm)).mean.value)
                advance(1)
        return {key: np.array(values) for key, values in found.items()}

    def _method(self, of_worlds: str | None, sources: Sequence[UncertainTables]) -> str:
        """The method of whatever the query reads with the least human data behind it."""
        words, methods = set(re.findall(r"\w+", self._sql.casefold())), [of_worlds] if of_worlds else []
        if "series" in words:
            named = self._series.select("measure", "method").unique().rows()
            methods += [method for measure, method in named if measure.casefold() in words]
        for source in sources:
            methods += source.methods_behind(self._sql, self._rows, self._run, self._tables)
        return weakest_method(methods, method_of(model=self._plan.study.model != "none", humans=False))

    def _run(self, replaced: Mapping[str, pl.DataFrame]) -> pl.DataFrame:
        return result_of({**self._tables, **replaced}, self._sql, self._key)

    def _by_time(self, rows: pl.DataFrame) -> dict[int, pl.DataFrame]:
        return {int(time): then for (time,), then in rows.sort("time").group_by("time", maintain_order=True)}

    def _average(self, rows: pl.DataFrame) -> Average:
        """The mean of one arm's rows at one time. A person with no row is left out."""
        plan = self._plan

        def spread(some: pl.DataFrame, by: str, size: int) -> np.ndarray:
            values = np.full((size, 1), np.nan)
            values[some[by].to_numpy(), 0] = some["value"]
            return values

        if "person" not in rows.columns:
            return self._averages.over_replicates(spread(rows, "replicate", plan.study.replicates))
        copies = (rows.filter(replicate=copy) for copy in range(plan.study.replicates))
        return self._averages.over_people(spread(copy, "person", plan.people.height) for copy in copies)
