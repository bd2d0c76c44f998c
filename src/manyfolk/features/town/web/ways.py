"""Lines for one person's trips. A run does not record its routes, so each is the shortest way along the roads."""

from functools import lru_cache
from pathlib import Path

import numpy as np
import polars as pl
from pydantic import BaseModel, Field
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial import KDTree

from manyfolk.core.arrays import Floats
from manyfolk.engine.results.run import FinishedRun
from manyfolk.features.town.web.replay import shown_day


class Way(BaseModel):
    """One trip, in minutes from the day's dawn."""

    departs: float
    arrives: float
    points: list[list[int]] = Field(description="The x and y of each bend, in metres.")


class RoadGraph:
    """The table `roads` as a graph of its bends, in the metres of the table `places`."""

    def __init__(self, roads: pl.DataFrame, places: pl.DataFrame) -> None:
        bends = roads.select("link", "longitude", "latitude").explode("longitude", "latitude")
        degrees, nodes = np.unique(bends.select("longitude", "latitude").to_numpy(), axis=0, return_inverse=True)
        # Over a town's width the projection is all but linear, so the places give it.
        known = places.select("longitude", "latitude", one=1.0).to_numpy()
        projection = np.linalg.lstsq(known, places.select("x", "y").to_numpy())[0]
        self._points = np.column_stack([degrees, np.ones(len(degrees))]) @ projection
        is_segment = np.diff(bends["link"].to_numpy()) == 0
        starts, ends = np.unique(np.stack([nodes[:-1], nodes[1:]])[:, is_segment], axis=1)
        metres = np.linalg.norm(self._points[starts] - self._points[ends], axis=1)
        self._graph = sparse.csr_array((metres, (starts, ends)), (len(degrees),) * 2)
        _, parts = connected_components(self._graph, directed=False)
        self._connected = np.flatnonzero(parts == np.bincount(parts).argmax())
        self._nearest = KDTree(self._points[self._connected])

    def way(self, origin: Floats, destination: Floats) -> Floats:
        """The points from one position to another."""
        first, last = self._connected[self._nearest.query([origin, destination])[1]]
        _, onward = dijkstra(self._graph, directed=False, indices=last, return_predecessors=True)
        nodes = [first]
        while nodes[-1] != last:
            nodes.append(onward[nodes[-1]])
        return np.vstack([origin, self._points[nodes], destination])


def ways_of(run: FinishedRun, person: int, arm: str | None, day: int) -> list[Way]:
    """The trips that a person completes on one day of the first replicate."""
    if not run.folder.rows_in("roads"):
        return []
    graph = _road_graph(run.folder.table_file("roads"), run.folder.table_file("places"), run.about["started"])
    shown = shown_day(run, day)
    theirs = (pl.col("person") == person) & (pl.col("arm") == run.checked_arm(arm))
    trips = shown.table("trips", "depart", theirs).drop_nulls(["arrive", "origin", "destination"])
    positions = shown.places.sort("place").select("x", "y").to_numpy()
    return [
        Way(
            departs=trip["minute"],
            arrives=(trip["arrive"] - shown.dawn).total_seconds() / 60,
            points=graph.way(positions[trip["origin"]], positions[trip["destination"]]).round().tolist(),
        )
        for trip in trips.iter_rows(named=True)
    ]


@lru_cache(maxsize=2)
def _road_graph(roads: Path, places: Path, started: str) -> RoadGraph:
    """`started` tells the run from an earlier one in the same folder."""
    return RoadGraph(pl.read_parquet(roads, glob=False), pl.read_parquet(places, glob=False))
