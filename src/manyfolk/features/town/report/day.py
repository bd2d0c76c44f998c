"""The rows of the day that a report shows, in the first replicate."""

import math
from collections.abc import Iterable
from functools import cached_property

import polars as pl

from manyfolk.core.clock import DAWN, DAY
from manyfolk.features.town.base_rates.routines import ACTIVITIES
from manyfolk.features.town.report.results import TownResults

_COLOURS = ("#3B4A78", "#0072B2", "#56B4E9", "#E69F00", "#D55E00", "#009E73", "#7FC97F", "#B8BEC7", "#CC79A7")
_TRAVELLING, _PROMPTED = "#111827", "#C1121F"
_SAMPLED, _MOST_ARMS = 5000, 4


def colours_of(activities: Iterable[str]) -> dict[str, str]:
    """The colour of each activity. All prompted activities share one."""
    known = dict(zip(ACTIVITIES, _COLOURS, strict=True), travel=_TRAVELLING)
    return {name: known.get(name, _PROMPTED) for name in activities}


class ShownDay:
    """One day of the first replicate, as the report or the app shows it."""

    def __init__(self, results: TownResults, day: int | None = None) -> None:
        shown = results.day if day is None else day
        self.results = results
        self.size = results.folder.about["population"]["size"]
        self.dawn, self.dusk = (results.when(DAWN + day * DAY) for day in (shown, shown + 1))
        self.arms = results.study.arms[:_MOST_ARMS]
        self.day_type = results.town["day_types"][shown]
        self.colours = colours_of([*ACTIVITIES, "travel", *results.prompted_activities])
        self.places = results.folder.table("places")

    def table(self, name: str, time: str, *conditions: pl.Expr) -> pl.DataFrame:
        """The day's rows of a table, with a column `minute` that gives its column `time` in minutes since dawn."""
        today = pl.col(time).is_between(self.dawn, self.dusk, "right" if name == "memories" else "left")
        rows = self.results.folder.table(name, pl.col("replicate") == 0, today, *conditions)
        return rows.with_columns(minute=(pl.col(time) - self.dawn).dt.total_seconds() / 60)

    @cached_property
    def episodes(self) -> pl.DataFrame:
        """The day's episodes, for a sample of people."""
        return self.table("episodes", "start", pl.col("person") % math.ceil(self.size / _SAMPLED) == 0)
