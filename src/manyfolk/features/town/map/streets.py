"""Finds the links of a named street, or of its stretch between two others."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from manyfolk.core.arrays import Flags
from manyfolk.core.errors import InputError, Key, suggest
from manyfolk.features.town.map.network import StreetNetwork
from manyfolk.features.town.map.town_map import TownMap

_MEETING_METRES = 60.0
"""Two streets meet if they come this near, since a roundabout or a slip road between them has a name of its own."""
_OFF_THE_STREET = 5.0
"""How many times longer a link of another name counts, in the way from one end of a stretch to the other."""


def links_of(town: TownMap, street: str, between: Sequence[str] = (), key: Key = ()) -> tuple[Flags, Flags]:
    """Which road links, and which path links, belong to a street. A stretch of it has only road links."""
    roads, paths = _named(town.roads, street), _named(town.paths, street)
    if not (roads.any() or paths.any()):
        known = sorted({name for own in (town.roads, town.paths) for name in own.links["name"].drop_nulls()})
        raise InputError(f"The map has no street named {street!r}. {suggest(street, known)}", key)
    if not between:
        return roads, paths
    if not roads.any():
        raise InputError(f"No car drives on {street}. To close it to walkers and cyclists, leave out `between`.", key)
    stretch = _stretch(town, roads, [_meeting(town, roads, street, other, key) for other in between])
    if not stretch.any():
        raise InputError(f"No part of {street} lies between {' and '.join(between)}. Name two further apart.", key)
    return stretch, paths & False


def road_lines(town: TownMap) -> pl.DataFrame:
    """The table `roads`: each link's line, in the direction of its traffic."""
    first, last = (town.roads.links[end].to_numpy() for end in ("first_point", "last_point"))
    counts = np.abs(last - first) + 1
    link = np.arange(len(counts)).repeat(counts)
    points = first[link] + np.sign(last - first)[link] * (np.arange(len(link)) - (np.cumsum(counts) - counts)[link])
    longitude, latitude = town.projection.to_degrees(town.roads.points[points]).round(6).T
    lines = pl.DataFrame({"link": link, "longitude": longitude, "latitude": latitude})
    return lines.group_by("link", maintain_order=True).all().hstack(town.roads.links.select("metres", street="name"))


def _named(network: StreetNetwork, street: str) -> Flags:
    return network.links["name"].str.to_lowercase().eq_missing(street.strip().lower()).to_numpy()


def _nodes(network: StreetNetwork, links: Flags) -> np.ndarray:
    return np.unique(network.links.filter(links).select("start", "end").to_numpy())


def _meeting(town: TownMap, links: Flags, street: str, other: str, key: Key) -> np.ndarray:
    """The nodes of a street at which another meets it."""
    network, own = town.roads, _nodes(town.roads, links)
    theirs = _nodes(network, links_of(town, other, key=key)[0] & ~links)
    metres = KDTree(network.nodes[theirs]).query(network.nodes[own])[0]
    if metres.min() > _MEETING_METRES:
        crossing = network.links.filter(~links, np.isin(network.links["start"], own))["name"].drop_nulls()
        raise InputError(f"{other} does not meet {street}. {suggest(other, sorted(set(crossing)))}", key)
    return own[metres <= (0 if metres.min() == 0 else _MEETING_METRES)]


def _stretch(town: TownMap, links: Flags, ends: Sequence[np.ndarray]) -> Flags:
    """The street's links on a way from one end to the other, with those of a carriageway beside it."""
    network = town.roads
    graph = network.graph(network.links["metres"].to_numpy() * np.where(links, 1, _OFF_THE_STREET))
    one, other = (dijkstra(graph, directed=False, indices=own, min_only=True) for own in ends)
    whole = one[ends[1]].min()
    inside = (np.maximum(one, other) <= 1.1 * whole) & (one + other <= 1.2 * whole)
    inside &= (np.minimum(one, other) > 0) & (np.maximum(one, other) < whole) | (np.minimum(one, other) == 0)
    found: Flags = links & inside[network.links["start"]] & inside[network.links["end"]] & (whole > 0)
    return found
