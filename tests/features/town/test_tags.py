"""What the less common tags of a map, and fields of a timetable, mean for travel."""

import numpy as np
import pytest
from toy_map import Sketch, calls, degrees, feed, high_street, place

from manyfolk.features.town.map.hours import read_hours
from manyfolk.features.town.map.ways import for_cars, for_walkers_and_cyclists
from manyfolk.features.town.travel.travel import Travel
from manyfolk.features.town.travel.trips import BUS, CAR

EIGHT = 8 * 3600


def seconds(town, origin, destination, mode):
    ends = (np.array([place(town, name)]) for name in (origin, destination))
    return Travel(town, 1).expected(*ends, EIGHT - 60)[0, mode] - 60


@pytest.mark.parametrize(
    "changes",
    [
        {"trips": ["trip_id,service_id,block_id", "first,weekdays,7", "tight,weekdays,7", "second,weekdays,"]},
        {"transfers": ["from_stop_id,to_stop_id,transfer_type", "M,M,1"]},
        {"transfers": ["from_trip_id,to_trip_id,transfer_type", "first,tight,4"]},
    ],
)
def test_a_through_bus_or_a_timed_transfer_needs_no_minute_to_change(tmp_path, changes):
    assert seconds(high_street().load(tmp_path, feed(tmp_path, **changes)), "west", "east", BUS) == pytest.approx(
        908, abs=2
    )


def test_a_rider_finds_a_stop_beyond_thirty_nearer_platforms(tmp_path):
    sketch = high_street()
    sketch.road("Stop Lane", *((-10 * n, 0) for n in range(31)))
    sketch.road("Stop Lane", (-300, 0), (-300, 50))
    at = {"W": (-300, 50), "M": (3000, 0), "E": (6000, 0)} | {f"P{n}": (n, 0) for n in range(30)}
    stops = ["stop_id,stop_lon,stop_lat", *(f"{name},{','.join(map(str, degrees(*xy)))}" for name, xy in at.items())]
    rows = calls("first,W,1,08:05:00", "first,M,2,08:15:00", *(f"second,P{n},{n},05:{n:02}:00" for n in range(30)))
    town = sketch.load(tmp_path, feed(tmp_path, stops=stops, stop_times=rows))
    assert seconds(town, "west", "middle", BUS) == pytest.approx(908, abs=2)


@pytest.mark.parametrize("access", ["private", "destination"])
def test_a_private_road_carries_only_those_who_go_there(tmp_path, access):
    sketch = Sketch()
    sketch.road("Long Way", (-100, 0), (0, 0), (0, 1000), (1000, 1000), (1000, 0), (1100, 0))
    sketch.road("Short Cut", (0, 0), (500, 0), (1000, 0), access=access)
    for name, x in (("west", -100), ("lodge", 500), ("east", 1100)):
        sketch.house(name, x, -10)
    town = sketch.load(tmp_path)
    near, far = (seconds(town, "west", name, CAR) for name in ("lodge", "east"))
    assert far - near == pytest.approx(260, abs=40)


def test_speed_zones_bus_lanes_and_motorroads():
    road = {"highway": "primary", "oneway": "yes"}
    assert for_cars(road | {"maxspeed": "DE:zone30"})[0].speed == pytest.approx(30 / 3.6)
    assert for_cars(road | {"lanes": "3", "lanes:psv": "1"})[0].lanes == 2
    assert any(for_walkers_and_cyclists(road)) and not any(for_walkers_and_cyclists(road | {"motorroad": "yes"}))


def test_the_small_hours_belong_to_the_evening_before():
    opens, closes = read_hours("00:00-01:00,12:00-00:00")
    assert (set(opens), set(closes)) == ({12 * 60}, {25 * 60})


def test_a_courtyard_is_no_floor_area(tmp_path):
    sketch = high_street()
    rings = [
        [(500 + dx * side, 100 + dy * side) for dx, dy in ((-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1))]
        for side in (20, 10)
    ]
    sketch.polygon(rings[:1], rings[1:], building="house", name="block")
    town = sketch.load(tmp_path)
    assert town.places["size"][place(town, "block")] == pytest.approx(1600 - 400, rel=0.01)
