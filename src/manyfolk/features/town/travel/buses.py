"""Finds the quickest bus journeys, with their walks and changes, by scanning the day's hops in order of time."""

from functools import partial

import numpy as np
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.clock import DAY
from manyfolk.core.compiled import compiled_in_place, compiled_inline
from manyfolk.core.shards import Shards
from manyfolk.features.town.map.network import StreetNetwork
from manyfolk.features.town.map.timetable import HOP, Timetable
from manyfolk.features.town.map.ways import WALKING

_STOPS_CONSIDERED = 16
_LONGEST_WALK, _LONGEST_TRANSFER = 1200.0, 400.0
_CHANGE_SECONDS = 60.0
_LONGEST_JOURNEY = 2 * 3600.0
_KEPT_SECONDS = 900.0
LEAST_IN_A_SHARD = 1000

_NEARBY = np.dtype([("stop", np.int32), ("metres", np.float32)])
_QUERY = np.dtype([("second", np.float64), ("origin", np.int64), ("destination", np.int64)])
# The earliest that a traveller can be somewhere, and the metres that it takes.
_LABEL = np.dtype([("second", np.float64), ("walked", np.float64), ("ridden", np.float64)])
# The best way found to be aboard a run, for the journey of that number.
_SEAT = np.dtype([("journey", np.int64), ("walked", np.float64), ("ridden", np.float64)])


class Buses:
    """A journey planner for a town's buses, which uses the connection scan algorithm."""

    def __init__(self, timetable: Timetable, first_weekday: int, paths: StreetNetwork, walkable_metres: Floats) -> None:
        self._timetable, self._first_weekday = timetable, first_weekday
        self._stop_nodes = np.flatnonzero(paths.core)[KDTree(paths.nodes[paths.core]).query(timetable.stops)[1]]
        self._nearby = _nearby_stops(paths, walkable_metres, self._stop_nodes)
        self._runs = int(timetable.hops["run"].max()) + 1
        self._days: dict[int, np.ndarray] = {}
        self._asked = np.zeros(0, dtype=_QUERY)
        self._answers = np.zeros(0, dtype=_LABEL)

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
            parts = []
            for offset, service_day in enumerate(range(day - 1, day + 2)):
                part = self._timetable.hops_on(service_day, (self._first_weekday + service_day) % 7)
                part["leaves"] += service_day * DAY
                part["arrives"] += service_day * DAY
                part["run"] += offset * self._runs
                parts.append(
                    part[(part["leaves"] >= day * DAY) & (part["leaves"] < (day + 1) * DAY + _LONGEST_JOURNEY)]
                )
            hops = np.concatenate(parts, dtype=HOP)
            self._days = {near: kept for near, kept in self._days.items() if abs(near - day) == 1}
            self._days[day] = hops[np.argsort(hops["leaves"], kind="stable")]
        return self._days[day]


def _nearby_stops(paths: StreetNetwork, metres: Floats, stop_nodes: Ints) -> np.ndarray:
    """For each node, the nearest stops on foot, nearest first. Unused entries are infinitely far."""
    graph = paths.graph(metres)
    found = []
    for first in range(0, len(stop_nodes), 64):
        distances = dijkstra(graph, indices=stop_nodes[first : first + 64], limit=_LONGEST_WALK)
        stops, nodes = np.nonzero(np.isfinite(distances))
        found.append((stops + first, nodes, distances[stops, nodes]))
    stops, nodes, distances = (np.concatenate(column) for column in zip(*found, strict=True))
    order = np.lexsort((distances, nodes))
    position = np.arange(len(order)) - np.searchsorted(nodes[order], nodes[order])
    kept, position = order[position < _STOPS_CONSIDERED], position[position < _STOPS_CONSIDERED]
    nearby = np.zeros((len(paths.nodes), _STOPS_CONSIDERED), dtype=_NEARBY)
    nearby["metres"] = np.inf
    nearby["stop"][nodes[kept], position], nearby["metres"][nodes[kept], position] = stops[kept], distances[kept]
    return nearby


def _journeys(hops: np.ndarray, nearby: np.ndarray, stop_nodes: Ints, asked: np.ndarray) -> np.ndarray:
    """The `_LABEL` at the destination of each journey that is asked for."""
    seconds = asked["second"].copy()
    trips = np.column_stack([asked["origin"], asked["destination"], np.searchsorted(hops["leaves"], seconds)])
    stops, ends = np.zeros(len(stop_nodes), dtype=_LABEL), np.zeros(len(asked), dtype=_LABEL)
    seats = np.zeros(hops["run"].max(initial=0) + 1, dtype=_SEAT)
    _scan(hops, nearby, stop_nodes, trips, seconds, stops, np.zeros(len(stops)), seats, ends)
    return ends


@compiled_in_place
def _scan(
    hops: np.ndarray,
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
        if nearby[origin, 0].metres == np.inf or nearby[destination, 0].metres == np.inf:
            continue
        for stop in range(len(stops)):
            stops[stop].second = last_walk[stop] = np.inf
        for index in range(_STOPS_CONSIDERED):
            near = nearby[origin, index]
            _improve(stops[near.stop], seconds[trip] + near.metres / WALKING, near.metres + 0.0, 0.0)
            near = nearby[destination, index]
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
            if hop.arrives + _CHANGE_SECONDS < stops[hop.end].second:
                for other in range(_STOPS_CONSIDERED):
                    near = nearby[stop_nodes[hop.end], other]
                    if near.metres > _LONGEST_TRANSFER:
                        break
                    ready = hop.arrives + _CHANGE_SECONDS + near.metres / WALKING
                    _improve(stops[near.stop], ready, seat.walked + near.metres, seat.ridden)


@compiled_inline
def _improve(label: np.record, second: float, walked: float, ridden: float) -> None:
    """Replaces a label with this arrival, if it is earlier."""
    if second < label.second:
        label.second, label.walked, label.ridden = second, walked, ridden
