"""Tells a `sql` measure how uncertain the survey's tables are, and which methods lie behind the rows that it reads."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from manyfolk.engine.context import Query
from manyfolk.features.survey.answers import SurveyAnswers, answer_tables_in
from manyfolk.predictors.methods import LEADING, method_of


class AnswerTables:
    """The tables `answers` and `probabilities`, as the engine's `UncertainTables`."""

    def __init__(self, answers: SurveyAnswers, has_model: bool) -> None:
        self._answers, self._has_model = answers, has_model

    def read_by(self, sql: str) -> Sequence[str]:
        return answer_tables_in(sql) if self._answers.methods else []

    def redrawn(self, number: int, table: str, fresh_draws: bool) -> pl.DataFrame:
        return self._answers.redrawn(number, table, fresh_draws)

    def methods_behind(
        self, sql: str, rows: pl.DataFrame, query: Query, files: Mapping[str, Path | pl.DataFrame]
    ) -> Sequence[str]:
        words, read = set(re.findall(r"\w+", sql.casefold())), self.read_by(sql)
        methods = [method_of(model=self._has_model, humans=False)] if "texts" in words else []
        columns = [method for method in LEADING if method in words and "probabilities" in read]
        if "answers" in read or (read and not columns):
            methods.append(self._weakest_answers(read, rows, query, files))
        return methods + columns

    def _weakest_answers(
        self, read: Sequence[str], rows: pl.DataFrame, query: Query, files: Mapping[str, Path | pl.DataFrame]
    ) -> str:
        """The weakest method whose answers a query reads. It reads them if it gives other rows without them."""
        *weaker, strongest = sorted(set(self._answers.methods.values()), key=LEADING.index, reverse=True)
        for method in weaker:
            others = [own for own, by in self._answers.methods.items() if by != method]
            kept = pl.LazyFrame(others, {"measure": pl.String, "time": pl.Int64}, orient="row")
            scans = {table: pl.scan_parquet(str(files[table]), glob=False) for table in read}
            without = query(
                {table: scan.join(kept, ["measure", "time"], "semi").collect() for table, scan in scans.items()}
            )
            if not _comparable(without).equals(_comparable(rows)):
                return method
        return strongest


def _comparable(rows: pl.DataFrame) -> pl.DataFrame:
    """A query's rows, sorted and rounded so that two results can be compared."""
    return rows.sort(rows.drop("value").columns).with_columns(pl.col("value").round_sig_figs(9))
