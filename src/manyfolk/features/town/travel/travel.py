"""Carries a town's people from place to place."""

from collections.abc import Mapping

import numpy as np
from scipy.spatial import KDTree

from manyfolk.core.arrays import Flags, Floats, Ints
from manyfolk.core.errors import InputError, Key, suggest
from manyfolk.core.randomness import uniform
from manyfolk.core.shards import Shards
from manyfolk.features.town.map.geometry import lengths
from manyfolk.features.town.map.town_map import TownMap
from manyfolk.features.town.map.ways import WALKING
from manyfolk.features.town.travel.buses import Buses
from manyfolk.features.town.travel.fares import cents_and_grams
from manyfolk.features.town.travel.hierarchy import build_hierarchy
from manyfolk.features.town.travel.routing import build_router, metres_between, seconds_between
from manyfolk.features.town.travel.traffic import Traffic
from manyfolk.features.town.travel.trips import BIKE, BUS, CAR, MODES, NO_BUS, TAXI, UNREACHABLE, WALK, Arrivals, Trips

_STEP_SECONDS = 600
# The time to get a car out or to park it, and the speed between the door and the road.
_PARKING_SECONDS, _DRIVEWAY_SPEED = 45.0, 4.0
_USUAL_TAXI_WAIT = 300.0
_CODES = range(len(MODES))

_BOOKED = np.dtype([(name, np.int64) for name in Trips._fields])
_ENDED = np.dtype([(name, np.float64 if name in ("metres", "grams") else np.int64) for name in Arrivals._fields])


class Travel:
    """A town's transport by every mode, which takes trips as they depart and returns them as they end.

    Seconds count from the midnight that begins the map's `start`, and places are rows of its `places`.

    Each car takes the road space of `scale` cars, for people who are a sample of the town. Results do not depend on
    how departures are ordered or batched, nor on the steps in which time advances.
    """

    def __init__(self, town: TownMap, seed: int, *, taxis: int = 20, scale: float = 1.0) -> None:
        self._town, self._taxis = town, taxis
        self.now = 0
        self.shards = Shards()
        places = town.places
        self._points = points = places.select("x", "y").to_numpy()
        self._path_node = places["path_node"].to_numpy()
        self._road_nodes = places.select("road_node", "road_start").to_numpy()
        self._to_path = lengths(points - town.paths.nodes[self._path_node])
        self._to_road = lengths(points - town.roads.nodes[self._road_nodes[:, 0]])
        self._parking = _PARKING_SECONDS + self._to_road / _DRIVEWAY_SPEED
        in_town = np.flatnonzero(places["kind"] != "exit")
        self._place_near = in_town[KDTree(points[in_town]).query(town.roads.nodes)[1]]
        stands = in_town[(uniform(np.arange(taxis), seed, "taxi stands") * len(in_town)).astype(int)]
        self._traffic = Traffic(town.roads, seed, self._road_nodes[stands, 1], scale)
        self._path_hierarchy = build_hierarchy(town.paths)
        self._closed_roads = np.zeros(len(town.roads.links), dtype=bool)
        self._set_closed_paths(np.zeros(len(town.paths.links), dtype=bool))
        # A trip waits in `booked`, is `on_road` if it is driven, and is `ending` once its outcome is known.
        self._booked, self._on_road = np.zeros(0, dtype=_BOOKED), np.zeros(0, dtype=_BOOKED)
        self._ending = np.zeros(0, dtype=_ENDED)

    def jams(self) -> dict[str, Floats]:
        """The ends of each road link that has a queue, and the seconds that it adds."""
        roads, slow = self._town.roads, np.flatnonzero(self._traffic.delays)
        (x, y), (to_x, to_y) = (roads.nodes[roads.links[end].to_numpy()[slow]].T for end in ("start", "end"))
        return {"x": x, "y": y, "to_x": to_x, "to_y": to_y, "delay_seconds": self._traffic.delays[slow]}

    def depart(self, trips: Trips) -> None:
        """Books trips that leave at `now` or later."""
        new = np.zeros(len(trips.id), dtype=_BOOKED)
        for name, column in trips._asdict().items():
            new[name] = column
        if (new["second"] < self.now).any():
            raise ValueError(f"A trip leaves at second {new['second'].min()}, and it is already {self.now}.")
        for name, count in (("origin", len(self._to_path)), ("destination", len(self._to_path)), ("mode", len(MODES))):
            if ((new[name] < 0) | (new[name] >= count)).any():
                raise ValueError(f"A trip's {name} must be from 0 to {count - 1}.")
        ids = np.sort(np.concatenate([table["id"] for table in (new, self._booked, self._on_road, self._ending)]))
        if (ids[1:] == ids[:-1]).any():
            raise ValueError("Two trips under way share an id.")
        self._booked = np.concatenate([self._booked, new])

    def advance(self, until: int) -> Arrivals:
        """Runs the clock on to `until`, and returns the trips that have ended by then."""
        while self.now < until:
            then = min(until, self.now + _STEP_SECONDS)
            leaving = self._booked["second"] < then
            if leaving.any():
                self._set_out(self._booked[leaving])
                self._booked = self._booked[~leaving]
            self._park(self._traffic.advance(self.now, then))
            self.now = then
        over = self._ending["second"] <= until
        ended, self._ending = self._ending[over], self._ending[~over]
        order = np.lexsort((ended["id"], ended["second"]))
        return Arrivals(*(ended[name][order] for name in Arrivals._fields))

    @property
    def offered(self) -> Flags:
        """[mode]: whether the town has each mode at all."""
        offered = np.ones(len(MODES), bool)
        offered[BUS] = self._buses is not None
        offered[TAXI] = self._taxis > 0
        return offered

    def expected(self, origins: Ints, destinations: Ints, second: int | Ints) -> Floats:
        """[trip, mode]: the expected seconds of each trip by every mode, as `expected_by` gives them."""
        leaving = np.broadcast_to(second, len(origins))
        return np.column_stack(
            [self.expected_by(np.full(len(origins), mode), origins, destinations, leaving) for mode in _CODES]
        )

    def expected_by(self, modes: Ints, origins: Ints, destinations: Ints, leaving: Ints) -> Floats:
        """Each trip's seconds from door to door in the present traffic, or infinity if its mode cannot serve."""
        seconds = np.empty(len(origins))
        for mode in np.unique(modes):
            some = modes == mode
            start, end = origins[some], destinations[some]
            if mode in (CAR, TAXI):
                driven = seconds_between(self._traffic.router, self._road_nodes[start, 1], self._road_nodes[end, 0])
                wait = 0.0
                if mode == TAXI:
                    wait = _USUAL_TAXI_WAIT if self._taxis else np.inf
                seconds[some] = driven + self._parking[start] + self._parking[end] + wait
            else:
                seconds[some] = self._plan(mode, start, end, leaving[some])[0]
        return seconds

    def close(self, street: str | Ints, *, paths: bool = False, key: Key = ()) -> None:
        """Closes a named street, or rows of `roads.links`, to cars and taxis.

        With `paths`, a named street is closed to walkers and cyclists too. Whoever is on it may finish their link.
        """
        roads, on_foot = self._links_of(street, key)
        self._closed_roads |= roads
        self._traffic.set_closed(self._closed_roads)
        if paths or not roads.any():
            self._set_closed_paths(self._closed_paths | on_foot)

    def reopen(self, street: str | Ints, *, key: Key = ()) -> None:
        """Opens a named street, or rows of `roads.links`, to everyone again."""
        roads, on_foot = self._links_of(street, key)
        self._closed_roads &= ~roads
        self._traffic.set_closed(self._closed_roads)
        if (self._closed_paths & on_foot).any():
            self._set_closed_paths(self._closed_paths & ~on_foot)

    def state(self) -> dict[str, np.ndarray]:
        """Copies of all that changes, which `numpy.savez` can store without pickling."""
        own = {"now": self.now, "closed_roads": self._closed_roads, "closed_paths": self._closed_paths}
        own |= {"booked": self._booked, "on_road": self._on_road, "ending": self._ending}
        return {name: np.array(value) for name, value in own.items()} | self._traffic.state()

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        """Takes up the `state` of a `Travel` that was made with the same arguments."""
        self.now = int(state["now"].item())
        self._closed_roads = state["closed_roads"].copy()
        self._booked, self._on_road, self._ending = (state[name].copy() for name in ("booked", "on_road", "ending"))
        self._traffic.restore(state)
        if not np.array_equal(state["closed_paths"], self._closed_paths):
            self._set_closed_paths(state["closed_paths"].copy())

    def _links_of(self, street: str | Ints, key: Key) -> tuple[Flags, Flags]:
        """Which road links, and which path links, belong to a street."""
        if not isinstance(street, str):
            roads = np.zeros_like(self._closed_roads)
            roads[street] = True
            return roads, np.zeros_like(self._closed_paths)
        names = [network.links["name"] for network in (self._town.roads, self._town.paths)]
        roads, paths = (name.str.to_lowercase().eq_missing(street.strip().lower()).to_numpy() for name in names)
        if not (roads.any() or paths.any()):
            known = sorted({street for name in names for street in name.drop_nulls()})
            raise InputError(f"The map has no street named {street!r}. {suggest(street, known)}", key)
        return roads, paths

    def _set_closed_paths(self, closed: Flags) -> None:
        """Closes exactly these path links, and rebuilds the routers for walking, cycling and the bus."""
        paths, timetable = self._town.paths, self._town.timetable
        metres = np.where(closed, np.inf, paths.links["metres"])
        walkable = np.where(paths.links["walkable"], metres, np.inf)
        self._closed_paths = closed
        self._path_routers = {
            WALK: build_router(self._path_hierarchy, walkable / WALKING),
            BIKE: build_router(self._path_hierarchy, metres / paths.links["speed"].to_numpy()),
        }
        self._buses = Buses(timetable, self._town.start.weekday(), paths, walkable) if timetable else None

    def _plan(self, mode: int, origins: Ints, destinations: Ints, leaving: Ints) -> tuple[Floats, Floats, Floats]:
        """Seconds, metres and metres ridden, for the modes that traffic does not hold up."""
        start, end = self._path_node[origins], self._path_node[destinations]
        doors = (self._to_path[origins] + self._to_path[destinations]) * (origins != destinations)
        nothing = np.zeros(len(origins))
        if mode != BUS:
            router = self._path_routers[mode]
            seconds, metres = seconds_between(router, start, end), metres_between(router, start, end)
            locking = _PARKING_SECONDS if mode == BIKE else 0
            return seconds + doors / WALKING + locking, metres + doors, nothing
        if self._buses is None:
            return nothing + np.inf, nothing, nothing
        found = self._buses.journeys(start, end, leaving + self._to_path[origins] / WALKING, self.shards)
        seconds = found["second"] + self._to_path[destinations] / WALKING - leaving
        return seconds, found["walked"] + found["ridden"] + doors, found["ridden"]

    def _set_out(self, trips: np.ndarray) -> None:
        """Starts trips. Those on foot, by bicycle and by bus are worked out at once, and the rest join the traffic."""
        for mode in (WALK, BIKE, BUS):
            some = trips[trips["mode"] == mode]
            if len(some):
                seconds, metres, ridden = self._plan(mode, some["origin"], some["destination"], some["second"])
                went = np.isfinite(seconds)
                failure = np.where(went, 0, NO_BUS if mode == BUS else UNREACHABLE)
                place = np.where(went, some["destination"], some["origin"])
                second = some["second"] + np.where(went, seconds, 0)
                self._end(some, second, place, failure, metres * went, ridden * went, np.zeros(len(some)))
        driven = trips[(trips["mode"] == CAR) | (trips["mode"] == TAXI)]
        origins, destinations = driven["origin"], driven["destination"]
        pulling_out = driven["second"] + self._parking[origins]
        ends = self._road_nodes[origins], self._road_nodes[destinations]
        self._traffic.add(driven["id"], pulling_out, *ends, driven["mode"] == TAXI)
        self._on_road = np.concatenate([self._on_road, driven])

    def _park(self, vehicles: np.ndarray) -> None:
        """Ends the trips of the vehicles that have stopped, at their destination or else at the nearest place."""
        if not len(vehicles):
            return
        vehicles = vehicles[np.argsort(vehicles["id"])]
        over = np.isin(self._on_road["id"], vehicles["id"])
        trips, self._on_road = self._on_road[over], self._on_road[~over]
        trips = trips[np.argsort(trips["id"])]
        arrived = vehicles["failure"] == 0
        left = arrived | (vehicles["metres"] > 0)
        place = np.select([arrived, left], [trips["destination"], self._place_near[vehicles["node"]]], trips["origin"])
        metres = (vehicles["metres"] + self._to_road[trips["origin"]] + self._to_road[place] * arrived) * left
        on_foot = lengths(self._points[place] - self._town.roads.nodes[vehicles["node"]])
        second = vehicles["ready"] + np.select([arrived, left], [self._parking[place], on_foot / WALKING], 0)
        self._end(trips, second, place, vehicles["failure"], metres, metres, vehicles["empty_metres"])

    def _end(
        self,
        trips: np.ndarray,
        second: Floats,
        place: Ints,
        failure: Ints,
        metres: Floats,
        ridden: Floats,
        empty: Floats,
    ) -> None:
        """Stores the outcomes of trips, for `advance` to return once their seconds have come."""
        ended = np.zeros(len(trips), dtype=_ENDED)
        ended["id"], ended["place"], ended["failure"], ended["metres"] = trips["id"], place, failure, metres
        ended["second"] = np.maximum(np.ceil(second), trips["second"] + 1)
        ended["cents"], ended["grams"] = cents_and_grams(trips["mode"], trips["party"], ridden, empty)
        self._ending = np.concatenate([self._ending, ended])
