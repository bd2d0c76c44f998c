"""Marginal means and average marginal component effects (AMCEs) of the factors in a vignette or conjoint."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags, Floats
from manyfolk.features.survey.factors import factor_and_profile
from manyfolk.features.survey.measurement import Measurement
from manyfolk.stats.uncertain import Uncertain

Draw = tuple[Flags, int | None]
"""One use of a factor: which subgroups are its levels, and the option that it describes, if it describes one."""


def marginal_means(measurement: Measurement, outcomes: Uncertain) -> Iterator[pl.DataFrame]:
    """The rows of `factors`.

    Factors are independent, so a level's effect is a plain difference from the first level.
    """
    item = measurement.item
    for (factor, paired), draws in _draws(measurement).items():
        names = ("chosen",) if paired else item.outcomes
        levels = measurement.plan.study.factors[factor]
        means = outcomes.map(partial(_pooled, draws))
        effects = means.map(lambda values: values - values[..., :1, :])
        low, high = means.interval_within(*(ends[: len(names)] for ends in item.bounds))
        amce_low, amce_high = effects.interval()
        numbers = {"marginal_mean": means.value, "low": low, "high": high}
        numbers |= {"amce": effects.value, "amce_low": amce_low, "amce_high": amce_high}
        labels = {"factor": factor, "level": np.repeat(levels, len(names)), "option": names * len(levels)}
        yield pl.DataFrame(labels | {name: values.ravel() for name, values in numbers.items()})


def _draws(measurement: Measurement) -> dict[tuple[str, bool], list[Draw]]:
    """The uses of each factor, keyed by the factor and by whether it describes the options."""
    draws: dict[tuple[str, bool], list[Draw]] = {}
    for number, attribute in enumerate(measurement.factors, start=len(measurement.plan.groups)):
        factor, profile = factor_and_profile(attribute.name)
        # A recalled choice between profiles says nothing of this question's options.
        if profile is None or attribute.name in measurement.item.wordings[0]:
            levels = measurement.groups.attribute_of == number
            draws.setdefault((factor, profile is not None), []).append((levels, profile))
    return draws


def _pooled(draws: list[Draw], values: Floats) -> Floats:
    """Averages values [..., subgroup, outcome] over a factor's uses, giving [..., level, outcome]."""
    parts = [values[..., levels, slice(None) if k is None else slice(k, k + 1)] for levels, k in draws]
    return np.mean(parts, axis=0)
