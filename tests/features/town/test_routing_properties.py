import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import floyd_warshall

from manyfolk.features.town.map.network import StreetNetwork
from manyfolk.features.town.travel.hierarchy import build_hierarchy
from manyfolk.features.town.travel.routing import build_router, metres_between, seconds_between, write_route

NODES = 9
ENDS = st.tuples(st.integers(0, NODES - 1), st.integers(0, NODES - 1)).filter(lambda ends: ends[0] != ends[1])


@given(st.lists(st.tuples(ENDS, st.sampled_from([1.0, 2.0, 3.0, 50.0, np.inf])), min_size=1, max_size=30))
def test_routes_are_quickest_on_any_streets_with_ties_twins_islands_and_closures(streets):
    # A network is of one piece, so closed streets join whatever is apart.
    streets = [*streets, *(((node, node + 1), np.inf) for node in range(NODES - 1))]
    ends, seconds = (np.array(part) for part in zip(*streets, strict=True))
    links = pl.DataFrame({"start": ends[:, 0], "end": ends[:, 1], "metres": 10.0 + np.arange(len(ends))})
    nodes = np.indices((3, 3), float).reshape(2, -1).T
    router = build_router(build_hierarchy(StreetNetwork(nodes, np.ones(NODES, bool), links, nodes, 0.0)), seconds)
    direct = np.full((NODES, NODES), np.inf)
    np.minimum.at(direct, tuple(ends.T), seconds)
    origins, goals = np.indices(direct.shape).reshape(2, -1)
    found, metres = seconds_between(router, origins, goals), metres_between(router, origins, goals)
    assert found == pytest.approx(floyd_warshall(direct).ravel())

    route = np.zeros(NODES, np.int32)
    for trip in np.flatnonzero(np.isfinite(found)):
        taken = route[: write_route(router, origins[trip], goals[trip], route)]
        assert [origins[trip], *ends[taken, 1]] == [*ends[taken, 0], goals[trip]]
        assert (seconds[taken].sum(), (10.0 + taken).sum()) == (found[trip], metres[trip])
