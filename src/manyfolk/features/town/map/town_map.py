"""A town's map, in metres east and north of its middle."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse.csgraph import dijkstra

from manyfolk.core.arrays import Flags
from manyfolk.core.clock import DAY
from manyfolk.core.randomness import generator
from manyfolk.features.town.map.geometry import Projection, lengths
from manyfolk.features.town.map.network import StreetNetwork
from manyfolk.features.town.map.outside import OUTSIDE
from manyfolk.features.town.map.timetable import Timetable

_SAMPLED = 24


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

    @cached_property
    def detour(self) -> float:
        """The median ratio of the quickest drive's length to the straight line, between places on the map."""
        roads, links = self.roads, self.roads.links
        nodes = self.places.filter(~pl.col("kind").is_in(["exit", OUTSIDE]))["road_node"].to_numpy()
        nodes = nodes[generator("detours").integers(len(nodes), size=_SAMPLED)]
        metres = roads.graph(links["metres"].to_numpy())
        _, before = dijkstra(
            roads.graph((links["metres"] / links["speed"]).to_numpy()), indices=nodes, return_predecessors=True
        )
        start, at = np.indices((_SAMPLED, _SAMPLED)).reshape(2, -1)
        at = nodes[at]
        straight, driven = lengths(roads.nodes[nodes[start]] - roads.nodes[at]), np.zeros(len(at))
        while (going := before[start, at] >= 0).any():
            previous = before[start[going], at[going]]
            driven[going] += metres[previous, at[going]]
            at[going] = previous
        apart = straight > 0
        return float(np.median(driven[apart] / straight[apart]).clip(1)) if apart.any() else 1.0

    def open_at(self, second: int) -> Flags:
        """Which places are within their opening hours at this second of the town's clock."""
        weekday, minute = (self.start.weekday() + second // DAY) % 7, second % DAY // 60
        opens, closes = self.places["opens"].to_numpy(), self.places["closes"].to_numpy()
        open_today = (opens[:, weekday] <= minute) & (minute < closes[:, weekday])
        open_since_yesterday = minute + 1440 < closes[:, weekday - 1]
        return open_today | open_since_yesterday
