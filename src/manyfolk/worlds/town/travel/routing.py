"""Quickest routes, by customisable contraction hierarchies (Dibbelt, Strasser and Wagner, 2016).

Nodes are ranked once, from the shape of the network alone. New travel times then take one pass over the shortcuts,
and a route climbs from both of its ends through a hundred or so nodes, with no priority queue.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, eye_array
from scipy.sparse.csgraph import laplacian
from scipy.sparse.linalg import splu

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.compiled import compiled
from manyfolk.worlds.town.map.network import Network


class Hierarchy(NamedTuple):
    """Edge e joins the ranks `lower[e]` and `upper[e]`; arc 2e runs up it and arc 2e + 1 down.

    The edges above rank r are `first[r]` to `first[r + 1]`, in rising order.
    """

    rank: Ints
    first: Ints
    lower: Ints
    upper: Ints
    arc_of_link: Ints
    link_metres: Floats


class Router(NamedTuple):
    """A hierarchy with travel times. An arc is the two arcs in `halves`, or else -1 and a link.

    `best` and `via` are room for the searches from the origin and from the destination.
    """

    hierarchy: Hierarchy
    seconds: Floats
    metres: Floats
    halves: Ints
    best: Floats
    via: Ints


def build_hierarchy(network: Network) -> Hierarchy:
    count, graph = len(network.nodes), network.graph()
    # The order that keeps a matrix's factors sparse is also the order that needs few shortcuts.
    matrix = csc_array(laplacian(graph + graph.T) + eye_array(count))
    rank = splu(matrix, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}).perm_c.astype(np.int64)
    start, end = rank[network.links["start"]], rank[network.links["end"]]
    low, high = np.minimum(start, end), np.maximum(start, end)
    above: list[set[int]] = [set() for _ in range(count)]
    for node, neighbour in zip(low.tolist(), high.tolist(), strict=True):
        above[node].add(neighbour)
    for neighbours in above:
        if neighbours:
            parent = min(neighbours)
            above[parent] |= neighbours - {parent}
    degrees = [len(neighbours) for neighbours in above]
    lower = np.repeat(np.arange(count), degrees)
    upper = np.array([node for neighbours in above for node in sorted(neighbours)])
    arcs = 2 * np.searchsorted(lower * count + upper, low * count + high) + (start > end)
    metres = network.links["metres"].to_numpy(writable=True)
    return Hierarchy(rank, np.cumsum([0, *degrees]), lower.astype(np.uint32), upper.astype(np.uint32), arcs, metres)


def build_router(hierarchy: Hierarchy, link_seconds: Floats) -> Router:
    """A link of infinite seconds is closed."""
    arcs, nodes = 2 * len(hierarchy.upper), len(hierarchy.rank)
    router = Router(
        hierarchy,
        np.full(arcs, np.inf),
        np.zeros(arcs),
        np.zeros((arcs, 2), dtype=np.int32),
        np.full((2, nodes), np.inf),
        np.zeros((2, nodes), dtype=np.int32),
    )
    _customise(router, link_seconds)
    return router


def measure(router: Router, origins: Ints, destinations: Ints) -> tuple[Floats, Floats]:
    """The seconds and metres of each quickest route. Seconds are infinite where there is none."""
    seconds, metres = np.empty(len(origins)), np.zeros(len(origins))
    _measure(router, origins.astype(np.int64), destinations.astype(np.int64), seconds, metres)
    return seconds, metres


@compiled
def _customise(router: Router, link_seconds: Floats) -> None:
    first, upper = router.hierarchy.first, router.hierarchy.upper
    seconds, metres, halves = router.seconds, router.metres, router.halves
    for link in range(len(link_seconds)):
        arc = router.hierarchy.arc_of_link[link]
        if link_seconds[link] < seconds[arc]:
            seconds[arc], metres[arc] = link_seconds[link], router.hierarchy.link_metres[link]
            halves[arc, 0], halves[arc, 1] = -1, link
    for node in range(len(first) - 1):
        for near in range(first[node], first[node + 1]):
            across = first[upper[near]]
            for far in range(near + 1, first[node + 1]):
                while upper[across] != upper[far]:
                    across += 1
                for way in range(2):
                    arc = 2 * across + way
                    down, up = (2 * far + 1, 2 * near) if way else (2 * near + 1, 2 * far)
                    if seconds[down] + seconds[up] < seconds[arc]:
                        seconds[arc], metres[arc] = seconds[down] + seconds[up], metres[down] + metres[up]
                        halves[arc, 0], halves[arc, 1] = down, up


@compiled
def search(router: Router, origin: int, destination: int) -> tuple[float, int]:
    """The seconds from one node to another, and the highest rank on the way. Leaves the way in `via`."""
    first, upper, seconds, best, via = (
        router.hierarchy.first,
        router.hierarchy.upper,
        router.seconds,
        router.best,
        router.via,
    )
    forward, backward, root = router.hierarchy.rank[origin], router.hierarchy.rank[destination], len(first) - 1
    best[0, forward] = best[1, backward] = 0.0
    via[0, forward] = via[1, backward] = -1
    quickest, summit = np.inf, -1
    while forward < root or backward < root:
        node = min(forward, backward)
        if best[0, node] + best[1, node] < quickest:
            quickest, summit = best[0, node] + best[1, node], node
        for side in range(2):
            so_far = best[side, node]
            best[side, node] = np.inf
            if so_far < quickest:
                for edge in range(first[node], first[node + 1]):
                    if so_far + seconds[2 * edge + side] < best[side, upper[edge]]:
                        best[side, upper[edge]] = so_far + seconds[2 * edge + side]
                        via[side, upper[edge]] = 2 * edge + side
        parent = upper[first[node]] if first[node] < first[node + 1] else root
        forward = parent if forward == node else forward
        backward = parent if backward == node else backward
    return quickest, summit


@compiled
def _measure(router: Router, origins: Ints, destinations: Ints, seconds: Floats, metres: Floats) -> None:
    for trip in range(len(origins)):
        seconds[trip], summit = search(router, origins[trip], destinations[trip])
        for side in range(2):
            node = summit
            while node >= 0 and router.via[side, node] >= 0:
                metres[trip] += router.metres[router.via[side, node]]
                node = router.hierarchy.lower[router.via[side, node] // 2]


@compiled
def write_route(router: Router, origin: int, destination: int, route: Ints, stack: Ints) -> int:
    """Fills `route` with as many links as fit, and returns their number. `stack` needs room for twice the nodes."""
    summit = search(router, origin, destination)[1]
    via, lower, halves = router.via, router.hierarchy.lower, router.halves
    if summit < 0:
        return 0
    # The arcs go on the stack last first. Both searches are read from the summit, so those going down are turned.
    size, node = 0, summit
    while via[1, node] >= 0:
        stack[size] = via[1, node]
        size, node = size + 1, lower[via[1, node] // 2]
    for low in range(size // 2):
        stack[low], stack[size - 1 - low] = stack[size - 1 - low], stack[low]
    node = summit
    while via[0, node] >= 0:
        stack[size] = via[0, node]
        size, node = size + 1, lower[via[0, node] // 2]
    count = 0
    while size and count < len(route):
        arc = stack[size - 1]
        if halves[arc, 0] < 0:
            route[count] = halves[arc, 1]
            size, count = size - 1, count + 1
        else:
            stack[size - 1], stack[size] = halves[arc, 1], halves[arc, 0]
            size += 1
    return count
