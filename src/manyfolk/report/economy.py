"""The economy's series, and its Okun and Phillips relations beside the US's."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from manyfolk.report.charts import Chart
from manyfolk.report.daily import Daily
from manyfolk.report.dots import STYLES
from manyfolk.report.lines import arm_colour, figure, line, over_time
from manyfolk.worlds.economy.relations import Relation, relations

_DRAWN = ("gdp", "unemployment", "inflation", "interest_rate", "gini", "public_debt")
_RELATIONS = {
    "okun": ("Okun's law", "Growth over a year, %", "Change in unemployment, points"),
    "phillips": ("Phillips curve", "Unemployment, %", "Inflation, %"),
    "phillips_change": ("Phillips curve, in changes", "Unemployment, %", "Change in inflation, points"),
}


@dataclass(frozen=True)
class Compared:
    title: str
    slopes: list[float]
    """Of each replicate of the first arm."""
    correlations: list[float]
    us: dict[str, float]
    chart: Chart


def series_charts(daily: Daily) -> Iterator[Chart]:
    for name in [name for name in _DRAWN if name not in daily.study.measures]:
        rows = daily.leading("estimates").filter(measure=name)
        if rows["time"].n_unique() > 1:
            yield Chart(daily.name(name), "", over_time(daily.study, rows, daily, from_zero=False))


def compared(daily: Daily) -> Iterator[Compared]:
    names = ("gdp", "unemployment", "prices")
    rows = daily.folder.table("series", pl.col("measure").is_in(names)).filter(
        arm=daily.arm, method=daily.method_of("gdp")
    )
    found = [
        relations(*(own.filter(measure=name).sort("time")["value"].to_numpy() for name in names))
        for own in rows.partition_by("replicate")
    ]
    for name, (title, *axes) in _RELATIONS.items():
        if lines := [own[name] for own in found if name in own]:
            us = daily.about["economy"]["us"]["relations"][name]
            slopes, correlations = [own.slope for own in lines], [own.correlation for own in lines]
            yield Compared(title, slopes, correlations, us, Chart(title, "", _scatter(daily, lines, us["slope"], axes)))


def _scatter(daily: Daily, lines: list[Relation], us_slope: float, axes: list[str]) -> dict[str, object]:
    """Both lines go through the points' middle, so that only their slopes differ."""
    x, y = np.concatenate([own.x for own in lines]), np.concatenate([own.y for own in lines])
    colour, ends = arm_colour(daily.study, daily.arm), np.array([x.min(), x.max()])
    marker = {"color": colour, "size": 5, "opacity": 0.45}
    points = {
        "x": x.round(2).tolist(),
        "y": y.round(2).tolist(),
        "mode": "markers",
        "marker": marker,
        "showlegend": False,
    }
    styles = {
        "Simulated": (np.mean([own.slope for own in lines]), colour, "solid"),
        "US slope": (us_slope, STYLES["human"][1], "dash"),
    }
    fits = [
        line(name, ends.tolist(), (y.mean() + slope * (ends - x.mean())).tolist(), color=colour, dash=dash)
        for name, (slope, colour, dash) in styles.items()
    ]
    across, up = ({"title": {"text": text}, "zeroline": False} for text in axes)
    return figure([points, *fits], across, up)
