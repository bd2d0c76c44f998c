"""Makes the table of places from buildings and points of interest, and infers what their tags leave out."""

import re

import numpy as np
import polars as pl
from scipy.spatial import KDTree

from manyfolk.core.arrays import Flags, Floats
from manyfolk.features.town.map.geometry import inside
from manyfolk.features.town.map.hours import read_hours
from manyfolk.features.town.map.kinds import ASSUMED, FLOORS, HOURS, KINDS, classify
from manyfolk.features.town.map.map_data import MapObject, Tags
from manyfolk.features.town.map.network import StreetNetwork
from manyfolk.features.town.map.ways import MOTORWAY

# Areas that tell kinds of building apart, in square metres.
_SHED, _LARGEST_HOUSE, _FLAT, _LARGEST_VENUE = 30, 450, 90, 20_000
_FARTHEST_METRES = 300
_HOUSES = [f"building={value}" for value in ("house", "detached", "semidetached_house", "semi", "bungalow", "farm")]
_SHEDS_OF_INDUSTRY = [f"building={value}" for value in ("industrial", "warehouse", "factory", "manufacture")]
_SCHEMA = {"x": float, "y": float, "kind": str, "tag": str, "name": str, "hours": str, "area": float}
_KIND, _TAG, _AREA, _LEVELS = pl.col("kind"), pl.col("tag"), pl.col("area"), pl.col("levels")


def find_places(objects: list[MapObject]) -> tuple[pl.DataFrame, list[str]]:
    """The places, as rows of x, y, kind, tag, name, hours, size, dwellings and jobs, and notes for the report."""
    rows = [
        (x, y, *found, tags.get("name"), tags.get("opening_hours"), area, _levels(tags), "building" in tags)
        for tags, x, y, area, _ in objects
        if (found := classify(tags))
    ]
    places = pl.DataFrame(rows, schema={**_SCHEMA, "levels": float, "building": bool}, orient="row")
    places = places.filter((_KIND != "unknown") | (_AREA >= _SHED) | (_AREA == 0))
    points = _points(places)
    campus = _within(points, objects, "amenity", {"school", "college", "university", "hospital"})
    places = places.with_columns(
        business=_within(points, objects, "landuse", {"industrial", "commercial", "retail", "railway", "port"}),
        housing=_within(points, objects, "landuse", {"residential"}),
        hosts=_hosts_venue(places),
    )
    # A campus is one place, and so is a low building with the shops that are mapped inside it.
    bare = _TAG.str.starts_with("building=") & (_KIND != "home")
    places = places.filter(
        ~(bare & (pl.Series(campus) | (pl.col("hosts") & (_LEVELS.fill_null(1) < 2) & (_AREA < 450))))
    )
    unknown = places.select((_KIND == "unknown").sum()).item()
    notes = [f"{unknown:,} buildings have no stated use, which was inferred from their size and the land around them."]
    return _weigh(places), notes if unknown else []


def join_to_streets(
    places: pl.DataFrame, exits: pl.DataFrame, roads: StreetNetwork, paths: StreetNetwork
) -> tuple[pl.DataFrame, list[str]]:
    """Joins places and exits to their nearest nodes. Returns `TownMap.places`, and notes for the report."""
    # Nobody's door opens on a motorway or a slip road.
    local = np.zeros(len(roads.nodes), dtype=bool)
    local[roads.links.filter(pl.col("rank") != MOTORWAY, ~pl.col("slip"))["end"]] = True
    doors = roads.core & local if (roads.core & local).any() else roads.core
    places = places.with_columns(road_node=_nearest(roads, doors, places)[1]).with_columns(road_start="road_node")
    near = _nearest(paths, paths.core, places)[0] < _FARTHEST_METRES + np.sqrt(places["area"].to_numpy())
    notes = [] if near.all() else [f"{(~near).sum():,} places lie far from any connected street, and were left out."]
    exits = exits.with_columns(kind=pl.lit("exit"), tag=pl.lit("exit"), dwellings=0.0, jobs=0.0)
    places = pl.concat([places.filter(near), exits], how="diagonal_relaxed")
    places = _with_hours(_with_every_kind(places, notes), notes)
    named = roads.links.filter(pl.col("name").is_not_null(), pl.col("rank") != MOTORWAY)
    distance, link = KDTree(roads.nodes[named["end"]] * 0.6 + roads.nodes[named["start"]] * 0.4).query(_points(places))
    street = pl.concat([named["name"], pl.Series([None], dtype=pl.String)])[np.where(distance < 200, link, len(named))]
    places = places.with_columns(
        place=pl.int_range(pl.len()), street=street, path_node=_nearest(paths, paths.core, places)[1]
    )
    described = ["place", "x", "y", "kind", "tag", "name", "street", "size", "dwellings", "jobs", "opens", "closes"]
    return places.select(*described, "path_node", "road_node", "road_start"), notes


def _levels(tags: Tags) -> float | None:
    """A building's number of storeys, from its tagged levels or height."""
    for key, per_level in (("building:levels", 1), ("height", 3.3)):
        if number := re.match(r"\d+(\.\d+)?", tags.get(key, "")):
            return min(max(round(float(number[0]) / per_level), 1), 100)
    return None


def _points(places: pl.DataFrame) -> Floats:
    return places.select("x", "y").to_numpy().reshape(-1, 2)


def _nearest(network: StreetNetwork, allowed: Flags, places: pl.DataFrame) -> tuple[Floats, Floats]:
    """The distance from each place to the nearest allowed node, and that node's number."""
    distance, index = KDTree(network.nodes[allowed]).query(_points(places))
    return distance, np.flatnonzero(allowed)[index]


def _within(points: Floats, objects: list[MapObject], key: str, values: set[str]) -> Flags:
    """Which points lie on land that has one of these tags."""
    found = np.zeros(len(points), dtype=bool)
    tree = KDTree(points)
    for item in objects:
        if item.outline is not None and item.tags.get(key) in values and "building" not in item.tags:
            reach = np.abs(item.outline - (item.x, item.y)).max()
            near = np.array(tree.query_ball_point((item.x, item.y), reach, p=np.inf), dtype=int)
            found[near] |= inside(points[near], item.outline)
    return found


def _hosts_venue(places: pl.DataFrame) -> Flags:
    """Which places have a shop or other venue mapped as a point inside them."""
    venues = places.filter(_AREA == 0, ~pl.col("building"), _KIND != "park")
    return KDTree(_points(venues)).query(_points(places))[0] < 0.7 * np.sqrt(places["area"].to_numpy())


def _weigh(places: pl.DataFrame) -> pl.DataFrame:
    """Settles the kind of unknown buildings, and gives each place its size, dwellings and jobs."""
    # Where most buildings are large, this is a city centre, and they are tall and of mixed use.
    buildings = places.filter("building", _AREA > 0)
    crowded = np.zeros(len(places), dtype=bool)
    if len(buildings) >= 20:
        distance, nearest = KDTree(_points(buildings)).query(_points(places), k=20)
        crowded = buildings["area"].to_numpy()[nearest].sum(axis=1) > 0.35 * np.pi * distance[:, -1] ** 2
    large, unknown, housing = _AREA > _LARGEST_HOUSE, _KIND == "unknown", pl.col("housing")
    storeys = pl.when(pl.Series(crowded) & large).then(4).when(_TAG == "building=apartments").then(3).otherwise(1)
    places = places.with_columns(levels=_LEVELS.fill_null(storeys))
    tall = _LEVELS >= 3
    lived_in = (
        pl.when(~unknown)
        .then((_KIND == "home").cast(pl.Float64))
        .when("business")
        .then(0.0)
        .when(tall & large & ~housing)
        .then(0.4)
        .when(~large | (housing & (tall | ~pl.col("hosts"))))
        .then(1.0)
        .otherwise(0.0)
    )
    places = places.with_columns(lived_in=lived_in).with_columns(
        kind=pl.when(~unknown).then(_KIND).when(pl.col("lived_in") == 1).then(pl.lit("home")).otherwise(pl.lit("work"))
    )
    usual = _TAG.replace_strict(FLOORS, default=_by_kind("floor"), return_dtype=pl.Float64)
    floor = (
        pl.when(_AREA == 0)
        .then(usual)
        .when(pl.col("building") & _KIND.is_in(["home", "work", "school"]))
        .then(_AREA * _LEVELS)
        .when("building")
        .then(_AREA.clip(upper_bound=_LARGEST_VENUE))
        # Open ground draws people by its breadth rather than by its area.
        .otherwise((_AREA.sqrt() * 15).clip(upper_bound=pl.min_horizontal(_AREA, _LARGEST_VENUE)))
    )
    size, share = pl.col("size"), pl.col("lived_in")
    house = _TAG.is_in(_HOUSES) | (~large & ~tall & ~_TAG.is_in(["building=terrace", "building=apartments"]))
    roomy = _TAG.is_in(_SHEDS_OF_INDUSTRY) | ((_KIND == "work") & large & (_LEVELS == 1))
    return places.with_columns(size=floor.clip(lower_bound=10)).with_columns(
        dwellings=share * pl.when(house).then(1.0).otherwise((size / _FLAT).clip(lower_bound=1)),
        jobs=(1 - share) * size / pl.when(roomy).then(80.0).otherwise(_by_kind("floor_per_job")),
    )


def _by_kind(field: str) -> pl.Expr:
    return _KIND.replace_strict({kind: float(getattr(usual, field)) for kind, usual in ASSUMED.items()})


def _with_every_kind(places: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """The places, with one of each missing kind added at the middle of the map. It adds to `notes`."""
    missing = [kind for kind in KINDS if kind != "home" and kind not in places["kind"]]
    if not missing:
        return places
    notes.append(f"The map has no place of these kinds, so one of each was put at its middle: {', '.join(missing)}.")
    off_centre = sum((pl.col(axis) - pl.col(axis).median()) ** 2 for axis in "xy")
    middle = places.sort(_KIND == "exit", off_centre).select("x", "y", "road_node", "road_start").head(1)
    added = pl.DataFrame({"kind": missing, "tag": "assumed", "dwellings": 0.0}).join(middle, how="cross")
    added = added.with_columns(size=_by_kind("floor"), jobs=_by_kind("floor") / _by_kind("floor_per_job"))
    return pl.concat([places, added], how="diagonal_relaxed")


def _with_hours(places: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """The places, with the minutes at which each opens and closes on each day. It adds to `notes`."""
    venue = ~_KIND.is_in(["home", "work", "exit"])
    readable = [text for text in places["hours"].drop_nulls().unique() if read_hours(text)]
    stated = venue & pl.col("hours").is_in(readable).fill_null(False)
    usual = _TAG.replace_strict(HOURS, default=_KIND.replace_strict({kind: ASSUMED[kind].hours for kind in KINDS}))
    count, venues = places.select(stated=stated.sum(), venues=venue.sum()).row(0)
    notes.append(f"Opening hours were read for {count:,} of {venues:,} venues, and assumed for the rest.")
    places = places.with_columns(hours=pl.when(stated).then("hours").otherwise(usual))
    week = pl.Array(pl.Int16, 7)
    rows = [(text, *hours) for text in places["hours"].unique() if (hours := read_hours(text))]
    weeks = pl.DataFrame(rows, schema={"hours": pl.String, "opens": week, "closes": week}, orient="row")
    return places.join(weeks, on="hours", maintain_order="left")
