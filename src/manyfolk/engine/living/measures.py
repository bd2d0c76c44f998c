"""The worlds' measures in each period, by subgroup, and the arms' effects on them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats
from manyfolk.core.clock import DAWN, HOUR
from manyfolk.engine.living.methods import Methods
from manyfolk.engine.measures.averages import Average, Averages, Rows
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


def period_estimates(plan: Plan, histories: Mapping[Course, Parts], measures: Sequence[str], methods: Methods) -> Rows:
    """Each measure's rows carry its own method, which need not be that of the history."""
    grouped: dict[str, dict[str, list[Parts]]] = {}
    for course, parts in histories.items():
        grouped.setdefault(course.method, {}).setdefault(course.arm, []).append(parts)
    for method, arms in grouped.items():
        for table, frame in _estimates(plan, method, arms, measures):
            labels = {name: methods.in_history(method, name) for name in frame["measure"].unique()}
            own = pl.col("measure").replace_strict(labels, default=None, return_dtype=pl.String)
            yield table, frame.with_columns(method=own).drop_nulls("method")


def _estimates(plan: Plan, method: str, arms: Mapping[str, Sequence[Parts]], measures: Sequence[str]) -> Rows:
    assert plan.stage
    town, calendar, first = plan.stage.town, plan.stage.calendar, plan.study.arms[0]
    averages = Averages(plan, method)
    for start in range(0, calendar.periods, calendar.saved_together):
        periods = range(start, calendar.periods)[: calendar.saved_together]
        outcomes = [(name, "mean", period) for name in measures for period in periods]
        outcomes += [(*outcome, start) for outcome in (OF_TRIPS if town else ())]
        by_arm = {
            arm: averages.over_people(_ratios(parts, calendar.table, periods, measures, bool(town)) for parts in lived)
            for arm, lived in arms.items()
        }
        if town and method != "raw":
            of_town = np.array([name in MEASURES for name, *_ in outcomes])
            share = of_town * plan.people.height / town.site.anchors.diaries
            by_arm = {arm: _with_diaries(found, by_arm[first], share) for arm, found in by_arm.items()}
        yield from averages.rows(outcomes, by_arm)
    if list(arms[first][0].files("series")):
        series = {arm: [pl.concat(parts.frames("series")) for parts in lived] for arm, lived in arms.items()}
        by_arm = {
            arm: averages.over_replicates(np.array([own["value"] for own in tables])) for arm, tables in series.items()
        }
        outcomes = [(name, "mean", time) for name, time in series[first][0].select("measure", "time").rows()]
        yield from averages.rows(outcomes, by_arm)


def _with_diaries(found: Average, first: Average, people_per_diary: Floats) -> Average:
    """However many people live them, the routines rest on so many diaries. Every arm shares that error."""
    few = np.sqrt(np.square(first.mean.errors["people"]).sum(axis=0, keepdims=True) * people_per_diary)
    return replace(found, mean=Uncertain(found.mean.value, {**found.mean.errors, "diaries": few}))


def _ratios(parts: Parts, name: str, periods: range, measures: Sequence[str], trips: bool) -> tuple[Floats, Floats]:
    """[person, outcome]: what each adds to the numerator and to the denominator."""
    table = parts.read(name, periods[0])
    assert table is not None
    size, absent = table.height // len(periods), np.full(table.height, np.nan)
    values = (
        np.array([table[own].to_numpy() if own in table.columns else absent for own in measures]).reshape(-1, size).T
    )
    known, count = np.isfinite(values), values.shape[1]
    above, below = np.zeros((2, size, count + trips * len(OF_TRIPS)))
    np.copyto(above[:, :count], values, where=known)
    below[:, :count] = known
    if trips:
        people, *columns = (column.to_numpy() for column in completed_trips(parts, periods[0]))
        above[:, count:] = np.array([np.bincount(people, column, size) for column in columns]).T
        below[:, count:] = np.bincount(people, minlength=size)[:, None]
    return above, below
