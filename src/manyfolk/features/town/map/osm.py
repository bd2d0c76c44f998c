"""Reads an OpenStreetMap extract."""

from collections.abc import Iterator
from functools import cached_property
from itertools import compress, groupby
from pathlib import Path
from typing import Any

import numpy as np
import osmium

from manyfolk.core.arrays import Floats
from manyfolk.core.errors import InputError, Key
from manyfolk.features.town.map.geometry import Projection, inside
from manyfolk.features.town.map.kinds import KEYS
from manyfolk.features.town.map.map_data import MapData, MapObject, Tags, Way
from manyfolk.features.town.map.osm_limits import HOW_TO_CUT, TooLarge, check_extract, check_outlines, check_streets
from manyfolk.features.town.map.ways import HIGHWAYS

_ENDINGS = (".osm", ".pbf", ".osm.gz", ".osm.bz2")
Point = tuple[float, float]
Line = list[Point]


def read_osm(path: Path, key: Key) -> MapData:
    """Reads an extract's streets, buildings and signals. If it is damaged or too large, the error points to `key`."""
    if not path.name.endswith(_ENDINGS):
        raise InputError(f"{path.name} is not an OpenStreetMap extract. Give a .osm.pbf or a .osm file.", key)
    try:
        check_extract(path.absolute())
        return _Extract(path.absolute()).map_data()
    except TooLarge as error:
        raise InputError(f"{path.name} is too large: {error}. {HOW_TO_CUT}", key) from None
    except (RuntimeError, ValueError, osmium.InvalidLocationError) as error:
        advice = "It may be damaged or cut short: download or export it again."
        raise InputError(f"{path.name} cannot be read ({error}). {advice}", key) from error


class _Extract:
    """The contents of an extract. Nodes, ways and relations take a pass each, since files hold them in any order."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._ways: list[tuple[Tags, list[int], Line, tuple[bool, bool]]] = []
        self._objects: list[tuple[Tags, Line]] = []
        self._holes: dict[int, list[Line]] = {}
        """The courtyards of some objects, by their places in that list."""
        self._signals: Line = []
        self._cut = 0
        locations = osmium.NodeLocationsForWays(osmium.index.create_map("flex_mem"))
        locations.ignore_errors()
        wanted = osmium.filter.KeyFilter("highway", "natural", "waterway", *KEYS)
        for node in self._read(osmium.osm.NODE, locations, wanted):
            self._add_node(node)
        for way in self._read(osmium.osm.WAY, wanted, locations):
            self._add_way(way)
        polygons = [
            (dict(relation.tags), {part.ref: part.role == "inner" for part in relation.members if part.type == "w"})
            for relation in self._read(osmium.osm.RELATION, wanted)
            if relation.tags.get("type") == "multipolygon"
        ]
        members = osmium.filter.IdFilter(ref for _, refs in polygons for ref in refs if ref > 0)
        edges = {way.id: self._line(way) for way in self._read(osmium.osm.WAY, members, locations)}
        check_outlines(sum(len(edges.get(ref, ())) for _, refs in polygons for ref in refs))
        for tags, refs in polygons:
            outer, holes = (
                list(_rings([edges[ref] for ref in refs if edges.get(ref) and refs[ref] == inner]))
                for inner in (False, True)
            )
            middles = np.reshape([np.mean(hole, axis=0) for hole in holes], (-1, 2))
            for ring in outer:
                self._holes[len(self._objects)] = list(compress(holes, inside(middles, np.array(ring))))
                self._objects.append((tags, ring))

    def map_data(self) -> MapData:
        firsts = np.array([line[0] for _, _, line, _ in self._ways] or [(0.0, 0.0)])
        projection = Projection(*np.quantile(firsts, 0.5, axis=0, method="lower").tolist())
        lines = _project(projection, [line for _, _, line, _ in self._ways])
        check_streets(lines)
        ways = [
            Way(tags, np.array(ids), line, cut) for (tags, ids, _, cut), line in zip(self._ways, lines, strict=True)
        ]
        outlines = _project(projection, [line for _, line in self._objects])
        objects = [_map_object(tags, outline) for (tags, _), outline in zip(self._objects, outlines, strict=True)]
        for place, holes in self._holes.items():
            open_area = sum(_map_object({}, hole).area for hole in _project(projection, holes))
            objects[place] = objects[place]._replace(area=max(objects[place].area - open_area, 1))
        notes = [f"{self._cut:,} streets and paths are cut by the edge of the extract."] if self._cut else []
        return MapData(ways, objects, projection.to_metres(np.array(self._signals).reshape(-1, 2)), projection, notes)

    def _read(self, kind: Any, *steps: Any) -> Iterator[Any]:
        processor = osmium.FileProcessor(self._path, kind)
        for step in steps:
            processor.with_filter(step)
        return iter(processor)

    def _add_node(self, node: Any) -> None:
        if node.location.valid():
            if node.tags.get("highway") == "traffic_signals":
                self._signals.append((node.lon, node.lat))
            self._objects.append((dict(node.tags), [(node.lon, node.lat)]))

    def _add_way(self, way: Any) -> None:
        tags = dict(way.tags)
        if tags.get("highway") in HIGHWAYS:
            nodes = [(node.ref, self._point(node)) for node in way.nodes]
            self._cut += not all(point for _, point in nodes)
            for present, group in groupby(nodes, key=lambda node: node[1] is not None):
                stretch = list(group)
                if present and len(stretch) > 1:
                    cut = stretch[0] is not nodes[0], stretch[-1] is not nodes[-1]
                    self._ways.append((tags, [ref for ref, _ in stretch], [at for _, at in stretch if at], cut))
        elif len(way.nodes) > 3 and way.is_closed():
            line = self._line(way)
            if line:
                self._objects.append((tags, line))

    def _line(self, way: Any) -> Line:
        return [point for node in way.nodes if (point := self._point(node))]

    def _point(self, node: Any) -> Point | None:
        """A node's longitude and latitude, or None for a node outside the extract."""
        location = node.location
        if location.valid():
            return location.lon, location.lat
        return self._new_nodes.get(node.ref) if node.ref < 0 else None

    @cached_property
    def _new_nodes(self) -> dict[int, Point]:
        """The positions of nodes with negative ids, which editors give to new ones and osmium's index lacks."""
        nodes = self._read(osmium.osm.NODE)
        return {node.id: (node.lon, node.lat) for node in nodes if node.id < 0 and node.location.valid()}


def _rings(edges: list[Line]) -> Iterator[Line]:
    """Joins a polygon's edges end to end. A ring that the extract cuts is dropped."""
    while edges:
        ring = edges.pop()
        while ring[0] != ring[-1]:
            edge = next((other for other in edges if ring[-1] in (other[0], other[-1])), None)
            if edge is None:
                break
            edges.remove(edge)
            ring = ring + (edge if edge[0] == ring[-1] else edge[::-1])[1:]
        if len(ring) > 3 and ring[0] == ring[-1]:
            yield ring


def _project(projection: Projection, lines: list[Line]) -> list[Floats]:
    points = projection.to_metres(np.array([point for line in lines for point in line]).reshape(-1, 2))
    return np.split(points, np.cumsum([len(line) for line in lines], dtype=int))[:-1]


def _map_object(tags: Tags, outline: Floats) -> MapObject:
    points = outline.tolist()
    if len(points) < 3:
        return MapObject(tags, *points[0])
    xs, ys = zip(*points, strict=True)
    area = abs(sum(xs[i - 1] * ys[i] - xs[i] * ys[i - 1] for i in range(len(xs)))) / 2
    return MapObject(tags, (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2, area, outline)
