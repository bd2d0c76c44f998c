"""Decides what a driver meets at the end of each link: a clear road, a give-way line or a signal."""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from manyfolk.core.arrays import Flags, Floats, Ints
from manyfolk.features.town.map.network import StreetNetwork
from manyfolk.features.town.map.ways import MOTORWAY, SERVICE

CLEAR, GIVE_WAY, FIRST_GREEN, SECOND_GREEN = range(4)
# Mappers put a signal on the stop line as often as on the junction, and draw a wide junction as several nodes.
_JUNCTION_METRES = 35.0


def with_controls(roads: StreetNetwork, signals: Floats) -> StreetNetwork:
    """The roads, with a column `control` that says what a driver meets at the end of each link."""
    links = roads.links
    start, end, heading = links["start"].to_numpy(), links["end"].to_numpy(), links["end_heading"].to_numpy()
    rank, way = links["rank"].to_numpy(), links["way"].to_numpy()
    forks = roads.junctions()
    merges = forks & (np.bincount(end, minlength=len(forks)) > 1)

    standing = _standing(links)
    main = _best(standing, end)
    facing = (np.cos(heading - heading[main]) < -0.7) & (rank <= rank[main] + 1)
    has_priority = (way == way[main]) | (facing & ~links["roundabout"].to_numpy()[main]) | (rank[main] == MOTORWAY)
    control = np.where(merges[end] & ~has_priority, GIVE_WAY, CLEAR)

    public = np.bincount(end[rank < SERVICE], minlength=len(forks)) > 1
    group = _signal_groups(roads.nodes, merges & public, signals)
    axis = heading[_best(standing, group[end] + 1)]
    # The more east-west street always goes first, so that neighbouring signals agree.
    first = (np.abs(np.cos(heading - axis)) > 0.707) == (np.abs(np.cos(axis)) > 0.707)
    lights = np.where(group[start] == group[end], CLEAR, np.where(first, FIRST_GREEN, SECOND_GREEN))
    return replace(roads, links=links.with_columns(control=np.where(group[end] >= 0, lights, control)))


def keeps_left(roads: StreetNetwork) -> bool:
    """Whether traffic keeps left, judged by whether the roundabouts turn clockwise. With none, it keeps right."""
    bends = (pl.col("end_heading") - pl.col("start_heading")).sin()
    return bool(roads.links.filter("roundabout").select(bends.sum()).item() < 0)


def _standing(links: pl.DataFrame) -> Ints:
    """Each link's place in the order of precedence, from 0."""
    goes_on = pl.len().over("way", "end") > 1
    keys = links.select(~pl.col("roundabout"), "rank", "slip", (~goes_on).alias("ends"), -pl.col("lanes"), "way")
    return np.argsort(np.lexsort([column.to_numpy() for column in keys][::-1]))


def _best(standing: Ints, group: Ints) -> Ints:
    """For each link, the link that comes first in its group."""
    best = np.full(group.max() + 1, len(standing))
    np.minimum.at(best, group, standing)
    return np.argsort(standing)[best[group]]


def _signal_groups(nodes: Floats, candidates: Flags, signals: Floats) -> Ints:
    """A number for the nodes that one set of signals controls, and -1 elsewhere. Pedestrian lights are left out."""
    group = np.full(len(nodes), -1)
    distance, nearest = KDTree(nodes[candidates]).query(signals)
    lit = np.flatnonzero(candidates)[np.unique(nearest[distance < _JUNCTION_METRES])]
    if len(lit):
        pairs = KDTree(nodes[lit]).query_pairs(_JUNCTION_METRES, output_type="ndarray")
        group[lit] = connected_components(csr_array((np.ones(len(pairs)), pairs.T), shape=(len(lit),) * 2))[1]
    return group
