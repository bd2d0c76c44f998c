"""Marginal means, average marginal component effects (AMCEs) and interactions of a vignette's or conjoint's factors."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags, Floats
from manyfolk.features.survey.measurement import Measurement
from manyfolk.stats.uncertain import Uncertain

Use = tuple[Flags, int | None]
"""One use of a term: which subgroups are its cells, and the option that it describes, if it describes one."""


def marginal_means(measurement: Measurement, outcomes: Uncertain) -> Iterator[tuple[str, pl.DataFrame]]:
    """The rows of `factors` and of `interactions`, each with its table's name.

    Factors are drawn at random, so a level's effect is a plain difference from the first level.
    """
    item, groups = measurement.item, measurement.groups
    places = {attribute.name: place for place, attribute in enumerate(groups.attributes)}
    for term in measurement.factor_terms:
        names = ("chosen",) if term.paired else item.outcomes
        levels = term.levels
        uses = [(groups.attribute_of == places[attribute.name], option) for attribute, option in term.uses]
        means = outcomes.map(partial(_pooled, uses))
        low, high = means.interval_within(*(ends[: len(names)] for ends in item.bounds))
        numbers = {"marginal_mean": means.value, "low": low, "high": high}
        *cells, options = zip(*product(*levels, names), strict=True)
        labels = {"option": options, "factor": term.factors[0], "level": cells[0]}
        if len(levels) == 1:
            table, name, effects = "factors", "amce", means.map(lambda values: values - values[..., :1, :])
        else:
            table, name, effects = "factor_pairs", "interaction", means.map(partial(_interactions, len(levels[0])))
            labels |= {"other_factor": term.factors[1], "other_level": cells[1]}
        numbers |= dict(zip((name, f"{name}_low", f"{name}_high"), (effects.value, *effects.interval()), strict=True))
        yield table, pl.DataFrame(labels | {column: values.ravel() for column, values in numbers.items()})


def _pooled(uses: list[Use], values: Floats) -> Floats:
    """Averages values [..., subgroup, outcome] over a term's uses, giving [..., cell, outcome]."""
    parts = [values[..., cells, slice(None) if k is None else slice(k, k + 1)] for cells, k in uses]
    return np.mean(parts, axis=0)


def _interactions(rows: int, values: Floats) -> Floats:
    """How much each level's effect differs at each level of the other factor from what it is at the other's first."""
    cells = values.reshape(*values.shape[:-2], rows, -1, values.shape[-1])
    effects = cells - cells[..., :1, :, :]
    return (effects - effects[..., :1, :]).reshape(values.shape)
