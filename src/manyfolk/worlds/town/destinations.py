"""A gravity model: attractiveness over distance, among the places that are open and about as far as wanted."""

import numpy as np

from manyfolk.core.arrays import Flags, Floats, Ints
from manyfolk.worlds.town.anchors.outings import BAND_STARTS, DETOUR

_GRID = 24
"""Trips that start in the same square of this grid share their chances."""
_NEAREST = 150.0
_MOST_PLACES = 1500
NOWHERE = -1


def band_of(straight: Floats) -> Ints:
    return np.searchsorted(BAND_STARTS, straight * DETOUR)


def squares(points: Floats, side: float) -> Ints:
    """The number of the square that each point lies in."""
    return np.unique((points // side).astype(int), axis=0, return_inverse=True)[1].ravel()


class Destinations:
    def __init__(self, points: Floats, attractions: Floats) -> None:
        """Of many places, such as homes, an even sample by attractiveness stands for all."""
        places, ladder = np.flatnonzero(attractions), np.cumsum(attractions[attractions > 0])
        self.places, self._attractions = places, attractions[places]
        if len(places) > _MOST_PLACES:
            drawn = np.searchsorted(ladder, (np.arange(_MOST_PLACES) + 0.5) / _MOST_PLACES * ladder[-1])
            self.places, counts = np.unique(places[drawn], return_counts=True)
            self._attractions = counts.astype(float)
        self._square = squares(points, max(np.ptp(points, axis=0).max() / _GRID, _NEAREST))
        middles = (
            np.column_stack([np.bincount(self._square, axis) for axis in points.T]) / np.bincount(self._square)[:, None]
        )
        metres = np.linalg.norm(middles[:, None] - points[self.places], axis=2)
        self._bands = band_of(metres).astype(np.int8)
        self._pulls = (self._attractions / metres.clip(_NEAREST)).astype(np.float32)

    def choose(self, origins: Ints, bands: Ints, luck: Floats, available: Flags | None = None) -> Ints:
        """Where a band holds nothing, the nearest one that does serves instead."""
        usable = np.ones(len(self.places), bool) if available is None else available[self.places]
        if not usable.any():
            return np.full(len(origins), NOWHERE)
        pairs, pair_of = np.unique(self._square[origins] * 8 + bands, return_inverse=True)
        # Of two bands equally far off, the shorter.
        misses = np.abs(4 * (self._bands[pairs // 8][:, usable] - (pairs % 8).astype(np.int8)[:, None]) + 1)
        pulls = self._pulls[pairs // 8][:, usable] * (misses == misses.min(axis=1, keepdims=True))
        ladders = np.cumsum(pulls, axis=1, dtype=float)
        ladders = ladders / ladders[:, -1:] + 2 * np.arange(len(pairs))[:, None]
        found = np.searchsorted(ladders.ravel(), 2 * pair_of + luck * (1 - 1e-9), "right") - pair_of * ladders.shape[1]
        return self.places[usable][found]
