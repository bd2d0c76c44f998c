"""What the town adds to the app's portrait of one person."""

from datetime import datetime, timedelta

import polars as pl

from manyfolk.core.clock import DAWN, day_of, moment
from manyfolk.engine.results.run import FinishedRun


def their_day(run: FinishedRun, person: int, in_replicate: pl.Expr, now: datetime) -> pl.DataFrame:
    """A spotlight person's latest plan for the day, or else what the person does that day, as `time` and `text`."""
    seconds = int((now - moment(run.study.start, 0)).total_seconds())
    dawn = moment(run.study.start, DAWN) + timedelta(days=day_of(seconds))
    theirs = in_replicate & (pl.col("person") == person)

    plans = run.table("plans", theirs, pl.col("time").is_between(dawn, now), pl.col("missing").is_null())
    if not plans.is_empty():
        start = pl.col("time").dt.combine(pl.col("start").str.to_time("%H:%M"))
        return plans.filter(pl.col("time") == pl.max("time")).select("text", time=start)
    episodes = run.table("episodes", theirs, pl.col("start").is_between(dawn, dawn + timedelta(days=1), "left"))
    return episodes.select(time="start", text="activity")
