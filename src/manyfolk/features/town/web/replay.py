"""A day in the town, in the compact form that the app's map draws."""

from base64 import b64encode
from datetime import datetime
from typing import Any

import numpy as np
import polars as pl
from pydantic import BaseModel, Field

from manyfolk.core.errors import InputError
from manyfolk.engine.results.run import FinishedRun
from manyfolk.engine.simulation.watching import watched_every
from manyfolk.engine.tables import MINDS
from manyfolk.features.town.report.day import ShownDay
from manyfolk.features.town.report.map import ground, placed
from manyfolk.features.town.report.results import TownResults


class MapData(BaseModel):
    """What the app's map draws: the streets, people's episodes and minds, and traffic jams."""

    ground: dict[str, Any]
    activities: list[str]
    people: list[int]
    episodes: list[int] = Field(description="The minute, activity, x and y of each episode, in one flat list.")
    minds: dict[str, str] = Field(description="For each state, bytes from 0 to 100 by hour and person, in base64.")
    jams: list[list[float]] = Field(description="Each jam's minute, x, y, to_x, to_y and seconds of delay.")


class LiveFrame(MapData):
    """Ten minutes of a run that is under way. Each person has two episodes."""

    arm: str
    replicate: int
    now: str
    catching_up: bool = Field(default=False, description="Whether the run is on its way back to this moment.")
    person: dict[str, Any] | None = None


class DayReplay(MapData):
    """One day of a finished run, whose minutes count from `dawn`."""

    day: int
    days: list[str]
    dawn: datetime
    minutes: int
    credit: str | None
    everyone: int = Field(description="How many people the arm has, of whom `people` may be a sample.")
    starts: list[int] = Field(description="The place of each person's first episode, and last the count of episodes.")


def shown_day(run: FinishedRun, day: int | None) -> ShownDay:
    results = TownResults(run)
    if day is not None and not 0 <= day < results.periods:
        raise InputError(f"Its days run from 0 to {results.periods - 1}.")
    return ShownDay(results, day)


def replay(run: FinishedRun, arm: str | None, day: int | None) -> DayReplay:
    """One day of an arm's first replicate. By default it is the day that the report shows."""
    shown = shown_day(run, day)
    results = shown.results
    if day is None:
        day = results.day
    in_arm = pl.col("arm") == run.checked_arm(arm)
    is_drawn = pl.col("person") % watched_every(shown.size) == 0
    episodes = placed(shown, shown.table("episodes", "start", in_arm, is_drawn))
    people, starts = np.unique(episodes["person"], return_index=True)
    minds = shown.table("minds", "time", in_arm).drop(*MINDS.columns, "minute")
    jams = shown.table("jams", "time", in_arm).select(
        pl.col("minute", "x", "y", "to_x", "to_y", "delay_seconds").round()
    )
    return DayReplay(
        day=day,
        days=[results.date(day) for day in range(results.periods)],
        dawn=shown.dawn,
        minutes=min(1440, (results.calendar.end - results.calendar.begins(day)) // 60),
        credit="Map data © OpenStreetMap contributors." if results.settings.map else None,
        ground=ground(shown),
        activities=list(shown.colours),
        people=people.tolist(),
        everyone=shown.size,
        starts=[*starts.tolist(), episodes.height],
        episodes=episodes.drop("person").to_numpy().ravel().tolist(),
        minds={levels.name: _percents_in_base64(levels) for levels in minds},
        jams=jams.to_numpy().tolist(),
    )


def _percents_in_base64(levels: pl.Series) -> str:
    percents = (100 * levels).round().cast(pl.UInt8)
    return b64encode(percents.to_numpy().tobytes()).decode()
