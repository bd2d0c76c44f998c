"""Lays a measurement's estimates out as the rows of `estimates`, `effects`, `factors` and `power`."""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats
from manyfolk.engine.measurement import Estimate, Measurement
from manyfolk.methods.factors import factor_and_profile
from manyfolk.methods.questions import Item
from manyfolk.validity.power import SHRINKAGES, humans_per_arm
from manyfolk.validity.uncertain import Uncertain

ByArm = Mapping[str, Estimate]


def tabulate(measurement: Measurement, method: str, by_arm: ByArm) -> Iterator[tuple[str, pl.DataFrame]]:
    item, first = measurement.item, measurement.plan.study.arms[0]
    shown = np.flatnonzero(measurement.groups.attribute_of < len(measurement.plan.groups))
    outcomes = {arm: found.shares.map(lambda shares: shares @ item.to_outcomes()) for arm, found in by_arm.items()}

    def table(values: Uncertain, interval: tuple[Floats, Floats], arm: str) -> pl.DataFrame:
        humans = np.repeat(by_arm[arm].humans[shown], len(item.outcomes))
        columns = {
            "subgroup": np.repeat(np.array(measurement.groups.labels)[shown], len(item.outcomes)),
            "option": item.outcomes * len(shown),
            **{
                name: part[shown].ravel()
                for name, part in zip(("estimate", "low", "high"), (values.value, *interval), strict=True)
            },
            "n_human": humans,
            "extrapolated": (humans == 0) & (method != "raw"),
        }
        return _labelled(pl.DataFrame(columns), measurement, method, arm).filter(pl.col("estimate").is_not_nan())

    for arm, values in outcomes.items():
        yield "estimates", table(values, level_interval(values, item), arm)
        if arm != first and first in outcomes:
            effect = values - outcomes[first]
            reach = np.append(np.ones(len(item.options)), [np.ptp(item.values)] if item.values else [])
            low, high = (end.clip(-reach, reach) for end in effect.interval())
            yield "effects", table(effect, (low, high), arm)
        for frame in _marginal_means(measurement, values):
            yield "factors", _labelled(frame, measurement, method, arm).filter(pl.col("marginal_mean").is_not_nan())


def sample_sizes(measurement: Measurement, method: str, by_arm: ByArm) -> Iterator[pl.DataFrame]:
    """For a scale's mean, or else for the option that moved most."""
    item, (first, *others) = measurement.item, measurement.plan.study.arms
    control = by_arm[first].shares.value[0]
    for arm in others:
        change = by_arm[arm].shares.value[0] - control
        outcome = -1 if item.values else int(np.round(np.abs(change), 6).argmax())
        scores = item.to_outcomes()[:, outcome]
        rows = []
        for shrinkage in SHRINKAGES:
            variances = [
                shares @ scores**2 - (shares @ scores) ** 2 for shares in (control, control + shrinkage * change)
            ]
            effect = float(shrinkage * change @ scores)
            rows.append((item.outcomes[outcome], shrinkage, effect, humans_per_arm(effect, *variances)))
        columns = {"option": pl.String, "shrinkage": pl.Float64, "effect": pl.Float64, "humans_per_arm": pl.Int64}
        yield _labelled(pl.DataFrame(rows, columns, orient="row"), measurement, method, arm)


def _labelled(frame: pl.DataFrame, measurement: Measurement, method: str, arm: str) -> pl.DataFrame:
    labels = {"measure": measurement.item.measure, "arm": arm, "time": measurement.asking.time, "method": method}
    return frame.with_columns(**{name: pl.lit(value) for name, value in labels.items()})


def level_interval(values: Uncertain, item: Item) -> tuple[Floats, Floats]:
    """Each outcome is bounded, a share by 0 and 1 and a mean by its scale's ends, and its interval stays inside."""
    scores = item.to_outcomes()
    return _bounded_interval(values, scores.min(axis=0), scores.max(axis=0))


def _bounded_interval(values: Uncertain, least: Floats, most: Floats) -> tuple[Floats, Floats]:
    shares = (values - Uncertain(least)).map(lambda part: part / (most - least))
    low, high = (least + end * (most - least) for end in shares.share_interval())
    return np.minimum(low, values.value), np.maximum(high, values.value)


def _marginal_means(measurement: Measurement, outcomes: Uncertain) -> Iterator[pl.DataFrame]:
    """Factors are drawn independently, so a level's effect against the first is a plain difference of means."""
    item, groups = measurement.item, measurement.groups
    draws: dict[tuple[str, bool], list[tuple[int, int | None]]] = {}
    for number, attribute in enumerate(measurement.factors, start=len(measurement.plan.groups)):
        factor, profile = factor_and_profile(attribute.name)
        # A recalled choice between profiles says nothing of this question's options.
        if profile is None or attribute.name in item.wordings[0]:
            draws.setdefault((factor, profile is not None), []).append((number, profile))
    for (factor, paired), attributes in draws.items():

        def by_level(values: Floats, attributes: list[tuple[int, int | None]] = attributes) -> Floats:
            parts = [values[..., groups.attribute_of == number, :] for number, _ in attributes]
            return np.mean(
                [p if k is None else p[..., [k]] for p, (_, k) in zip(parts, attributes, strict=True)], axis=0
            )

        names, levels = ("chosen",) if paired else item.outcomes, measurement.plan.study.factors[factor]
        scores = item.to_outcomes()[:, : len(names)]
        means = outcomes.map(by_level)
        effects = means.map(lambda values: values - values[..., :1, :])
        parts = (
            means.value,
            *_bounded_interval(means, scores.min(axis=0), scores.max(axis=0)),
            effects.value,
            *effects.interval(),
        )
        columns = dict(
            zip(("marginal_mean", "low", "high", "amce", "amce_low", "amce_high"), map(np.ravel, parts), strict=True)
        )
        yield pl.DataFrame(
            {"factor": factor, "level": np.repeat(levels, len(names)), "option": names * len(levels), **columns}
        )
