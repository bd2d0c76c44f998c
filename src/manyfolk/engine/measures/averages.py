"""Averages over people and replicates, laid out as `estimates`, `effects` and `series`."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import stdtrit

from manyfolk.core.arrays import Floats
from manyfolk.engine.plan import Plan
from manyfolk.validity.subgroups import BLOCKS, Subgroups
from manyfolk.validity.uncertain import Z95, Uncertain

Outcome = tuple[str, str, int]
"""A measure, an option and a time."""
Rows = Iterator[tuple[str, pl.DataFrame]]


@dataclass(frozen=True)
class Average:
    mean: Uncertain
    """[subgroup, outcome]."""
    each: Floats
    """[replicate, outcome], for everyone."""
    signed: np.ndarray | bool = True
    """[outcome]: whether it may fall below zero."""


def over_replicates(values: Floats) -> Average:
    """From [replicate, outcome], for what belongs to the whole society. One replicate gives no interval."""
    mean = values.mean(axis=0, keepdims=True)
    errors = _widened((values - mean)[:, None] / len(values)) if len(values) > 1 else np.full((1, *mean.shape), np.nan)
    return Average(Uncertain(mean, {"replicates": errors}), values)


def _widened(residuals: Floats) -> Floats:
    """So few replicates call for Student's interval, and the normal one is widened to match."""
    count = len(residuals)
    return residuals * np.sqrt(count / (count - 1)) * stdtrit(count - 1, 0.975) / Z95 if count > 1 else residuals


class Averages:
    def __init__(self, plan: Plan) -> None:
        self._groups = groups = Subgroups(plan.groups, plan.people)
        blocks = plan.people["person"].to_numpy() % BLOCKS
        self._by_block = sparse.vstack(
            [groups.members.multiply(groups.weights * (blocks == block)) for block in range(BLOCKS)], "csr"
        )
        self._by_block.eliminate_zeros()

    def over_people(self, replicates: Iterable[Floats | tuple[Floats, Floats]]) -> Average:
        """Each is [person, outcome], with NaN for those left out, or else a numerator and a denominator."""
        sums, signed = [], np.zeros(1, bool)
        for values in replicates:
            pair = values if isinstance(values, tuple) else (np.nan_to_num(values), ~np.isnan(values))
            sums.append([self._by_block @ part.astype(float) for part in pair])
            signed = signed | (pair[0] < 0).any(axis=0)
        # Each is [replicate, block of people, subgroup, outcome].
        above, below = np.array(sums).reshape(len(sums), 2, BLOCKS, len(self._groups.labels), -1).swapaxes(0, 1)
        with np.errstate(invalid="ignore", divide="ignore"):
            value = above.sum(axis=(0, 1)) / below.sum(axis=(0, 1))
            residuals = (above - value * below) / below.sum(axis=(0, 1))
            each = above[:, :, 0].sum(axis=1) / below[:, :, 0].sum(axis=1)
        errors: dict[Hashable, Floats] = {
            "people": residuals.sum(axis=0),
            "replicates": _widened(residuals.sum(axis=1)),
        }
        return Average(Uncertain(value, errors), each, signed)

    def rows(self, outcomes: Sequence[Outcome], method: str, by_arm: Mapping[str, Average], first: str) -> Rows:
        def table(arm: str, name: str, labels: Sequence[object], **values: Floats) -> pl.DataFrame:
            measures, options, times = zip(*outcomes, strict=True)
            keys = {name: np.repeat(np.array(labels), len(outcomes)), "measure": measures * len(labels)}
            keys |= {"option": options * len(labels), "arm": arm, "method": method, "time": times * len(labels)}
            frame = pl.DataFrame(keys | {column: part.ravel() for column, part in values.items()})
            return frame.filter(pl.col(next(iter(values))).is_not_nan()).with_columns(n_human=0, extrapolated=False)

        for arm, found in by_arm.items():
            subgroups, (low, high) = self._groups.labels[: len(found.mean.value)], found.mean.interval()
            low = np.where(found.signed, low, low.clip(0))
            yield "estimates", table(arm, "subgroup", subgroups, estimate=found.mean.value, low=low, high=high)
            yield "series", table(arm, "replicate", range(len(found.each)), value=found.each)
            if arm != first and first in by_arm:
                effect = found.mean - by_arm[first].mean
                low, high = effect.interval()
                yield "effects", table(arm, "subgroup", subgroups, estimate=effect.value, low=low, high=high)
