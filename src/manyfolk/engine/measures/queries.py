"""The study's `sql` measures: queries on the run's own tables."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats
from manyfolk.core.progress import Progress
from manyfolk.engine.living.methods import Methods
from manyfolk.engine.measures.averages import Average, Averages, Rows
from manyfolk.engine.measures.query_results import check_rows, result_of
from manyfolk.engine.plan import Plan
from manyfolk.engine.surveys.answers import ANSWER_TABLES, Answers, answer_tables_in
from manyfolk.minds.emotions import EMOTIONS
from manyfolk.store.tables import RESULTS, SCHEMAS, TableWriter
from manyfolk.validity.methods import LEADING, method_of
from manyfolk.validity.redraws import REDRAWS
from manyfolk.validity.uncertain import Uncertain
from manyfolk.worlds.town.settings import OVER_TRIPS

_UNFINISHED = (*RESULTS, "usage", "prompts", "replies", "audits")
"""These still take rows after the queries."""
_READABLE = [name for name in SCHEMAS if name not in (*_UNFINISHED, "minds", "jams", "draws")]
Tables = dict[str, Path | pl.DataFrame]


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
            result_of({"people": plan.population.table.clear(), **empty}, measure.sql, ("measures", name, "sql"))


def query_estimates(
    plan: Plan,
    tables: TableWriter,
    answers: Answers,
    redraws: list[pl.DataFrame],
    lived: Methods | None,
    progress: Progress,
) -> Rows:
    """Every other table must be whole by now. `redraws` grows with each measure's `SERIES_REDRAWS`."""
    study = plan.study
    for name, sql in [(name, measure.sql) for name, measure in study.measures.items() if measure.sql]:
        readable: Tables = {table: tables.seal(table) for table in ("people", *_READABLE)}
        readable["series"] = _leading_rows(tables.so_far("series"))
        if lived and study.worlds and study.worlds.town and study.worlds.town.compare:
            # Only the first arm has histories by other methods.
            days = pl.scan_parquet(tables.seal("days"), glob=False)
            readable["days"] = days.filter(method=lived.of_table("days")).collect()
        read = [own for own in redraws if own.height and "series" in sql.casefold() and own["measure"][0] in sql]
        yield from _Query(plan, name, sql, readable, answers, lived).estimates(read, progress)


def _leading_rows(series: pl.DataFrame) -> pl.DataFrame:
    """Each measure's rows by its leading method."""
    rank = pl.col("method").replace_strict(LEADING, range(len(LEADING)), default=None, return_dtype=pl.Int8)
    return series.filter(rank == rank.min().over("measure"))


def _moved(series: pl.DataFrame, redraws: list[pl.DataFrame], number: int) -> pl.DataFrame:
    keys = ["measure", "arm", "time", "method"]
    moves = pl.concat(redraws).filter(redraw=number).select(*keys, "by")
    return series.join(moves, keys, "left").with_columns(pl.col("value") + pl.col("by").fill_null(0)).drop("by")


class _Query:
    def __init__(
        self, plan: Plan, name: str, sql: str, tables: Tables, answers: Answers, lived: Methods | None
    ) -> None:
        self._plan, self._name, self._sql, self._tables, self._answers = plan, name, sql, tables, answers
        series = tables["series"]
        assert isinstance(series, pl.DataFrame)
        self._series = series
        self._key = ("measures", name, "sql")
        self._rows = self._run({})
        self._reads = answer_tables_in(sql) if answers.methods else []
        self._lived = bool(lived and lived.of_query(sql))
        self._averages = Averages(plan, self._method(lived))

    def estimates(self, series: list[pl.DataFrame], progress: Progress) -> Rows:
        """`series` has the redraws of the measures that it reads from that table."""
        by_time = self._by_time(self._rows)
        for rows in by_time.values():
            check_rows(self._plan, rows, self._key)
        # One replicate of a total says nothing of its luck, so the redraws must. They cannot for a world's.
        fresh_luck = "person" not in self._rows.columns and self._plan.study.replicates == 1 and not self._lived
        redrawn = self._redrawn(series, fresh_luck, progress) if (self._reads or series) and by_time else {}
        for time, rows in by_time.items():
            by_arm = {}
            for arm in self._plan.study.arms:
                found = self._average(rows.filter(arm=arm))
                if (time, arm) in redrawn and fresh_luck:
                    found = Average(Uncertain(found.mean.value), found.each)
                by_arm[arm] = found.widened(redrawn[time, arm]) if (time, arm) in redrawn else found
            yield from self._averages.rows([(self._name, "mean", time)], by_arm)

    def _redrawn(
        self, series: list[pl.DataFrame], fresh_luck: bool, progress: Progress
    ) -> dict[tuple[int, str], Floats]:
        """By time and arm: the query's [redraw, subgroup, 1], on answers as they might equally have been."""
        found, times = defaultdict(list), self._rows["time"].unique()
        with progress.bar(f"Finding the interval of {self._name}", REDRAWS, kept=False) as advance:
            for number in range(REDRAWS):
                tables = {table: self._answers.redrawn(number, table, fresh_luck) for table in self._reads}
                rows = self._run(tables | ({"series": _moved(self._series, series, number)} if series else {}))
                for time in times:
                    for arm in self._plan.study.arms:
                        found[time, arm].append(self._average(rows.filter(time=time, arm=arm)).mean.value)
                advance(1)
        return {key: np.array(values) for key, values in found.items()}

    def _method(self, lived: Methods | None) -> str:
        """That of whatever it reads with the least human data behind it."""
        words, model = set(re.findall(r"\w+", self._sql.casefold())), self._plan.study.model != "none"
        found = [lived and lived.of_query(self._sql), "texts" in words and method_of(model=model, humans=False)]
        if "series" in words:
            named = self._series.select("measure", "method").unique().rows()
            found += [method for measure, method in named if measure.casefold() in words]
        columns = [method for method in LEADING if method in words and "probabilities" in self._reads]
        found += columns
        if "answers" in self._reads or (self._reads and not columns):
            found.append(self._weakest_answers())
        methods = [method for method in found if method]
        return max(methods, key=LEADING.index, default=method_of(model=model, humans=False))

    def _weakest_answers(self) -> str:
        """The query reads a method's answers if it gives other rows without them."""
        *weaker, strongest = sorted(set(self._answers.methods.values()), key=LEADING.index, reverse=True)
        for method in weaker:
            others = [own for own, by in self._answers.methods.items() if by != method]
            kept = pl.LazyFrame(others, {"measure": pl.String, "time": pl.Int64}, orient="row")
            scans = {table: pl.scan_parquet(str(self._tables[table]), glob=False) for table in ANSWER_TABLES}
            rows = self._run(
                {table: scans[table].join(kept, ["measure", "time"], "semi").collect() for table in self._reads}
            )
            ordered = (
                own.sort(own.drop("value").columns).with_columns(pl.col("value").round_sig_figs(9))
                for own in (rows, self._rows)
            )
            if not next(ordered).equals(next(ordered)):
                return method
        return strongest

    def _run(self, replaced: dict[str, pl.DataFrame]) -> pl.DataFrame:
        return result_of({**self._tables, **replaced}, self._sql, self._key)

    def _by_time(self, rows: pl.DataFrame) -> dict[int, pl.DataFrame]:
        return {int(time): then for (time,), then in rows.sort("time").group_by("time", maintain_order=True)}

    def _average(self, rows: pl.DataFrame) -> Average:
        """A person with no row is left out."""
        plan = self._plan

        def spread(some: pl.DataFrame, by: str, size: int) -> np.ndarray:
            values = np.full((size, 1), np.nan)
            values[some[by].to_numpy(), 0] = some["value"]
            return values

        if "person" not in rows.columns:
            return self._averages.over_replicates(spread(rows, "replicate", plan.study.replicates))
        copies = (rows.filter(replicate=copy) for copy in range(plan.study.replicates))
        return self._averages.over_people(spread(copy, "person", plan.people.height) for copy in copies)
