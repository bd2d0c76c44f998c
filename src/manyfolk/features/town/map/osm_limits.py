"""Refuses an OpenStreetMap extract that is too large, before any of it is held."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from manyfolk.core.arrays import Floats
from manyfolk.core.child import Child, OutOfMemory, OutOfTime
from manyfolk.core.machine import machine_bytes
from manyfolk.features.town.map.geometry import lengths

MOST_NODES, MOST_FEATURES, MOST_PARTS, MOST_TEXT = 10_000_000, 2_000_000, 20_000_000, 10**9
MOST_STREET_KM = 500_000
COUNTING_SECONDS, COUNTING_MEMORY = 20, 1_500_000_000
HOW_TO_CUT = (
    "Cut out the town, for example with osmium-tool: osmium extract --bbox WEST,SOUTH,EAST,NORTH FILE -o town.osm.pbf"
)
_HARMLESS_XML = 5_000_000
"""Plain XML of this many bytes cannot hold enough to matter."""
_FEATURE_BYTES, _PART_BYTES = 1_000, 250
_CHUNK = 1_000_000


class TooLarge(Exception):
    """An extract is past a limit, which the message names."""


def check_extract(path: Path) -> None:
    """Counts what the extract holds. A child process unpacks it, since a few bytes can stand for any amount."""
    if path.suffix == ".osm" and path.stat().st_size < _HARMLESS_XML:
        return
    with closing(Child("manyfolk.features.town.map.osm_process", str(path), str(COUNTING_SECONDS))) as child:
        try:
            with child.limited(COUNTING_SECONDS, COUNTING_MEMORY):
                _count(iter(lambda: child.output.read(_CHUNK), b""))
                failure = child.failure()
        except OutOfTime:
            raise TooLarge(f"it takes over {COUNTING_SECONDS} seconds to unpack, which is the limit") from None
        except OutOfMemory:
            raise TooLarge(f"it takes over {COUNTING_MEMORY / 1e9} GB to unpack, which is the limit") from None
    if failure:
        raise RuntimeError(failure)


def check_outlines(points: int) -> None:
    """Refuses too many points in multipolygons. Any number of them can share one long way, and each copies it."""
    _check(points, MOST_PARTS, "points in the outlines of its multipolygons")


def check_streets(lines: Iterable[Floats]) -> None:
    """Refuses too great a length of streets. They are cut into links, so even one with two nodes takes memory."""
    metres = sum(lengths(line[1:] - line[:-1]).sum() for line in lines)
    _check(metres / 1000, MOST_STREET_KM, "km of streets and paths")


def _count(chunks: Iterable[bytes]) -> None:
    """Counts the objects in a stream of OPL text, and raises `TooLarge` at the first limit that they pass.

    In OPL, each object is a line. A node has ` x`, after a bare ` T` if it has no tags, and lists have commas.
    """
    nodes = bare_nodes = objects = commas = size = 0
    memory = machine_bytes()
    before = b""
    for chunk in chunks:
        nodes += (before[-1:] + chunk).count(b" x")
        bare_nodes += (before + chunk).count(b" T x")
        objects += chunk.count(b"\n")
        commas += chunk.count(b",")
        size += len(chunk)
        before = chunk[-3:]
        features = objects - bare_nodes
        _check(nodes, MOST_NODES, "nodes")
        _check(features, MOST_FEATURES, "ways, relations and tagged nodes")
        _check(commas + features, MOST_PARTS, "tags, points of ways and members of relations")
        _check(size, MOST_TEXT, "characters of data")
        if features * _FEATURE_BYTES + commas * _PART_BYTES + size > memory:
            raise TooLarge(f"it needs more than this machine's {memory / 1e9:.1f} GB of memory")


def _check(count: float, most: int, unit: str) -> None:
    if count > most:
        raise TooLarge(f"it has over {most:,} {unit}, which is the limit")
