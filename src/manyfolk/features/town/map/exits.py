"""Finds where main roads leave the map."""

import numpy as np
import polars as pl
from scipy.sparse.csgraph import breadth_first_order
from scipy.spatial import KDTree

from manyfolk.core.arrays import Floats
from manyfolk.features.town.map.geometry import headings, lengths
from manyfolk.features.town.map.map_data import Way
from manyfolk.features.town.map.network import StreetNetwork
from manyfolk.features.town.map.ways import TERTIARY, for_cars, rank

_SECTORS = 24


def find_exits(roads: StreetNetwork, ways: list[Way]) -> tuple[pl.DataFrame, list[str]]:
    """The ways out of town, as rows of x, y, name, size, road_node and road_start, and notes for the report."""
    graph = roads.graph()
    middle = int(roads.core.argmax())
    outward, inward = (breadth_first_order(way, middle, return_predecessors=False) for way in (graph, graph.T))
    neighbours = np.diff((graph + graph.T).indptr)
    dead_ends = (neighbours == 1) | (np.diff(graph.indptr) == 0)
    distance, cut = KDTree(roads.nodes).query(_cut_ends(ways))
    dead_ends[cut[distance < 0.01]] = True
    arriving = roads.links.filter(np.isin(roads.links["start"], outward)).sort("rank", maintain_order=True)
    arriving = arriving.unique("end", keep="first", maintain_order=True)
    found = arriving.filter(dead_ends[arriving["end"]], pl.col("rank") <= TERTIARY)
    found = found.filter(np.array([_at_edge(roads.nodes[roads.core] - roads.nodes[end]) for end in found["end"]], bool))
    notes = []
    if found.is_empty():
        ends = roads.nodes[arriving["end"]]
        found = arriving[np.unique([*ends.argmin(axis=0), *ends.argmax(axis=0)])]
        notes.append("No main road leaves the map, so its outermost streets are taken as the ways out of town.")
    at = roads.nodes[found["end"]]
    # People come back by the other carriageway, which ends nearby.
    entries = inward[roads.core[inward] | (neighbours[inward] == 1)]
    exits = found.select(
        x=at[:, 0],
        y=at[:, 1],
        name="name",
        size=pl.col("lanes") * pl.col("speed") * 50,
        road_node="end",
        road_start=entries[KDTree(roads.nodes[entries]).query(at)[1]],
    )
    return exits, notes


def _cut_ends(ways: list[Way]) -> Floats:
    """The points at which a main road would lead on, if the edge of the extract had not cut it."""
    ends = [
        way.points[end]
        for way in ways
        if any(way.cut) and rank(way.tags) <= TERTIARY
        for end, cut, leads_on in zip((0, -1), way.cut, for_cars(way.tags)[::-1], strict=True)
        if cut and leads_on
    ]
    return np.reshape(ends, (-1, 2))


def _at_edge(others: Floats) -> bool:
    """Whether a point is at the town's edge: almost none of the offsets to `others` lie in some quarter circle."""
    sectors = np.histogram(headings(others[lengths(others) > 50]), _SECTORS, (-np.pi, np.pi))[0]
    quarters = sum(np.roll(sectors, shift) for shift in range(_SECTORS // 4))
    return bool(np.min(quarters) <= 0.01 * len(others))
