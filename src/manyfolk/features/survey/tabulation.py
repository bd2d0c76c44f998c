"""Lays a measurement's estimates out as the rows of `estimates`, `effects`, `factors`, `interactions` and `power`."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats
from manyfolk.features.survey.marginal_means import marginal_means
from manyfolk.features.survey.measurement import ItemEstimate, Measurement
from manyfolk.predictors.methods import HUMAN, METHODS
from manyfolk.stats.items import Item
from manyfolk.stats.power import SHRINKAGES, humans_per_arm
from manyfolk.stats.uncertain import Uncertain

ByArm = Mapping[str, ItemEstimate]


def tabulate(measurement: Measurement, method: str, by_arm: ByArm) -> Iterator[tuple[str, pl.DataFrame]]:
    """One method's rows of `estimates`, `effects`, `factors` and `interactions`, each with its table's name."""
    item, time, groups = measurement.item, measurement.scheduled.time, measurement.groups
    shown = groups.labels[: np.count_nonzero(groups.attribute_of < len(measurement.plan.groups))]
    yield from estimates_and_effects(item, time, shown, method, by_arm, measurement.plan.study.arms[0])
    for arm, found in by_arm.items():
        for table, frame in marginal_means(measurement, found.shares.map(lambda shares: shares @ item.to_outcomes())):
            yield table, _labelled(frame, item, time, method, arm).filter(pl.col("marginal_mean").is_not_nan())


def estimates_and_effects(
    item: Item, time: int, subgroups: Sequence[str], method: str, by_arm: ByArm, first: str
) -> Iterator[tuple[str, pl.DataFrame]]:
    """The rows of `estimates`, and of `effects` against the arm `first`.

    `subgroups` labels the leading subgroups, and any after those are left out.
    """
    outcomes = {arm: found.shares.map(lambda shares: shares @ item.to_outcomes()) for arm, found in by_arm.items()}

    def table(values: Uncertain, interval: tuple[Floats, Floats], arm: str) -> pl.DataFrame:
        humans = np.repeat(by_arm[arm].humans[: len(subgroups)], len(item.outcomes))
        estimate, low, high = (part[: len(subgroups)].ravel() for part in (values.value, *interval))
        columns = {
            "subgroup": np.repeat(subgroups, len(item.outcomes)),
            "option": item.outcomes * len(subgroups),
            "estimate": estimate,
            "low": low,
            "high": high,
            "n_human": humans,
            "extrapolated": (humans == 0) & (method == HUMAN or METHODS[method].uses_humans),
        }
        return _labelled(pl.DataFrame(columns), item, time, method, arm).filter(pl.col("estimate").is_not_nan())

    for arm, values in outcomes.items():
        yield "estimates", table(values, values.interval_within(*item.bounds), arm)
        if arm != first and first in outcomes:
            effect = values - outcomes[first]
            reach = np.ptp(item.bounds, axis=0)
            low, high = (end.clip(-reach, reach) for end in effect.interval())
            yield "effects", table(effect, (low, high), arm)


def sample_sizes(measurement: Measurement, method: str, by_arm: ByArm, shown: str) -> Iterator[pl.DataFrame]:
    """The rows of `power`. All arms use the outcome that stands for the item in the arm that is `shown`."""
    item = measurement.item
    first, *others = measurement.plan.study.arms
    control = by_arm[first].shares.value[0]
    if item.values:
        outcome = -1
    elif len(item.options) == 2:
        outcome = 0
    else:
        outcome = int(by_arm[shown].shares.value[0].argmax())
    scores = item.to_outcomes()[:, outcome]
    for arm in others:
        change = by_arm[arm].shares.value[0] - control
        rows = []
        for shrinkage in SHRINKAGES:
            variances = [
                shares @ scores**2 - (shares @ scores) ** 2 for shares in (control, control + shrinkage * change)
            ]
            effect = float(shrinkage * change @ scores)
            rows.append((item.outcomes[outcome], shrinkage, effect, humans_per_arm(effect, *variances)))
        columns = {"option": pl.String, "shrinkage": pl.Float64, "effect": pl.Float64, "humans_per_arm": pl.Int64}
        yield _labelled(pl.DataFrame(rows, columns, orient="row"), item, measurement.scheduled.time, method, arm)


def _labelled(frame: pl.DataFrame, item: Item, time: int, method: str, arm: str) -> pl.DataFrame:
    labels = {"measure": item.measure, "arm": arm, "time": time, "method": method}
    return frame.with_columns(**{name: pl.lit(value) for name, value in labels.items()})
