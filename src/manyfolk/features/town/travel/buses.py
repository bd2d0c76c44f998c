"""Finds the quickest bus journeys, with their walks and changes, by scanning the day's hops in order of time."""

from copy import copy
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.clock import DAY
from manyfolk.core.compiled import compiled_in_place, compiled_inline
from manyfolk.core.shards import Shards
from manyfolk.features.town.map.network import StreetNetwork
from manyfolk.features.town.map.timetable import CHANGE_SECONDS, HOP, Timetable, at_frequency
from manyfolk.features.town.map.ways import WALKING

_LONGEST_WALK, _LONGEST_TRANSFER = 1200.0, 400.0
_LONGEST_JOURNEY = 2 * 3600.0
_KEPT_SECONDS = 900.0
LEAST_IN_A_SHARD = 1000

_NEARBY = np.dtype([("stop", np.int32), ("metres", np.float32)])
_QUERY = np.dtype([("second", np.float64), ("origin", np.int64), ("destination", np.int64)])
# The earliest that a traveller can be somewhere, and the metres that it takes.
_LABEL = np.dtype([("second", np.float64), ("walked", np.float64), ("ridden", np.float64)])
# The best way found to be aboard a run, for the journey of that number.
_SEAT = np.dtype([("journey", np.int64), ("walked", np.float64), ("ridden", np.float64)])


class _Nearby(NamedTuple):
    """Every stop within a walk of each node, nearest first. A node's are `stops[first[node] : first[node + 1]]`."""

    first: Ints
    stops: np.ndarray


class Buses:
    """A journey planner for a town's buses, which uses the connection scan algorithm."""

    def __init__(self, timetable: Timetable, first_weekday: int, paths: StreetNetwork, walkable_metres: Floats) -> None:
        self._timetable, self._first_weekday = timetable, first_weekday
        self._stop_nodes = np.flatnonzero(paths.core)[KDTree(paths.nodes[paths.core]).query(timetable.stops)[1]]
        self._nearby = _nearby_stops(paths, walkable_metres, self._stop_nodes)
        self._frequency = 1.0
        self._days: dict[int, np.ndarray] = {}
        self._asked = np.zeros(0, dtype=_QUERY)
        self._answers = np.zeros(0, dtype=_LABEL)

    def at_frequency(self, frequency: float) -> "Buses":
        """The same lines, with so many buses for each in the timetable."""
        changed = copy(self)
        changed._frequency, changed._days = frequency, {}
        changed._asked, changed._answers = self._asked[:0], self._answers[:0]
        return changed

    def journeys(self, origins: Ints, destinations: Ints, seconds: Floats, shards: Shards) -> np.ndarray:
        """For each journey between path nodes: the second of arrival, or infinity, and the metres walked and ridden.

        A rider looks a journey up and then makes it, so the latest answers are kept.
        """
        asked = np.rec.fromarrays([seconds, origins, destinations], dtype=_QUERY).view(_QUERY, np.ndarray)
        new = asked[np.searchsorted(self._asked, asked) == np.searchsorted(self._asked, asked, "right")]
        if len(new):
            earliest, latest = seconds.min() - _KEPT_SECONDS, seconds.max() + _KEPT_SECONDS
            kept = (earliest <= self._asked["second"]) & (self._asked["second"] <= latest)
            answers = np.append(self._answers[kept], self._search(new, shards))
            self._asked, order = np.unique(np.append(self._asked[kept], new), return_index=True)
            self._answers = answers[order]
        return self._answers[np.searchsorted(self._asked, asked)]

    def _search(self, asked: np.ndarray, shards: Shards) -> np.ndarray:
        found = np.zeros(len(asked), dtype=_LABEL)
        days = asked["second"] // DAY
        for day in np.unique(days):
            hops, today = self._hops_around(int(day)), asked[days == day]
            first = np.searchsorted(hops["leaves"], today["second"].min())
            last = np.searchsorted(hops["leaves"], today["second"].max() + _LONGEST_JOURNEY, "right")
            search = partial(_journeys, hops[first:last], self._nearby, self._stop_nodes)
            shares = [today[rows] for rows in shards.slices(len(today), LEAST_IN_A_SHARD)]
            found[days == day] = np.concatenate(shards.map(search, shares))
        return found

    def _hops_around(self, day: int) -> np.ndarray:
        """The hops that a day's journeys can use, in order of time, including yesterday's and tomorrow's buses."""
        if day not in self._days:
            parts, runs = [], 0
            for service_day in range(day - 1, day + 2):
                part = self._timetable.hops_on(service_day, (self._first_weekday + service_day) % 7)
                if self._frequency != 1:
                    part = at_frequency(part, self._frequency)
                part["leaves"] += service_day * DAY
                part["arrives"] += service_day * DAY
                part["run"] += runs
                runs = part["run"].max(initial=runs) + 1
                parts.append(
                    part[(part["leaves"] >= day * DAY) & (part["leaves"] < (day + 1) * DAY + _LONGEST_JOURNEY)]
                )
            hops = np.concatenate(parts, dtype=HOP)
            self._days = {near: kept for near, kept in self._days.items() if abs(near - day) == 1}
            self._days[day] = hops[np.argsort(hops["leaves"], kind="stable")]
        return self._days[day]


def _nearby_stops(paths: StreetNetwork, metres: Floats, stop_nodes: Ints) -> _Nearby:
    graph = paths.graph(metres)
    found = []
    for first in range(0, len(stop_nodes), 64):
        distances = dijkstra(graph, indices=stop_nodes[first : first + 64], limit=_LONGEST_WALK)
        stops, nodes = np.nonzero(np.isfinite(distances))
        found.append((stops + first, nodes, distances[stops, nodes]))
    stops, nodes, distances = (np.concatenate(column) for column in zip(*found, strict=True))
    order = np.lexsort((distances, nodes))
    nearby = np.zeros(len(order), dtype=_NEARBY)
    nearby["stop"], nearby["metres"] = stops[order], distances[order]
    return _Nearby(np.searchsorted(nodes[order], np.arange(len(paths.nodes) + 1)), nearby)


def _journeys(hops: np.ndarray, nearby: _Nearby, stop_nodes: Ints, asked: np.ndarray) -> np.ndarray:
    """The `_LABEL` at the destination of each journey that is asked for."""
    seconds = asked["second"].copy()
    trips = np.column_stack([asked["origin"], asked["destination"], np.searchsorted(hops["leaves"], seconds)])
    stops, ends = np.zeros(len(stop_nodes), dtype=_LABEL), np.zeros(len(asked), dtype=_LABEL)
    seats = np.zeros(hops["run"].max(initial=0) + 1, dtype=_SEAT)
    _scan(hops, *nearby, stop_nodes, trips, seconds, stops, np.zeros(len(stops)), seats, ends)
    return ends


@compiled_in_place
def _scan(
    hops: np.ndarray,
    first: Ints,
    nearby: np.ndarray,
    stop_nodes: Ints,
    trips: Ints,
    seconds: Floats,
    stops: np.ndarray,
    last_walk: Floats,
    seats: np.ndarray,
    ends: np.ndarray,
) -> None:
    """Writes each trip's earliest arrival to `ends`. `stops`, `last_walk` and `seats` are working space."""
    for trip in range(len(trips)):
        origin, destination, end = trips[trip, 0], trips[trip, 1], ends[trip]
        end.second = np.inf
        if first[origin] == first[origin + 1] or first[destination] == first[destination + 1]:
            continue
        for stop in range(len(stops)):
            stops[stop].second = last_walk[stop] = np.inf
        for index in range(first[origin], first[origin + 1]):
            near = nearby[index]
            _improve(stops[near.stop], seconds[trip] + near.metres / WALKING, near.metres + 0.0, 0.0)
        for index in range(first[destination], first[destination + 1]):
            near = nearby[index]
            last_walk[near.stop] = min(last_walk[near.stop], near.metres)
        for index in range(trips[trip, 2], len(hops)):
            hop = hops[index]
            if hop.leaves > min(end.second, seconds[trip] + _LONGEST_JOURNEY):
                break
            seat, waiting = seats[hop.run], stops[hop.start]
            aboard = seat.journey == trip + 1
            if hop.boards and waiting.second <= hop.leaves and (not aboard or waiting.walked < seat.walked):
                seat.journey, seat.walked, seat.ridden = trip + 1, waiting.walked, waiting.ridden
            elif not aboard:
                continue
            seat.ridden += hop.metres
            if not hop.alights:
                continue
            _improve(end, hop.arrives + last_walk[hop.end] / WALKING, seat.walked + last_walk[hop.end], seat.ridden)
            changed = hop.arrives + (0.0 if hop.connects else CHANGE_SECONDS)
            if changed < stops[hop.end].second:
                for other in range(first[stop_nodes[hop.end]], first[stop_nodes[hop.end] + 1]):
                    near = nearby[other]
                    if near.metres > _LONGEST_TRANSFER:
                        break
                    _improve(stops[near.stop], changed + near.metres / WALKING, seat.walked + near.metres, seat.ridden)


@compiled_inline
def _improve(label: np.record, second: float, walked: float, ridden: float) -> None:
    """Replaces a label with this arrival, if it is earlier."""
    if second < label.second:
        label.second, label.walked, label.ridden = second, walked, ridden
