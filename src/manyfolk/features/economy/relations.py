"""Okun's and Phillips's relations, found in the same way for a simulated economy as for the real one."""

from dataclasses import dataclass

import numpy as np

from manyfolk.core.arrays import Floats

_FEWEST = 8
"""The fewest quarters to which a line is fitted."""


@dataclass(frozen=True)
class Relation:
    """A point for each quarter, in per cent or points, and their least-squares line."""

    x: Floats
    y: Floats
    slope: float
    intercept: float
    correlation: float


def relations(gdp: Floats, unemployment: Floats, prices: Floats) -> dict[str, Relation]:
    """Fits the relations to monthly series, with unemployment as a fraction. Any with too few points is left out."""
    quarters = len(gdp) // 3
    by_quarter = (np.reshape(series[: 3 * quarters], (-1, 3)).mean(axis=1) for series in (gdp, unemployment, prices))
    return quarterly_relations(*by_quarter)


def quarterly_relations(gdp: Floats, unemployment: Floats, prices: Floats) -> dict[str, Relation]:
    """Fits the relations to quarterly series. All growth and change is over four quarters.

    `okun` is the change in unemployment against growth, `phillips` is inflation against unemployment, and
    `phillips_change` is the change in inflation against unemployment.
    """
    jobless = 100 * unemployment
    growth, inflation = (100 * (series[4:] / series[:-4] - 1) for series in (gdp, prices))
    points = {
        "okun": (growth, jobless[4:] - jobless[:-4]),
        "phillips": (jobless[4:], inflation),
        "phillips_change": (jobless[8:], inflation[4:] - inflation[:-4]),
    }
    return {name: _line(x, y) for name, (x, y) in points.items() if len(x) >= _FEWEST and min(x.std(), y.std()) > 1e-9}


def _line(x: Floats, y: Floats) -> Relation:
    slope, intercept = np.polyfit(x, y, 1)
    return Relation(x, y, float(slope), float(intercept), float(np.corrcoef(x, y)[0, 1]))
