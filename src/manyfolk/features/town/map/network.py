"""Turns ways into a directed graph, and drops what cannot be reached."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components

from manyfolk.core.arrays import Flags, Floats, Ints
from manyfolk.features.town.map.geometry import headings, lengths
from manyfolk.features.town.map.map_data import Tags, Way
from manyfolk.features.town.map.ways import Uses, is_roundabout, rank


@dataclass(frozen=True)
class StreetNetwork:
    """A directed graph of roads, or of paths for walkers and cyclists.

    Every `core` node can reach every other. The rest lie on one-way roads that lead into the map or out of it.

    `links` has start, end, metres, speed, lanes, walkable, private, rank, slip, roundabout, name, way, start_heading
    and end_heading, and for roads `control`. A link's line runs through `points` from first_point to last_point.
    """

    nodes: Floats
    core: Flags
    links: pl.DataFrame
    points: Floats
    dropped_metres: float

    def junctions(self) -> Flags:
        """The nodes that have three neighbours or more."""
        graph = self.graph()
        return np.diff((graph + graph.T).indptr) > 2

    def graph(self, weights: Floats | None = None) -> csr_array:
        """The links as a sparse matrix of weights. It keeps the lightest of parallel links, and no infinite one."""
        return _graph(self.links, len(self.nodes), weights)


def build_network(ways: list[Way], uses: Callable[[Tags], Uses], link_metres: float) -> StreetNetwork | None:
    """The network of the ways that `uses` allows, or None if they do not make one."""
    directions = ((way, uses(way.tags)) for way in ways)
    usable = [(way, both) for way, both in directions if any(both)]
    if not usable:
        return None
    points, ids, way_of = _points([way for way, _ in usable], link_metres)
    pieces = _pieces(points, ids, way_of, link_metres)
    turned = pieces.rename({"first_point": "last_point", "last_point": "first_point"})
    links = pl.concat(
        part.join(_attributes(usable, direction), on="way", maintain_order="left")
        for direction, part in enumerate([pieces, turned.select(pieces.columns)])
    )
    if links.is_empty():
        return None
    first, last = links["first_point"].to_numpy(), links["last_point"].to_numpy()
    step = np.sign(last - first)
    links = links.with_columns(
        start=ids[first],
        end=ids[last],
        start_heading=headings(points[first + step] - points[first]),
        end_heading=headings(points[last] - points[last - step]),
    )
    return _main_part(links, points, ids)


def _attributes(usable: list[tuple[Way, Uses]], direction: int) -> pl.DataFrame:
    """A row of speed, lanes and other attributes for each way that can be used in this direction."""
    rows = [
        (index, *use, rank(tags), tags["highway"].endswith("_link"), is_roundabout(tags), street_name(tags))
        for index, ((tags, *_), both) in enumerate(usable)
        if (use := both[direction])
    ]
    schema = {"way": int, "speed": float, "lanes": int, "walkable": bool, "private": bool, "rank": int, "slip": bool}
    return pl.DataFrame(rows, schema={**schema, "roundabout": bool, "name": str}, orient="row")


def street_name(tags: Tags) -> str | None:
    return tags.get("name") or tags.get("ref")


def _points(ways: list[Way], link_metres: float) -> tuple[Floats, Ints, Ints]:
    """All the ways' points, with more added along long straights, and each point's id, from 0, and way."""
    points = np.concatenate([way.points for way in ways])
    ids = np.unique(np.concatenate([way.ids for way in ways]), return_inverse=True)[1]
    way_of = np.repeat(np.arange(len(ways)), [len(way.ids) for way in ways])
    onward = np.diff(points, axis=0, append=points[-1:]) * (np.diff(way_of, append=-1) == 0)[:, None]
    parts = (lengths(onward) // link_metres).astype(int) + 1
    source = np.repeat(np.arange(len(points)), parts)
    share = (np.arange(len(source)) - (np.cumsum(parts) - parts)[source]) / parts[source]
    new_ids = np.where(share > 0, ids.max() + np.cumsum(share > 0), ids[source])
    return points[source] + onward[source] * share[:, None], new_ids, way_of[source]


def _pieces(points: Floats, ids: Ints, way_of: Ints, link_metres: float) -> pl.DataFrame:
    """The stretches of each way from one node to the next."""
    begins, ends = np.diff(way_of, prepend=-1) != 0, np.diff(way_of, append=-1) != 0
    along = np.cumsum(lengths(np.diff(points, axis=0, prepend=points[:1])) * ~begins)
    cut = begins | ends | (np.bincount(ids)[ids] > 1)
    junctions = np.flatnonzero(cut)
    stretch = np.cumsum(cut) - 1
    since = along - along[junctions][stretch]
    whole = np.diff(along[junctions], append=along[-1])[stretch]
    part = np.floor(since / np.maximum(whole, 1) * np.ceil(whole / link_metres) + 1e-6)
    cuts = np.flatnonzero(cut | (np.diff(part, prepend=0) > 0))
    first, last = cuts[:-1], cuts[1:]
    pieces = {"way": way_of[first], "first_point": first, "last_point": last}
    metres = np.maximum(along[last] - along[first], 0.1)
    return pl.DataFrame({**pieces, "metres": metres}).filter(~ends[first] & (ids[first] != ids[last]))


def _main_part(links: pl.DataFrame, points: Floats, ids: Ints) -> StreetNetwork | None:
    """The largest strongly connected part of the links, with whatever leads into it or out of it."""
    count = int(ids.max()) + 1
    parts = connected_components(_graph(links.filter("walkable"), count), connection="strong")[1]
    core = parts == np.bincount(parts).argmax()
    graph = _graph(links, count)
    kept = np.zeros(count, dtype=bool)
    for direction in (graph, graph.T):
        kept[breadth_first_order(direction, int(core.argmax()), return_predecessors=False)] = True
    if core.sum() < 2:
        return None
    start, end = links["start"].to_numpy(), links["end"].to_numpy()
    joined = kept[start] & kept[end]
    number = np.cumsum(kept) - 1
    nodes = np.empty((count, 2))
    nodes[ids] = points
    lost = links.filter(~joined).group_by(pl.min_horizontal("first_point", "last_point").alias("piece")).first()
    links = links.with_columns(start=number[start], end=number[end]).filter(joined)
    return StreetNetwork(nodes[kept], core[kept], links, points, float(lost["metres"].sum()))


def _graph(links: pl.DataFrame, count: int, weights: Floats | None = None) -> csr_array:
    weighed = links.select("start", "end", weight=pl.col("metres") if weights is None else pl.Series(weights))
    start, end, weight = weighed.filter(pl.col("weight").is_finite()).group_by("start", "end").min()
    return csr_array((weight.to_numpy(), (start.to_numpy(), end.to_numpy())), shape=(count, count))
