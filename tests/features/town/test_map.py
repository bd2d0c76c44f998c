import gzip
from datetime import date

import numpy as np
import osmium
import polars as pl
import pytest
from toy_map import Sketch, calls, degrees, feed, high_street, load, place

from manyfolk.core.errors import InputError
from manyfolk.features.town.map.hours import read_hours
from manyfolk.features.town.map.junctions import CLEAR, FIRST_GREEN, GIVE_WAY, SECOND_GREEN, keeps_left
from manyfolk.features.town.map.kinds import KINDS
from manyfolk.features.town.map.ways import CYCLING, WALKING, for_cars, for_walkers_and_cyclists
from manyfolk.features.town.travel.travel import Travel
from manyfolk.features.town.travel.trips import BIKE, BUS, CAR, WALK


def row(town, name):
    return town.places.row(place(town, name), named=True)


def test_the_generated_town_follows_its_seed_and_houses_its_people():
    small, large = load(people=2000), load(people=20_000)
    assert small.places.equals(load(people=2000).places)
    assert not small.places.equals(load(people=2000, seed=2).places)
    assert large.places["dwellings"].sum() == pytest.approx(20_000 / 2.4, rel=0.05)
    assert len(large.roads.links) > 2 * len(small.roads.links)
    assert small.roads.links["name"].null_count() == 0


@pytest.mark.parametrize("people", [1, 3000])
def test_a_generated_town_of_any_size_has_every_kind_of_place(people):
    places = load(people=people).places
    assert set(places.filter(pl.col("tag") != "assumed")["kind"]) == set(KINDS)


def test_places_keep_their_true_position(tmp_path):
    town = high_street().load(tmp_path)
    east = row(town, "east")
    assert town.projection.to_degrees(np.array([east["x"], east["y"]])) == pytest.approx(degrees(6000, 10), abs=1e-6)
    assert (east["kind"], east["tag"], east["street"], east["dwellings"]) == (
        "home",
        "building=house",
        "East Street",
        1,
    )
    assert east["size"] == pytest.approx(100, rel=0.01)


def test_every_form_of_an_extract_gives_the_same_places(tmp_path):
    def described(path):
        return load(path).places.filter(pl.col("kind") == "home").select("name", "street").sort("name").rows()

    path = high_street().save(tmp_path)
    expected = described(path)
    (tmp_path / "town.osm.gz").write_bytes(gzip.compress(path.read_bytes()))
    assert described(tmp_path / "town.osm.gz") == described(as_pbf(path)) == expected
    assert described(high_street().save(tmp_path, backwards=True)) == expected
    assert described(high_street(sign=-1).save(tmp_path)) == expected


def as_pbf(path):
    with osmium.SimpleWriter(path.with_suffix(".osm.pbf")) as writer:
        for item in osmium.FileProcessor(path):
            writer.add(item)
    return path.with_suffix(".osm.pbf")


def test_islands_are_left_out_and_nobody_lives_in_a_one_way_trap(tmp_path):
    sketch = high_street()
    sketch.road("Island Road", (0, 3000), (500, 3000))
    sketch.house("marooned", 100, 3010)
    sketch.road("Trap", (3000, 0), (3000, 200), oneway="yes")
    sketch.house("trapped", 3010, 200)
    town = sketch.load(tmp_path)
    assert "marooned" not in town.places["name"]
    assert "Island Road" not in town.roads.links["name"]
    home, other = np.array([place(town, "trapped")]), np.array([place(town, "west")])
    assert np.isfinite(Travel(town, 1).expected(home, other, 0)[0, CAR])
    notes = " ".join(town.notes)
    assert "0.5 km of road does not join" in notes
    assert "1 places lie far" in notes


def test_a_gap_in_a_way_is_not_bridged(tmp_path):
    sketch = high_street()
    sketch.road("Loop", (0, 0), (0, -200), None, (6000, -200), (6000, 0), highway="primary")
    town = sketch.load(tmp_path)
    assert town.roads.links.filter(name="Loop")["metres"].sum() == pytest.approx(4 * 200, rel=0.01)
    assert town.places.filter(kind="exit")["name"].to_list() == ["Loop", "Loop"]
    assert "1 streets and paths are cut" in town.notes[0]


def test_a_motorway_exit_is_reached_by_one_carriageway_and_left_by_the_other(tmp_path):
    sketch = high_street()
    sketch.road("Out", (6000, 0), (8000, -10), highway="motorway")
    sketch.road("In", (8000, 10), (6000, 0), highway="motorway")
    town = sketch.load(tmp_path)
    assert town.places.filter(kind="exit")["name"].to_list() == ["Out"]
    ends = np.array([place(town, "Out"), place(town, "east")])
    assert Travel(town, 1).expected(ends, ends[::-1], 0)[:, CAR] == pytest.approx([300, 300], rel=0.05)


def test_untagged_buildings_get_a_use_from_their_size_and_their_land(tmp_path):
    sketch = high_street()
    sketch.square(500, 100, 150, landuse="industrial")
    sketch.square(4000, 100, 150, amenity="school", name="campus")
    buildings = {"cottage": (100, 10), "shed": (150, 4), "hall": (250, 40), "unit": (500, 10), "classroom": (4000, 20)}
    for name, (x, side) in buildings.items():
        sketch.square(x, 60, side, building="yes", name=name)
    sketch.square(800, 20, building="garage", name="garage")
    town = sketch.load(tmp_path)
    kinds = dict(town.places.filter(pl.col("name").is_in([*buildings, "garage", "campus"]))["name", "kind"].rows())
    assert kinds == {"cottage": "home", "hall": "work", "unit": "work", "campus": "school"}
    assert row(town, "hall")["jobs"] > row(town, "unit")["jobs"] > row(town, "cottage")["jobs"] == 0
    assert set(town.places["kind"]) == set(KINDS)
    assert "one of each was put at its middle: shop, food" in " ".join(town.notes)


def test_a_polygon_is_joined_from_its_edges(tmp_path):
    sketch = high_street()
    sketch.polygon([[(0, 20), (100, 20), (100, 120)], [(0, 20), (0, 120), (100, 120)]], leisure="park", name="green")
    town = sketch.load(tmp_path)
    assert row(town, "green")["kind"] == "park"
    assert town.areas["kind"].to_list() == ["park"]


def test_places_open_by_their_tags_or_else_by_their_kind(tmp_path):
    sketch = high_street()
    sketch.point((100, 10), amenity="pub", name="late", opening_hours="Su 20:00-02:00")
    sketch.point((200, 10), amenity="bank", name="vague", opening_hours="by appointment")
    town = sketch.load(tmp_path)
    hours = {"Monday 01:00": 1, "Monday 10:00": 10, "Sunday 10:00": 154, "Sunday 21:00": 165}
    for name, expected in (("late", ["Monday 01:00", "Sunday 21:00"]), ("vague", ["Monday 10:00"]), ("west", [*hours])):
        assert [when for when, hour in hours.items() if town.open_at(hour * 3600)[place(town, name)]] == expected


@pytest.mark.parametrize(
    ("text", "monday", "sunday"),
    [
        ("24/7", (0, 1440), (0, 1440)),
        ("Mo-Fr 9:00-12:00, 13:00-17:30; PH off", (540, 1050), (0, 0)),
        ("08:00-20:00; Su off", (480, 1200), (0, 0)),
        ("Sa-Mo 10:00-11:00", (600, 660), (600, 660)),
        ("Mo,We 08:00-09:00, Su 18:00-01:00", (480, 540), (1080, 1500)),
    ],
)
def test_simple_opening_hours_are_read(text, monday, sunday):
    week = list(zip(*read_hours(text), strict=True))
    assert (week[0], week[6]) == (monday, sunday)


@pytest.mark.parametrize("text", ["", "sunrise-sunset", "Apr-Oct Mo 10:00-12:00", "Mo 10:00+", "Mo 10:00-99:00"])
def test_other_opening_hours_are_not_guessed_at(text):
    assert read_hours(text) is None


def test_tags_decide_who_may_go_which_way():
    along, against = for_cars({"highway": "primary", "oneway": "-1", "lanes": "3", "maxspeed": "30 mph"})
    assert (along, against.lanes, round(against.speed, 1)) == (None, 3, 13.4)
    assert [use.lanes for use in for_cars({"highway": "primary", "lanes": "4", "maxspeed": "signals"})] == [2, 2]
    assert not any(for_cars({"highway": "residential", "access": "no", "bus": "yes"}))
    assert not any(for_walkers_and_cyclists({"highway": "motorway_link"}))
    assert [use.speed for use in for_walkers_and_cyclists({"highway": "service", "oneway": "yes"})] == [
        CYCLING,
        WALKING,
    ]


@pytest.mark.parametrize(("lights", "main", "side"), [(False, CLEAR, GIVE_WAY), (True, FIRST_GREEN, SECOND_GREEN)])
def test_a_side_road_gives_way_unless_a_signal_stands_near(tmp_path, lights, main, side):
    sketch = Sketch()
    sketch.road("Main", (-100, 0), (-15, 0), (0, 0), (100, 0), highway="primary")
    sketch.road("Side", (0, -100), (0, 0), (0, 100))
    sketch.house("home", 50, 10)
    if lights:
        sketch.point((-15, 0), highway="traffic_signals")
    roads = sketch.load(tmp_path).roads
    arriving = roads.links.filter(roads.junctions()[roads.links["end"]])
    assert set(arriving["name", "control"].rows()) == {("Main", main), ("Side", side)}


def test_an_extract_without_roads_or_homes_is_refused(tmp_path):
    homes, roads = Sketch(), Sketch()
    homes.house("home", 0, 10)
    homes.way((0, 0), (100, 0), highway="footway")
    roads.road("Road", (0, 0), (100, 0))
    for sketch, fault in ((Sketch(), "no roads"), (homes, "no roads"), (roads, "no homes")):
        with pytest.raises(InputError, match=rf"town\.osm has {fault}.*Export") as caught:
            sketch.load(tmp_path)
        assert caught.value.key == ("worlds", "town", "map")


@pytest.mark.parametrize("kept", [0, 0.1, 0.5, 0.95])
def test_a_truncated_extract_is_refused(tmp_path, kept):
    text = high_street().save(tmp_path)
    for path in (as_pbf(text), text):
        path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
        with pytest.raises(InputError, match=rf"{path.name} cannot be read.*cut short"):
            load(path)


def test_the_wrong_file_is_named(tmp_path):
    high_street().save(tmp_path)
    with pytest.raises(InputError, match=r"Did you mean 'town\.osm'"):
        load(tmp_path / "twon.osm")
    with pytest.raises(InputError, match="not an OpenStreetMap extract"):
        load(feed(tmp_path))
    with pytest.raises(InputError, match="needs the streets"):
        load(None, feed(tmp_path))
    with pytest.raises(InputError, match="not a zip file"):
        load(tmp_path / "town.osm", tmp_path / "town.osm")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"stops": ["stop_id,stop_lon,stop_lat", "W,11,50"]}, "outside the map: its nearest stop is about 65.5 km"),
        ({"stops": ["stop_id;stop_lon;stop_lat", "W;10;50"]}, "lacks the column stop_id in stops.txt"),
        ({"stop_times": None}, "no stop_times.txt"),
        ({"stop_times": calls("first,W,1,8 am")}, "'8 am' as departure_time on line 2 of stop_times.txt"),
        ({"stop_times": calls("first,W,1,08:00:00")}, "no trip that calls at two stops"),
        (
            {"frequencies": ["trip_id,start_time,end_time,headway_secs", "first,5:00,0:30,600"]},
            "'first' in frequencies",
        ),
        ({"calendar": None}, "neither calendar.txt nor calendar_dates.txt"),
        ({"calendar": None, "calendar_dates": ["service_id,date,exception_type", "x,20240304,1"]}, "in no calendar"),
    ],
)
def test_a_faulty_feed_is_refused(tmp_path, changes, message):
    with pytest.raises(InputError, match=message) as caught:
        high_street().load(tmp_path, feed(tmp_path, **changes))
    assert caught.value.key == ("worlds", "town", "transit")


def test_calls_at_unknown_stops_are_counted(tmp_path):
    rows = calls("first,W,1,08:00:00", "   ", "first,m,2,08:10:00", "first,E,3,08:20:00")
    town = high_street().load(tmp_path, feed(tmp_path, stop_times=rows))
    assert "1 rows of stop_times.txt name an unknown trip or an unplaced stop" in " ".join(town.notes)


def test_trips_that_no_calendar_has_are_counted(tmp_path):
    trips = ["trip_id,service_id", "first,weekdays", "tight,Weekdays", "second,fair"]
    dates = ["service_id,date,exception_type", "fair,20241225,1"]
    assert "1 trips never run" in " ".join(
        high_street().load(tmp_path, feed(tmp_path, trips=trips, calendar_dates=dates)).notes
    )


def test_a_feed_for_other_dates_gives_its_own(tmp_path):
    with pytest.raises(InputError, match="covers 2024-01-01 to 2024-06-30: set `start`"):
        high_street().load(tmp_path, feed(tmp_path), start=date(2020, 9, 14))
    assert "No bus runs on 2 of the 7 days" in high_street().load(tmp_path, feed(tmp_path)).notes[-1]


@pytest.mark.parametrize("name", ["san_francisco", "helsinki", "pikesville", "newport"])
def test_on_a_real_map_every_place_can_be_reached_and_left(survey_data, name):
    buses = survey_data / "maps" / "newport_gtfs.zip" if name == "newport" else None
    town = load(survey_data / "maps" / f"{name}.osm.pbf", buses, start=date(2023, 6, 13))
    assert set(town.places.filter(pl.col("tag") != "assumed")["kind"]) == set(KINDS)
    assert keeps_left(town.roads) == (name == "newport")
    places = town.places["place"].to_numpy()
    seconds = Travel(town, 1).expected(places, np.random.default_rng(0).permutation(places), 9 * 3600)
    assert np.isfinite(seconds[:, [WALK, BIKE, CAR]]).all()
    assert (np.isfinite(seconds[:, BUS]).mean() > 0.1) == (name == "newport")
