"""A day in the town, packed for a canvas."""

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


class Crowd(BaseModel):
    ground: dict[str, Any]
    activities: list[str]
    people: list[int]
    episodes: list[int] = Field(description="The minute, activity, x and y of each.")
    minds: dict[str, str] = Field(description="For each state, bytes from 0 to 100 by hour and person, in base64.")
    jams: list[list[float]] = Field(description="The minute, x, y, to_x, to_y and seconds of delay.")


class Frame(Crowd):
    """Ten minutes of a town that is living. Each person has two episodes."""

    arm: str
    replicate: int
    now: str
    person: dict[str, Any] | None = None


class DayReplay(Crowd):
    day: int
    days: list[str]
    dawn: datetime
    minutes: int
    credit: str | None
    starts: list[int] = Field(description="Where each person's episodes begin, and then their number.")


def replay(run: FinishedRun, arm: str | None, day: int | None) -> DayReplay:
    lived = TownResults(run)
    if not 0 <= (day := lived.day if day is None else day) < lived.periods:
        raise InputError(f"Its days run from 0 to {lived.periods - 1}.")
    shown, own = ShownDay(lived, day), pl.col("arm") == run.checked_arm(arm)
    episodes = placed(shown, shown.table("episodes", "start", own, pl.col("person") % watched_every(shown.size) == 0))
    people, starts = np.unique(episodes["person"], return_index=True)
    minds = shown.table("minds", "time", own).drop(*MINDS.columns, "minute")
    return DayReplay(
        day=day,
        days=[lived.date(day) for day in range(lived.periods)],
        dawn=shown.dawn,
        minutes=min(1440, (lived.calendar.end - lived.calendar.begins(day)) // 60),
        credit="Map data © OpenStreetMap contributors." if lived.settings.map else None,
        ground=ground(shown),
        activities=list(shown.colours),
        people=people.tolist(),
        starts=[*starts.tolist(), episodes.height],
        episodes=episodes.drop("person").to_numpy().ravel().tolist(),
        minds={
            level.name: b64encode((100 * level).round().cast(pl.UInt8).to_numpy().tobytes()).decode() for level in minds
        },
        jams=shown.table("jams", "time", own)
        .select(pl.col("minute", "x", "y", "to_x", "to_y", "delay_seconds").round())
        .to_numpy()
        .tolist(),
    )
