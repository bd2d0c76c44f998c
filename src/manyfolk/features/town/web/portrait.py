"""What the town adds to the app's portrait of one person."""

from datetime import datetime, timedelta

import polars as pl

from manyfolk.core.clock import DAWN, day_of, moment
from manyfolk.engine.results.run import FinishedRun
from manyfolk.features.town.report.diaries import place_in_words


def day_and_plan(run: FinishedRun, person: int, in_replicate: pl.Expr, now: datetime) -> dict[str, pl.DataFrame]:
    """What a person does on one day, and a spotlight person's latest plan for it, by the title of each list."""
    seconds = int((now - moment(run.study.start, 0)).total_seconds())
    dawn = moment(run.study.start, DAWN) + timedelta(days=day_of(seconds))
    theirs = in_replicate & (pl.col("person") == person)
    plans = run.table("plans", theirs, pl.col("time").is_between(dawn, now), pl.col("missing").is_null())
    start = pl.col("time").dt.combine(pl.col("start").str.to_time("%H:%M"))
    return {
        "Their day": _lived(run, person, theirs, dawn),
        "What they planned": plans.filter(pl.col("time") == pl.max("time")).select("text", time=start),
    }


def _lived(run: FinishedRun, person: int, theirs: pl.Expr, dawn: datetime) -> pl.DataFrame:
    """The day's activities with their places, and its trips with their mode, destination and length."""

    def that_day(column: str) -> pl.Expr:
        return theirs & pl.col(column).is_between(dawn, dawn + timedelta(days=1), "left")

    home = run.table("residents", pl.col("person") == person)["home"].item()
    places = run.table("places").select("place", where=place_in_words(home))
    stays = run.table("episodes", that_day("start"), pl.col("activity") != "travel").join(places, "place", "left")
    trips = run.table("trips", that_day("depart")).join(places, left_on="destination", right_on="place", how="left")
    clauses = (
        pl.col("mode").fill_null("a trip"),
        " to " + pl.col("where"),
        pl.format(", {}\N{NO-BREAK SPACE}km", (pl.col("metres") / 1000).round(1)),
        pl.format(", {}\N{NO-BREAK SPACE}min", (pl.col("arrive") - pl.col("depart")).dt.total_minutes()),
        "; " + pl.col("failure"),
    )
    rows = [
        trips.select(time="depart", text=pl.concat_str(clauses, ignore_nulls=True)),
        stays.select(time="start", text=pl.concat_str("activity", " at " + pl.col("where"), ignore_nulls=True)),
    ]
    return pl.concat(rows).sort("time", maintain_order=True)
