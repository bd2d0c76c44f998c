"""A run's leading estimates: those that its report quotes."""

import polars as pl
from pydantic import BaseModel

from manyfolk.engine.results.run import FinishedRun
from manyfolk.predictors.methods import HUMAN, leading_method


class Figure(BaseModel):
    """An estimate with its 95% interval."""

    estimate: float | None
    low: float | None
    high: float | None


def latest_estimates(run: FinishedRun, *conditions: pl.Expr) -> pl.DataFrame:
    """The rows of `estimates` by each measure's leading method, at the last time that it was taken."""
    rows = run.table("estimates", pl.col("method") != HUMAN, *conditions)
    methods = rows.group_by("measure").agg(pl.col("method").unique())
    leading = {measure: leading_method(own) for measure, own in methods.rows()}
    rows = rows.filter(pl.col("method") == pl.col("measure").replace(leading))
    return rows.filter(pl.col("time") == pl.col("time").max().over("measure"))
