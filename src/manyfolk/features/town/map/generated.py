"""Makes up a town: a round grid of streets, cut by a river, with a centre, an industrial edge and bus lines.

A city is made of districts, each with a centre and an edge of its own, since one centre for all would lock its roads.
"""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.randomness import generator
from manyfolk.features.town.map.geometry import Projection, lengths
from manyfolk.features.town.map.map_data import MapData, MapObject, Tags, Way
from manyfolk.features.town.map.timetable import Timetable, hops_between

_BLOCK, _CITY_BLOCK = 150.0, 200.0
_MAIN_EVERY = 5
_RIVER_ROW = -3
_MOST_HOUSES = 30_000
_DISTRICT = 50_000
"""The most people in one district of a city."""
_TREES = (
    "Alder Ash Aspen Beech Birch Cedar Cherry Chestnut Cypress Elm Fir Hawthorn Hazel Hickory Holly Juniper Larch "
    "Laurel Linden Magnolia Maple Myrtle Oak Olive Pine Poplar Rowan Spruce Sycamore Walnut Willow Yew"
)
# Tag, name, residents for each one, square metres, and how far from the centre they spread.
_VENUES = (
    ("amenity=school", "School", 2500, 3000, 0.9),
    ("shop=supermarket", "Market", 4000, 1800, 0.7),
    ("shop=convenience", "Corner Store", 1200, 150, 1.0),
    ("shop=clothes", "Outfitters", 1500, 250, 0.3),
    ("shop=hardware", "Hardware", 4000, 600, 0.6),
    ("amenity=restaurant", "Kitchen", 900, 180, 0.5),
    ("amenity=cafe", "Cafe", 1200, 90, 0.6),
    ("amenity=fast_food", "Grill", 1500, 120, 0.8),
    ("amenity=pub", "Tavern", 2000, 200, 0.6),
    ("leisure=fitness_centre", "Gym", 4000, 700, 0.7),
    ("amenity=cinema", "Cinema", 20_000, 1200, 0.2),
    ("amenity=library", "Library", 12_000, 800, 0.4),
    ("amenity=community_centre", "Community Hall", 6000, 600, 0.9),
    ("amenity=doctors", "Clinic", 2500, 300, 0.7),
    ("amenity=pharmacy", "Pharmacy", 4000, 200, 0.6),
    ("amenity=bank", "Bank", 4000, 250, 0.3),
    ("amenity=post_office", "Post Office", 10_000, 300, 0.4),
    ("amenity=hospital", "Hospital", 40_000, 8000, 0.6),
    ("amenity=place_of_worship", "Chapel", 1800, 400, 0.9),
    ("building=office", "Offices", 250, 1400, 0.35),
)


class GeneratedTown:
    """A made-up town for so many people. Street corners are (column, row) on its grid, with the centre at (0, 0)."""

    def __init__(self, people: int, seed: int) -> None:
        self._people = people
        self._random = generator(seed, "town")
        self._is_city = people > _DISTRICT
        self._block = _CITY_BLOCK if self._is_city else _BLOCK
        # Larger towns are denser, up to a district: 10,000 people take 3.3 km from side to side, and a million 28 km.
        metres = 11 * _BLOCK * (min(people, _DISTRICT) / 10_000) ** 0.39 * math.sqrt(max(people / _DISTRICT, 1))
        self._radius = max(round(metres / self._block), 6)
        self._span = np.arange(-self._radius - 2, self._radius + 3)
        self._shifts = self._random.normal(0, 5, (len(self._span), len(self._span), 2))
        self._districts = _sunflower(math.ceil(people / _DISTRICT))
        self._mains_reach = self._radius * (0.95 if self._is_city else 0.8)

    def map_data(self) -> MapData:
        """The town's streets, buildings, parks and signals, in the form that an extract gives."""
        mains = self._span[self._span % _MAIN_EVERY == 0]
        crossings = np.array([(column, row) for column in mains for row in mains])
        signals = self._at(crossings[lengths(crossings) < self._mains_reach])
        objects = [*self._land(), *self._homes(), *self._venues()]
        note = f"No map was given, so a town {2 * self._radius * self._block / 1000:.1f} km across was generated."
        map_data = MapData(self._ways(), objects, signals, Projection(0.0, 0.0), [note])
        # A city's trips are long enough to begin and end at corners.
        return replace(map_data, link_metres=2 * self._block) if self._is_city else map_data

    def timetable(self) -> Timetable:
        """A line along every main street, from 06:00 to 23:00: every 15 minutes, or 30 at weekends."""
        stops: dict[tuple[int, int], int] = {}
        calls = []
        run = 0
        for line in self._span[(self._span % _MAIN_EVERY == 0) & (np.abs(self._span) < self._mains_reach)]:
            for east_west in (True, False):
                corners = self._street(line, east_west)
                halts = corners[np.isin(corners[:, 0 if east_west else 1] % _MAIN_EVERY, (0, 2))]
                numbers = np.array([stops.setdefault((column, row), len(stops)) for column, row in halts])
                for route in (numbers, numbers[::-1]):
                    firsts = np.arange(6 * 3600, 23 * 3600, 900) + (line * 67 + east_west * 300) % 900
                    runs = np.repeat(np.arange(len(firsts)), len(route))
                    seconds = (firsts[:, None] + round(70 * self._block / _BLOCK) * np.arange(len(route))).ravel()
                    columns = {"run": run + runs, "service": runs % 2, "stop": np.tile(route, len(firsts))}
                    calls.append(pl.DataFrame({**columns, "arrives": seconds, "leaves": seconds}))
                    run += len(firsts)
        points = self._at(np.array(list(stops)))
        hops = hops_between(pl.concat(calls).with_columns(boards=True, alights=True, connects=False), points)
        weekdays = np.array([[True] * 7, [True] * 5 + [False] * 2])
        return Timetable(points, hops, weekdays, np.array([[-1, 2**31]] * 2), np.empty((0, 3), dtype=int))

    def _at(self, corners: Ints) -> Floats:
        """The positions of street corners, in metres."""
        return corners * self._block + self._shifts[corners[:, 0] - self._span[0], corners[:, 1] - self._span[0]]

    def _street_at(self, y: float) -> str:
        return _street_name(round(y / self._block), east_west=True)

    def _street(self, line: int, east_west: bool) -> Ints:
        """The corners along one line of the grid. A few main streets run on past the edge of town."""
        corners = np.column_stack([self._span, np.full(len(self._span), line)])
        if not east_west:
            corners = corners[:, ::-1]
        leaves_town = line % ((1 if self._is_city else 2) * _MAIN_EVERY) == 0 and abs(line) < 0.6 * self._radius
        return corners[lengths(corners) <= self._radius + (2.5 if leaves_town else 0.5)]

    def _ways(self) -> list[Way]:
        ways = []
        for line in range(-self._radius, self._radius + 1):
            for east_west in (True, False):
                corners = self._street(line, east_west)
                main = line % _MAIN_EVERY == 0
                tags = {"highway": "residential", "name": _street_name(line, east_west), "maxspeed": "35"}
                if main and abs(line) < self._mains_reach:
                    lanes = "4" if line == 0 or self._is_city else "2"
                    tags |= {"highway": "secondary" if line else "primary", "maxspeed": "50", "lanes": lanes}
                    if self._is_city:
                        # Main streets are one-way, in alternate directions, so no turn waits for oncoming traffic.
                        tags |= {"oneway": "-1" if line // _MAIN_EVERY % 2 else "yes", "oneway:bicycle": "no"}
                gaps = self._random.random(len(corners)) < (0 if main else 0.1)
                if not main and not east_west:
                    gaps |= corners[:, 1] == _RIVER_ROW + 1  # Only main streets bridge the river.
                for first, last in pairwise([0, *np.flatnonzero(gaps), len(corners)]):
                    if last - first > 1:
                        part = corners[first:last]
                        ways.append(Way(tags, part[:, 0] * len(self._span) + part[:, 1], self._at(part)))
        return ways

    def _plots(self, count: int, spread: float, centre: tuple[float, float] = (0, 0)) -> Floats:
        """Points beside the east-west streets, in each district in turn."""
        angle = self._random.uniform(0, 2 * np.pi, count)
        reach = self._random.random(count) ** 0.6 * spread
        within = np.array([np.cos(angle), np.sin(angle)]) * reach + np.array(centre)[:, None]
        middles = self._districts[np.arange(count) % len(self._districts)].T
        x, y = (middles + within / math.sqrt(len(self._districts))) * (self._radius - 0.5)
        side = self._random.choice([-1, 1], count) * self._random.uniform(18, 35, count)
        return np.column_stack([x * self._block, np.round(y) * self._block + side])

    def _homes(self) -> list[MapObject]:
        households = max(self._people / 2.4, 50)
        houses = min(round(households * 0.75), _MOST_HOUSES)
        blocks = min(round((households - houses) / 12), _MOST_HOUSES // 3)
        footprint = (households - houses) / blocks * 30
        return [
            *(MapObject({"building": "house"}, x, y, 110) for x, y in self._plots(houses, 1.0)),
            *(MapObject({"building": "apartments"}, x, y, footprint) for x, y in self._plots(blocks, 0.7)),
        ]

    def _venues(self) -> list[MapObject]:
        objects = []
        works = ("building=industrial", "Works", 1000, 5000, 0.2)
        for venue in (*_VENUES, works):
            tag, name, residents, floor, spread = venue
            key, value = tag.split("=")
            plots = self._plots(
                max(round(self._people / residents), 1), spread, (0.45, -0.6) if venue is works else (0, 0)
            )
            for (x, y), size in zip(plots, floor * self._random.lognormal(-0.08, 0.4, len(plots)), strict=True):
                objects.append(
                    MapObject({"building": "yes", key: value, "name": f"{self._street_at(y)} {name}"}, x, y, size)
                )
        return objects

    def _land(self) -> list[MapObject]:
        """The river and the parks."""
        square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
        middle = (_RIVER_ROW + 0.5) * self._block
        objects = [
            MapObject({"natural": "water"}, 0, middle, 1, square * ((self._radius + 2) * self._block, 25) + (0, middle))
        ]
        blocks = np.unique(self._plots(max(self._people // 1500, 3), 0.9) // self._block, axis=0)
        for x, y in (blocks + (blocks[:, 1:] == _RIVER_ROW) * (0, 1) + 0.5) * self._block:
            tags: Tags = {"leisure": "park", "name": f"{self._street_at(y)} Park"}
            objects.append(MapObject(tags, x, y, 110 * 70, square * (55, 35) + (x, y)))
        return objects


def _sunflower(count: int) -> Floats:
    """The centres of `count` equal discs, spread evenly over a disc of radius 1 that has their total area."""
    turns = np.arange(count) * np.pi * (3 - math.sqrt(5))
    reach = np.sqrt((np.arange(count) + 0.5) / (count - 0.5)) * (1 - 1 / math.sqrt(count))
    return np.column_stack([np.cos(turns), np.sin(turns)]) * reach[:, None]


def _street_name(line: int, east_west: bool) -> str:
    if line == 0:
        return "Main Street" if east_west else "Central Avenue"
    if east_west:
        trees = _TREES.split()
        lap, tree = divmod(2 * abs(line) - 1 - (line > 0), len(trees))
        return f"{trees[tree]} {('Street', 'Road', 'Lane', 'Way', 'Drive', 'Row', 'Terrace', 'Walk')[lap % 8]}"
    number = abs(line)
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{'East' if line > 0 else 'West'} {number}{ending} Avenue"
