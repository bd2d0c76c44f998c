"""The measures that average over trips, and not over people."""

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats
from manyfolk.core.clock import DAWN, HOUR
from manyfolk.features.town.travel.trips import MODES
from manyfolk.store.parts import Parts

_since_dawn = pl.col("depart") - pl.duration(seconds=DAWN)
OF_TRIPS = {
    ("trip_km", "mean"): pl.col("metres") / 1000,
    ("departure_hour", "mean"): ((_since_dawn - _since_dawn.dt.truncate("1d")).dt.total_seconds() + DAWN) / HOUR,
    **{("mode", mode): (pl.col("mode") == mode).cast(pl.Float64) for mode in MODES},
}
"""The value that is averaged over trips, by measure and option. The hour of departure runs from 4 to 28."""


def completed_trips(parts: Parts, day: int) -> pl.DataFrame:
    """A day's completed trips, with `person` and a column for each of `OF_TRIPS`, named by its measure or mode."""
    names = [option if measure == "mode" else measure for measure, option in OF_TRIPS]
    trips = parts.read("trips", day)
    if trips is None:
        return pl.DataFrame(schema={"person": pl.Int64, **dict.fromkeys(names, pl.Float64)})
    done = trips.filter(pl.col("failure").is_null(), pl.col("arrive").is_not_null())
    return done.select("person", **dict(zip(names, OF_TRIPS.values(), strict=True)))


def trip_sums(parts: Parts, day: int, size: int) -> tuple[Floats, Floats]:
    """[person, outcome]: each person's total of each of `OF_TRIPS`, and their number of completed trips."""
    people, *columns = (column.to_numpy() for column in completed_trips(parts, day))
    totals = np.array([np.bincount(people, column, size) for column in columns], float).T
    return totals, np.broadcast_to(np.bincount(people, minlength=size)[:, None], totals.shape)
