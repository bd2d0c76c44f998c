"""Plane geometry for a town-sized patch of the Earth."""

from dataclasses import dataclass

import numpy as np

from manyfolk.core.arrays import Flags, Floats

_METRES_PER_DEGREE = 111_195.0


@dataclass(frozen=True)
class Projection:
    """A flat projection to metres east and north of a longitude and latitude."""

    lon: float
    lat: float

    def to_metres(self, degrees: Floats) -> Floats:
        """Converts rows of longitude and latitude to rows of x and y."""
        offsets = degrees - (self.lon, self.lat)
        offsets[..., 0] = (offsets[..., 0] + 180) % 360 - 180
        return offsets * self._scale

    def to_degrees(self, metres: Floats) -> Floats:
        return metres / self._scale + (self.lon, self.lat)

    @property
    def _scale(self) -> Floats:
        return np.array([np.cos(np.radians(self.lat)), 1.0]) * _METRES_PER_DEGREE


def lengths(offsets: Floats) -> Floats:
    return np.hypot(offsets[..., 0], offsets[..., 1])


def headings(offsets: Floats) -> Floats:
    """The direction of each offset, in radians anticlockwise from east."""
    return np.arctan2(offsets[..., 1], offsets[..., 0])


def inside(points: Floats, outline: Floats) -> Flags:
    """Which points lie within the outline, by the even-odd rule."""
    within = ((points >= outline.min(axis=0)) & (points <= outline.max(axis=0))).all(axis=1)
    x, y = points[within].T
    odd = np.zeros(len(x), dtype=bool)
    for (x0, y0), (x1, y1) in zip(outline.tolist(), np.roll(outline, 1, axis=0).tolist(), strict=True):
        if y0 != y1:
            odd ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    within[within] = odd
    return within
