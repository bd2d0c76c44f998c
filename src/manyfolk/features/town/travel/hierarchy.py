"""Builds a contraction hierarchy: it ranks a network's nodes by its shape alone, and adds shortcuts between them."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array, eye_array
from scipy.sparse.csgraph import depth_first_order, laplacian
from scipy.sparse.linalg import spilu

from manyfolk.core.arrays import Floats, Ints
from manyfolk.features.town.map.network import StreetNetwork


class Hierarchy(NamedTuple):
    """A network's nodes by rank, with enough shortcuts that every quickest route climbs in rank and then falls.

    Edge e joins the ranks `lower[e]` and `upper[e]`; arc 2e runs up it and arc 2e + 1 down.

    The edges above rank r are `first[r]` to `first[r + 1]`, in rising order, and those below it are `below[k]`, for k
    from `first_below[r]` to `first_below[r + 1]`. A rank's lowest edge leads to its parent in a tree, and the others to
    its further ancestors, which `depth` tells apart. From r to `top[r]`, each rank's parent is the next.
    """

    rank: Ints
    first: Ints
    lower: Ints
    upper: Ints
    first_below: Ints
    below: Ints
    depth: Ints
    upper_depth: Ints
    top: Ints
    arc_of_link: Ints
    link_metres: Floats


def build_hierarchy(network: StreetNetwork) -> Hierarchy:
    """A network's hierarchy, which holds for any travel times."""
    count, graph = len(network.nodes), network.graph()
    start, end = network.links["start"].to_numpy(), network.links["end"].to_numpy()
    # The order that keeps a matrix's factors sparse is also the order that needs few shortcuts.
    matrix = csc_array(laplacian(graph + graph.T) + eye_array(count))
    # Only the order is wanted, so the factors keep next to nothing.
    factors = spilu(matrix, 1, 1, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    rank = factors.perm_c.astype(np.int64)
    lower, upper = _with_shortcuts(rank[start], rank[end], count)

    # Each branch of the tree takes consecutive ranks, which keeps its routes together in memory.
    lowest = np.searchsorted(lower, np.arange(count - 1))
    tree = csr_array((np.ones(count - 1), (upper[lowest], lower[lowest])), shape=(count, count))
    renamed = depth_first_order(tree, count - 1, return_predecessors=False)[::-1].argsort()
    rank, edges = renamed[rank], np.sort(renamed[lower] * count + renamed[upper])
    lower, upper = np.divmod(edges, count)
    first, below = np.searchsorted(lower, np.arange(count + 1)), np.argsort(upper, kind="stable")
    parents = upper[first[:-2]]
    depth = np.zeros(count, np.uint32)
    for node in range(count - 2, -1, -1):
        depth[node] = depth[parents[node]] + 1
    tops = np.append(np.flatnonzero(parents != np.arange(1, count)), count - 1)
    start, end = rank[start], rank[end]
    arcs = 2 * np.searchsorted(edges, np.minimum(start, end) * count + np.maximum(start, end)) + (start > end)
    indexes = [rank, first, lower, upper, np.searchsorted(upper[below], np.arange(count + 1)), below]
    indexes += [depth, depth[upper], tops[np.searchsorted(tops, np.arange(count))], arcs]
    # Unsigned indexes are faster, since numba checks every signed one for being negative.
    return Hierarchy._make([*(own.astype(np.uint32) for own in indexes), network.links["metres"].to_numpy().copy()])


def _with_shortcuts(start: Ints, end: Ints, count: int) -> tuple[Ints, Ints]:
    """The lower and the upper rank of each edge, once the higher neighbours of every rank are joined."""
    above: list[set[int]] = [set() for _ in range(count)]
    for node, neighbour in zip(np.minimum(start, end).tolist(), np.maximum(start, end).tolist(), strict=True):
        above[node].add(neighbour)
    for neighbours in above:
        if neighbours:
            parent = min(neighbours)
            above[parent] |= neighbours - {parent}
    lower = np.repeat(np.arange(count), [len(neighbours) for neighbours in above])
    return lower, np.array([node for neighbours in above for node in sorted(neighbours)])
