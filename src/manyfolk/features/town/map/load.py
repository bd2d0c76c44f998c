"""Builds a town's map from its files, or from none."""

from datetime import date
from pathlib import Path

import polars as pl

from manyfolk.core.errors import InputError, Key, suggest
from manyfolk.features.town.map import ways
from manyfolk.features.town.map.exits import find_exits
from manyfolk.features.town.map.generated import GeneratedTown
from manyfolk.features.town.map.gtfs import read_gtfs
from manyfolk.features.town.map.junctions import FIRST_GREEN, keeps_left, with_controls
from manyfolk.features.town.map.kinds import KINDS, scenery
from manyfolk.features.town.map.map_data import MapData
from manyfolk.features.town.map.network import StreetNetwork, build_network, street_name
from manyfolk.features.town.map.osm import read_osm
from manyfolk.features.town.map.places import find_places, join_to_streets
from manyfolk.features.town.map.timetable import Timetable
from manyfolk.features.town.map.town_map import TownMap

_LINE = {"x": pl.List(pl.Float64), "y": pl.List(pl.Float64)}


def load_map(
    osm: Path | None,
    gtfs: Path | None,
    *,
    people: int,
    start: date,
    days: int,
    seed: int,
    key: Key = ("worlds", "town"),
) -> TownMap:
    """Builds the map from an extract and a feed, or generates one.

    `people` and `seed` shape only a generated town. Errors point to `map` and `transit` under `key`.
    """
    map_key, transit_key = (*key, "map"), (*key, "transit")
    _require(osm, map_key)
    _require(gtfs, transit_key)
    if osm:
        data, timetable, source = read_osm(osm, map_key), None, osm.name
    elif gtfs:
        raise InputError(f"{gtfs.name} needs the streets that it serves. Give an extract as `map` too.", transit_key)
    else:
        town = GeneratedTown(people, seed)
        data, timetable, source = town.map_data(), town.timetable(), "The generated town"

    roads = build_network(data.ways, ways.for_cars, data.link_metres)
    paths = build_network(data.ways, ways.for_walkers_and_cyclists, data.link_metres)
    if roads is None or paths is None:
        advice = "Export a larger area, with its ways tagged `highway` and all their nodes."
        raise InputError(f"{source} has no roads that people can drive and walk along. {advice}", map_key)
    roads = with_controls(roads, data.signals)
    exits, exit_notes = find_exits(roads, data.ways)
    found, use_notes = find_places(data.objects)
    places, place_notes = join_to_streets(found, exits, roads, paths)
    if "home" not in places["kind"]:
        advice = "Export an area where people live, and keep its ways tagged `building`."
        raise InputError(f"{source} has no homes beside its roads. {advice}", map_key)

    notes = [*data.notes, _inventory(places, roads)]
    if osm:
        notes += [*_road_notes(data, roads), *exit_notes, *use_notes, *place_notes]
    if gtfs:
        timetable, bus_notes = read_gtfs(gtfs, transit_key, data.projection, paths.nodes[paths.core], start, days)
        notes += bus_notes
    elif osm:
        notes.append("No timetable was given as `transit`, so there are no buses.")
    return TownMap(places, roads, paths, *_drawing(data), timetable, data.projection, start, tuple(notes))


def other_timetable(town: TownMap, gtfs: Path, days: int, key: Key) -> Timetable:
    """The timetable of another feed on the same map."""
    _require(gtfs, key)
    return read_gtfs(gtfs, key, town.projection, town.paths.nodes[town.paths.core], town.start, days)[0]


def _require(path: Path | None, key: Key) -> None:
    if path and not path.exists():
        nearby = sorted(file.name for file in path.parent.glob("*") if file.suffix == path.suffix)
        raise InputError(f"There is no file {path}. {suggest(path.name, nearby) if nearby else ''}".strip(), key)


def _inventory(places: pl.DataFrame, roads: StreetNetwork) -> str:
    """A note on the map's length of road and its numbers of places."""
    counts = dict(places["kind"].value_counts().rows())
    kinds = ", ".join(f"{counts[kind]:,} {kind}" for kind in KINDS)
    metres = roads.links.group_by(pl.min_horizontal("first_point", "last_point").alias("piece")).first()["metres"].sum()
    return f"The map has {metres / 1000:,.0f} km of road and {len(places):,} places: {kinds}."


def _road_notes(data: MapData, roads: StreetNetwork) -> list[str]:
    """Notes on what the extract says of its roads, and on what had to be assumed."""
    driven = [way.tags for way in data.ways if any(ways.for_cars(way.tags))]
    limits = sum(ways.speed_limit(tags) is not None for tags in driven) / len(driven)
    lanes = sum("lanes" in tags for tags in driven) / len(driven)
    signals = roads.links.filter(pl.col("control") >= FIRST_GREEN)["end"].n_unique()
    notes = [
        f"{limits:.0%} of roads have a speed limit and {lanes:.0%} a count of lanes; the rest follow from their class.",
        f"{signals:,} junctions have signals, with assumed timings. At the others, the lesser road gives way.",
        f"Traffic is taken to keep {'left, as the roundabouts turn clockwise' if keeps_left(roads) else 'right'}.",
    ]
    if roads.dropped_metres >= 50:
        notes.append(f"{roads.dropped_metres / 1000:,.1f} km of road does not join the rest, and was left out.")
    if trapped := (~roads.core).sum():
        notes.append(f"{trapped:,} road nodes can only be entered or only be left, so no place but an exit uses them.")
    return notes


def _drawing(data: MapData) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The tables `streets` and `areas` of a `TownMap`."""
    streets = [(street_name(way.tags), ways.rank(way.tags), *way.points.T.tolist()) for way in data.ways]
    areas = [
        (kind, *site.outline.T.tolist())
        for site in data.objects
        if site.outline is not None and (kind := scenery(site.tags))
    ]
    return (
        pl.DataFrame(streets, schema={"name": pl.String, "rank": pl.Int64, **_LINE}, orient="row"),
        pl.DataFrame(areas, schema={"kind": pl.String, **_LINE}, orient="row"),
    )
