"""Small OpenStreetMap extracts and GTFS feeds, drawn in metres."""

import zipfile
from datetime import date
from xml.sax.saxutils import quoteattr

import numpy as np

from manyfolk.features.town.map.geometry import Projection
from manyfolk.features.town.map.load import load_map

MONDAY = date(2024, 3, 4)
ORIGIN = Projection(10.0, 50.0)


def degrees(x, y):
    return ORIGIN.to_degrees(np.array([x, y], dtype=float)).tolist()


class Sketch:
    """Ways meet where they share a point. None among a way's points is a node that the extract lacks."""

    def __init__(self, sign=1):
        self.sign, self.ids, self.nodes, self.ways, self.relations = sign, {}, {}, [], []

    def point(self, at, **tags):
        if at is None:
            return 999_999
        number = self.ids.setdefault(at, self.sign * (len(self.ids) + 1))
        if tags or number not in self.nodes:
            lon, lat = degrees(*at)
            self.nodes[number] = f'<node id="{number}" lon="{lon:.7f}" lat="{lat:.7f}">{_tags(tags)}</node>'
        return number

    def way(self, *points, **tags):
        refs = "".join(f'<nd ref="{self.point(at)}"/>' for at in points)
        self.ways.append(f'<way id="{len(self.ways) + 1}">{refs}{_tags(tags)}</way>')
        return len(self.ways)

    def road(self, name, *points, **tags):
        self.way(*points, **{"highway": "residential", "maxspeed": "36", "name": name, **tags})

    def square(self, x, y, side=10, **tags):
        corners = [(x + dx * side / 2, y + dy * side / 2) for dx, dy in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
        self.way(*corners, corners[0], **tags)

    def house(self, name, x, y):
        self.square(x, y, building="house", name=name)

    def polygon(self, edges, holes=(), **tags):
        members = "".join(f'<member type="way" ref="{self.way(*edge)}" role="outer"/>' for edge in edges)
        members += "".join(f'<member type="way" ref="{self.way(*edge)}" role="inner"/>' for edge in holes)
        self.relations.append(f'<relation id="1">{members}{_tags({"type": "multipolygon", **tags})}</relation>')

    def save(self, folder, backwards=False):
        lines = [*self.nodes.values(), *self.ways, *self.relations][:: -1 if backwards else 1]
        path = folder / "town.osm"
        path.write_text("\n".join(['<osm version="0.6">', *lines, "</osm>"]), encoding="utf-8")
        return path

    def load(self, folder, gtfs=None, start=MONDAY, days=7):
        return load(self.save(folder), gtfs, start, days)


def _tags(tags):
    return "".join(f"<tag k={quoteattr(key)} v={quoteattr(value)}/>" for key, value in tags.items())


def load(osm=None, gtfs=None, start=MONDAY, days=7, people=2000, seed=1):
    return load_map(osm, gtfs, people=people, start=start, days=days, seed=seed)


def place(town, name):
    return town.places["name"].to_list().index(name)


def high_street(sign=1):
    """6 km of straight road at 10 m/s, with a longer way round its second kilometre."""
    sketch = Sketch(sign)
    sketch.road("West Street", (0, 0), (1000, 0))
    sketch.road("Bridge", (1000, 0), (1500, 0), (2000, 0))
    sketch.road("East Street", (2000, 0), (3000, 0), (6000, 0))
    sketch.road("Back Lane", (1000, 0), (1000, 500), (2000, 500), (2000, 0))
    for name, x in (("west", 0), ("middle", 3000), ("east", 6000)):
        sketch.house(name, x, 10)
    return sketch


def feed(folder, inside="", **changes):
    """On weekdays, one bus from west to middle at 08:00, and two on from there. None leaves a file out."""
    stops = [f"{name},{','.join(map(str, degrees(x, 0)))}" for name, x in (("W", 0), ("M", 3000), ("E", 6000))]
    files = {
        "stops": ["stop_id,stop_lon,stop_lat", *stops],
        "trips": ["trip_id,service_id", "first,weekdays", "tight,weekdays", "second,weekdays"],
        "stop_times": calls(
            "first,W,1,08:00:00",
            "first,M,2,08:10:00",
            "tight,M,1,08:10:10",
            "tight,E,2,08:15:00",
            "second,M,1,08:20:00",
            "second,E,2,08:30:00",
        ),
        "calendar": [
            "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date",
            "weekdays,1,1,1,1,1,0,0,20240101,20240630",
        ],
    }
    with zipfile.ZipFile(folder / "buses.zip", "w") as archive:
        for name, lines in (files | changes).items():
            if lines is not None:
                archive.writestr(f"{inside}{name}.txt", "\n".join(lines))
    return folder / "buses.zip"


def calls(*rows, more=""):
    return [f"trip_id,stop_id,stop_sequence,departure_time{more}", *rows]
