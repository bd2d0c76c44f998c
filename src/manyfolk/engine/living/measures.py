"""The worlds' measures in each period, by subgroup, and the arms' effects on them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats
from manyfolk.core.clock import DAWN, HOUR
from manyfolk.engine.measures.averages import Average, Averages, Rows, over_replicates
from manyfolk.engine.plan import Plan
from manyfolk.store.parts import Parts
from manyfolk.validity.uncertain import Uncertain
from manyfolk.worlds.life import Course
from manyfolk.worlds.town.settings import MEASURES
from manyfolk.worlds.town.travel.trips import MODES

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


def period_estimates(plan: Plan, histories: Mapping[Course, Parts], measures: Sequence[str]) -> Rows:
    assert plan.stage
    averages, town, calendar, first = Averages(plan), plan.stage.town, plan.stage.calendar, plan.study.arms[0]
    outcomes = [*((name, "mean") for name in measures), *(OF_TRIPS if town else ())]
    grouped: dict[str, dict[str, list[Parts]]] = {}
    for course, parts in histories.items():
        grouped.setdefault(course.method, {}).setdefault(course.arm, []).append(parts)
    for method, arms in grouped.items():
        for period in range(calendar.periods):
            by_arm = {
                arm: averages.over_people(
                    _ratios(parts, calendar.table, period, measures, bool(town)) for parts in lived
                )
                for arm, lived in arms.items()
            }
            if town and method != "raw":
                share = (
                    plan.people.height
                    / town.site.anchors.diaries
                    * np.array([name in MEASURES for name, _ in outcomes])
                )
                by_arm = {arm: _with_diaries(found, by_arm[first], share) for arm, found in by_arm.items()}
            yield from averages.rows(outcomes, method, period, by_arm, first)
            series = {arm: [parts.read("series", period) for parts in lived] for arm, lived in arms.items()}
            if (some := series[first][0]) is not None:
                values = {arm: [own["value"] for own in tables if own is not None] for arm, tables in series.items()}
                by_arm = {arm: over_replicates(np.array(own)) for arm, own in values.items()}
                yield from averages.rows([(name, "mean") for name in some["measure"]], method, period, by_arm, first)


def _with_diaries(found: Average, first: Average, people_per_diary: Floats) -> Average:
    """However many people live them, the routines rest on so many diaries. Every arm shares that error."""
    few = np.sqrt(np.square(first.mean.errors["people"]).sum(axis=0, keepdims=True) * people_per_diary)
    return replace(found, mean=Uncertain(found.mean.value, {**found.mean.errors, "diaries": few}))


def _ratios(parts: Parts, name: str, day: int, measures: Sequence[str], trips: bool) -> tuple[Floats, Floats]:
    """[person, outcome]: what each adds to the numerator and to the denominator."""
    table = parts.read(name, day)
    assert table is not None
    values = np.column_stack(
        [table[own].to_numpy() if own in table.columns else np.full(table.height, np.nan) for own in measures]
    )
    above, below = [np.nan_to_num(values)], [~np.isnan(values)]
    if trips:
        people, *columns = (column.to_numpy() for column in completed_trips(parts, day))
        above += [np.bincount(people, column, table.height) for column in columns]
        below += [np.bincount(people, minlength=table.height)] * len(columns)
    return np.column_stack(above), np.column_stack(below).astype(float)
