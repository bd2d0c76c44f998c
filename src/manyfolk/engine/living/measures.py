"""Each day's measures by subgroup, and the arms' effects on them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

import numpy as np
import polars as pl
from scipy import sparse

from manyfolk.core.arrays import Floats
from manyfolk.core.clock import DAWN, HOUR
from manyfolk.engine.plan import Plan
from manyfolk.store.parts import Parts
from manyfolk.validity.subgroups import Subgroups
from manyfolk.validity.uncertain import Uncertain
from manyfolk.worlds.life import Course
from manyfolk.worlds.town.travel.trips import MODES

_BLOCKS = 64
_since_dawn = pl.col("depart") - pl.duration(seconds=DAWN)
OF_TRIPS = {
    ("trip_km", "mean"): pl.col("metres") / 1000,
    ("departure_hour", "mean"): ((_since_dawn - _since_dawn.dt.truncate("1d")).dt.total_seconds() + DAWN) / HOUR,
    **{("mode", mode): (pl.col("mode") == mode).cast(pl.Float64) for mode in MODES},
}
"""The measures that average over trips, and not over people. An hour runs from 4 to 28."""


def completed_trips(parts: Parts, day: int) -> pl.DataFrame:
    """`person`, and a column for each of `OF_TRIPS`, named by its measure or its mode."""
    names = [option if measure == "mode" else measure for measure, option in OF_TRIPS]
    trips = parts.read("trips", day)
    if trips is None:
        return pl.DataFrame(schema={"person": pl.Int64, **dict.fromkeys(names, pl.Float64)})
    done = trips.filter(pl.col("failure").is_null(), pl.col("arrive").is_not_null())
    return done.select("person", **dict(zip(names, OF_TRIPS.values(), strict=True)))


def daily_estimates(
    plan: Plan, histories: Mapping[Course, Parts], measures: Sequence[str]
) -> Iterator[tuple[str, pl.DataFrame]]:
    assert plan.stage
    groups, town = Subgroups(plan.groups, plan.people), plan.stage.town
    outcomes = [*((name, "mean") for name in measures), *(OF_TRIPS if town else ())]
    blocks = plan.people["person"].to_numpy() % _BLOCKS
    by_block = sparse.vstack(
        [groups.members.multiply(groups.weights * (blocks == block)) for block in range(_BLOCKS)], "csr"
    )
    by_block.eliminate_zeros()
    labels = pl.DataFrame(
        [(subgroup, *outcome) for subgroup in groups.labels for outcome in outcomes],
        ["subgroup", "measure", "option"],
        orient="row",
    )
    for day in range(plan.stage.days):
        first: dict[str, Uncertain] = {}
        for (method, arm), courses in groupby(histories, lambda course: (course.method, course.arm)):
            sums = [
                [by_block @ values for values in _ratios(histories[course], day, measures, bool(town))]
                for course in courses
            ]
            found = _mean(np.array(sums).reshape(len(sums), 2, _BLOCKS, len(groups.labels), -1))
            if town and method != "raw":
                # However many people live them, the routines rest on so many diaries. Every arm shares that error.
                shared = first.get(method, found).errors
                few = np.sqrt(
                    np.square(shared["people"]).sum(axis=0, keepdims=True) * len(blocks) / town.site.anchors.diaries
                )
                found = Uncertain(found.value, {**found.errors, "diaries": few})
            keys = labels.with_columns(method=pl.lit(method), arm=pl.lit(arm), time=day, n_human=0, extrapolated=False)
            yield "estimates", _rows(keys, found, floor=bool(town))
            if first.setdefault(method, found) is not found:
                yield "effects", _rows(keys, found - first[method], floor=False)


def _ratios(parts: Parts, day: int, measures: Sequence[str], trips: bool) -> tuple[Floats, Floats]:
    """[person, outcome]: what each adds to the numerator and to the denominator."""
    table = parts.read("days", day)
    assert table is not None
    values = np.column_stack(
        [table[name].to_numpy() if name in table.columns else np.full(table.height, np.nan) for name in measures]
    )
    above, below = [np.nan_to_num(values)], [~np.isnan(values)]
    if trips:
        people, *columns = (column.to_numpy() for column in completed_trips(parts, day))
        above += [np.bincount(people, column, table.height) for column in columns]
        below += [np.bincount(people, minlength=table.height)] * len(columns)
    return np.column_stack(above), np.column_stack(below).astype(float)


def _mean(sums: Floats) -> Uncertain:
    """From [replicate, numerator or denominator, block of people, subgroup, outcome]."""
    above, below = sums.swapaxes(0, 1)
    with np.errstate(invalid="ignore"):
        value = above.sum(axis=(0, 1)) / below.sum(axis=(0, 1))
        residuals = (above - value * below) / below.sum(axis=(0, 1))
    replicates = len(sums)
    return Uncertain(
        value,
        {
            "people": residuals.sum(axis=0),
            "replicates": residuals.sum(axis=1) * np.sqrt(replicates / max(replicates - 1, 1)),
        },
    )


def _rows(keys: pl.DataFrame, found: Uncertain, floor: bool) -> pl.DataFrame:
    low, high = found.interval()
    low = np.where(floor & (found.value >= 0), low.clip(0), low)
    ends = {
        name: pl.Series(values.ravel()) for name, values in (("estimate", found.value), ("low", low), ("high", high))
    }
    return keys.with_columns(**ends).filter(pl.col("estimate").is_not_nan())
