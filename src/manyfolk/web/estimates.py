"""A run's leading estimates: those that its report quotes."""

import polars as pl
from pydantic import BaseModel

from manyfolk.engine.results.run import FinishedRun
from manyfolk.predictors.methods import LEADING


class Figure(BaseModel):
    """An estimate with its 95% interval."""

    estimate: float | None
    low: float | None
    high: float | None


def latest_estimates(run: FinishedRun, *conditions: pl.Expr) -> pl.DataFrame:
    """The rows of `estimates` at the last time that each measure was taken, by the method that then leads."""
    rank = pl.col("method").replace_strict(LEADING, range(len(LEADING)), default=None)
    rows = run.table("estimates", pl.col("method").is_in(LEADING), *conditions)
    rows = rows.filter(pl.col("time") == pl.col("time").max().over("measure"))
    return rows.filter(rank == rank.min().over("measure"))
