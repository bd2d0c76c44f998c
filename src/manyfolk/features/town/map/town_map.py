"""A town's map, in metres east and north of its middle."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from manyfolk.core.arrays import Flags
from manyfolk.core.clock import DAY
from manyfolk.features.town.map.geometry import Projection
from manyfolk.features.town.map.network import StreetNetwork
from manyfolk.features.town.map.timetable import Timetable


@dataclass(frozen=True)
class TownMap:
    """A town's places, roads, paths and bus timetable.

    `places` has at least one row of every kind, and these columns:

    - `place`, the row's number; `x`, `y`; `kind`; `tag`, such as `amenity=school`; `name` and `street`, or null;
    - `size`, in square metres of floor or their like; `dwellings` and `jobs`, weights that any kind may carry;
    - `opens` and `closes`, minutes after midnight for Monday to Sunday: equal when shut, past 1440 when open late;
    - `path_node`, `road_node` (where cars arrive) and `road_start` (where they leave, which differs only at exits).

    `streets` (name, rank, x, y) and `areas` (kind, x, y) hold lines and outlines for drawing. Rank runs from 0, a
    motorway, to 7, a path; an area is `water` or `park`. Second 0 of the town's clock is the midnight that begins
    `start`.
    """

    places: pl.DataFrame
    roads: StreetNetwork
    paths: StreetNetwork
    streets: pl.DataFrame
    areas: pl.DataFrame
    timetable: Timetable | None
    projection: Projection
    start: date
    notes: tuple[str, ...]

    def open_at(self, second: int) -> Flags:
        """Which places are within their opening hours at this second of the town's clock."""
        weekday, minute = (self.start.weekday() + second // DAY) % 7, second % DAY // 60
        opens, closes = self.places["opens"].to_numpy(), self.places["closes"].to_numpy()
        open_today = (opens[:, weekday] <= minute) & (minute < closes[:, weekday])
        open_since_yesterday = minute + 1440 < closes[:, weekday - 1]
        return open_today | open_since_yesterday
