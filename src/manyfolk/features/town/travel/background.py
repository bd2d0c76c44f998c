"""The drives of the residents whom the simulated people stand for.

A vehicle that took the room of a hundred would block a street by itself. So each drive is joined by others like it,
between nearby places and a little later, and the roads fill as the whole town's would.
"""

import numpy as np
import polars as pl

from manyfolk.core.arrays import Ints
from manyfolk.core.randomness import uniform
from manyfolk.features.town.destinations import squares
from manyfolk.features.town.travel.trips import CAR, TAXI, Trips

MOST_CARS_A_VEHICLE = 2.0
_NEARBY_METRES = 1200
_LATER_SECONDS = 3000


class Background:
    """Makes `copies` further drives, on average, for each that a simulated person makes. Their ids are negative."""

    def __init__(self, places: pl.DataFrame, copies: float, seed: int) -> None:
        self._copies, self._seed = copies, seed
        self._square = squares(places.select("x", "y").to_numpy(), _NEARBY_METRES)
        self._by_square = self._square.argsort(kind="stable")
        use = (places["dwellings"] + places["jobs"]).to_numpy()
        self._fixed = places["kind"].is_in(["exit", "outside"]).to_numpy()
        self._cumulative = np.cumsum(np.where(self._fixed, 0, use + 0.1)[self._by_square])
        self._ends = np.append(0, self._cumulative[np.cumsum(np.bincount(self._square)) - 1])

    def beside(self, trips: Trips) -> Trips:
        driven = np.flatnonzero((trips.mode == CAR) | (trips.mode == TAXI))
        keys = trips.second[driven].astype(np.int64) << 24 | trips.id[driven]
        counts = (self._copies + uniform(keys, self._seed, "copies")).astype(int)
        source, number = driven.repeat(counts), np.arange(counts.sum()) - (np.cumsum(counts) - counts).repeat(counts)
        ids = keys.repeat(counts) * (int(self._copies) + 1) + number
        seconds = trips.second[source] + (uniform(ids, self._seed, "later") * _LATER_SECONDS).astype(int)
        ends = self._near(trips.origin[source], ids, "from"), self._near(trips.destination[source], ids, "to")
        return Trips(-1 - ids, *ends, seconds, np.full(len(ids), CAR), np.ones(len(ids), int))

    def _near(self, places: Ints, ids: Ints, purpose: str) -> Ints:
        """A place in the same square as each, drawn by its dwellings and jobs."""
        low, high = self._ends[self._square[places]], self._ends[self._square[places] + 1]
        drawn = np.searchsorted(self._cumulative, high - uniform(ids, self._seed, purpose) * (high - low))
        return np.where(self._fixed[places], places, self._by_square[drawn])
