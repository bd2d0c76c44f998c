"""Places beyond the edge of the map, which stand for wherever people go when a trip is longer than the town."""

import numpy as np
import polars as pl

from manyfolk.features.town.map.geometry import headings, lengths

OUTSIDE = "outside"
_DIRECTIONS = 12
_METRES_BEYOND = (500, 1500, 3000, 5500, 9500, 16_000, 27_000, 45_000)
_NEIGHBOUR_METRES = 600
"""Each has a neighbour this far off, for a short errand from there."""


def with_outside(places: pl.DataFrame) -> pl.DataFrame:
    """The places, and then rings of others around them. Those are larger where more roads leave, and sum to 1."""
    points = places.select("x", "y").to_numpy()
    middle, exits = np.median(points, axis=0), (places["kind"] == "exit").to_numpy()
    angles = 2 * np.pi * np.arange(_DIRECTIONS) / _DIRECTIONS
    outward = np.column_stack([np.cos(angles), np.sin(angles)])
    edges = np.quantile((points - middle) @ outward.T, 0.995, axis=0)
    facing = ((1 + np.cos(angles[:, None] - headings(points[exits] - middle))) / 2) ** 8
    sizes = facing @ places["size"].to_numpy()[exits]
    direction, ring, side = np.indices((_DIRECTIONS, len(_METRES_BEYOND), 2)).reshape(3, -1)
    at = middle + outward[direction] * (edges[direction] + np.take(_METRES_BEYOND, ring))[:, None]
    at += outward[direction] @ [[0, 1], [-1, 0]] * (side[:, None] - 0.5) * _NEIGHBOUR_METRES
    nearest = np.flatnonzero(exits)[lengths(at[:, None] - points[exits]).argmin(axis=1)]
    added = places[nearest].with_columns(
        place=places.height + np.arange(len(at)),
        x=at[:, 0],
        y=at[:, 1],
        size=sizes[direction] / sizes[direction].sum(),
        **dict.fromkeys(("kind", "tag"), pl.lit(OUTSIDE)),
        **dict.fromkeys(("name", "street"), pl.lit(None, pl.String)),
    )
    return pl.concat([places, added.cast(places.schema)])
