"""A map's lines, for a page to draw."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl

from manyfolk.features.town.map.outside import OUTSIDE
from manyfolk.features.town.map.ways import PATH


def outline(places: pl.DataFrame, shapes: Iterable[pl.DataFrame]) -> dict[str, Any]:
    """The roads, areas and bounding box to draw, in whole metres, from the tables `places` and `shapes`."""
    drawn = pl.concat(shapes, how="diagonal_relaxed").filter(pl.col("rank").fill_null(0) < PATH)
    lines = [
        [kind, rank or 0, np.column_stack([x, y]).round().astype(int).ravel().tolist()]
        for kind, rank, x, y in drawn.select("kind", "rank", "x", "y").rows()
    ]
    places = places.filter(pl.col("kind") != OUTSIDE)
    return {"shapes": lines, "box": [places[axis].quantile(end) for end in (0.002, 0.998) for axis in "xy"]}
