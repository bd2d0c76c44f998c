"""Fits routines to time-use diaries."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.cluster.vq import kmeans2
from scipy.spatial import KDTree

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.randomness import generator, pick
from manyfolk.features.town.base_rates.routines import ACTIVITIES, DAY_TYPES, SLOT_MINUTES, SLOTS, Routines
from manyfolk.features.town.base_rates.strata import cell_sums
from manyfolk.stats.logits import from_logits

MOST_ROUTINES, DIARIES_PER_ROUTINE = 32, 40
_SIMULATED = 5000
_BLOCK = 4
"""The slots in a block of two hours. Days are clustered by their activities in each block, and in all."""
_SMOOTHING = 0.25
"""The diaries' worth of average behaviour added to each routine, so that a disturbed person can return to it."""


@dataclass(frozen=True)
class DayTotals:
    """Diaries that give each activity's total minutes, with each respondent's stratum, type of day and weight."""

    minutes: Floats
    strata: Ints
    day_types: Ints
    weights: Floats


def minutes_of(sequences: Ints) -> Floats:
    """[diary, activity]: the total minutes, from each diary's activity in each slot."""
    return np.eye(len(ACTIVITIES))[sequences].sum(axis=1) * SLOT_MINUTES


def fit_routines(sequences: Ints, weights: Floats, totals: DayTotals) -> Routines:
    """Clusters diaries into routines, and fits a chain of activities to each.

    `sequences` is [diary, slot]. Each diary in `totals` takes the routine of the sequence whose minutes are nearest,
    which gives each stratum its chances of each routine.
    """
    routines = _grouped(sequences)
    weights = weights / weights.mean()
    pairs = np.zeros((routines.max() + 1, SLOTS - 1, len(ACTIVITIES), len(ACTIVITIES)))
    np.add.at(pairs, (routines[:, None], np.arange(SLOTS - 1), sequences[:, :-1], sequences[:, 1:]), weights[:, None])
    usual = pairs.sum(axis=0) + 1e-3
    pairs += _SMOOTHING * usual / usual.sum(axis=(1, 2), keepdims=True)
    pull, affinity = _log_linear(pairs)
    first = np.log(pairs[:, :1].sum(axis=3))
    pull = np.concatenate([first, pull], axis=1)

    taken = np.eye(len(pairs))[routines[KDTree(minutes_of(sequences)).query(totals.minutes)[1]]]
    cells = []
    for day_type in range(len(DAY_TYPES)):
        chosen = totals.day_types == day_type
        if not chosen.any():
            chosen[:] = True
        cells.append(cell_sums(totals.strata[chosen], taken[chosen] * totals.weights[chosen, None]))
    fitted = Routines(pull - pull.max(axis=2, keepdims=True), affinity, np.zeros(len(affinity)), np.array(cells))
    return _with_satiety(fitted, routines, minutes_of(sequences) / SLOT_MINUTES)


def _with_satiety(fitted: Routines, routines: Ints, slots: Floats) -> Routines:
    """The routines, with satiety raised until simulated days vary as much as real ones.

    Without it, a chain forgets what was done in the morning, so its days vary too much.
    """
    drawn = np.resize(routines, _SIMULATED)
    draws = generator("satiety").random((SLOTS, _SIMULATED))
    real = _variance_within(routines, slots)
    for _ in range(15):
        current = np.zeros(_SIMULATED, int)
        had = np.zeros((_SIMULATED, len(ACTIVITIES)), np.float32)
        for slot in range(SLOTS):
            current = pick(from_logits(fitted.next_logits(slot, drawn, current, had)), draws[slot])
            had[np.arange(_SIMULATED), current] += 1
        excess = np.log(_variance_within(drawn, had) / real)
        fitted = replace(fitted, satiety=(fitted.satiety + 0.5 * excess / np.sqrt(real + 1)).clip(0, 1))
    return fitted


def _variance_within(routines: Ints, slots: Floats) -> Floats:
    """For each activity, the variance of its daily half hours among days of the same routine."""
    members = np.eye(routines.max() + 1)[routines]
    means = members.T @ slots / members.sum(axis=0)[:, None]
    return np.square(slots - means[routines]).mean(axis=0) + 0.01


def _grouped(sequences: Ints) -> Ints:
    """The number of each diary's routine, by k-means clustering."""
    blocks = np.eye(len(ACTIVITIES))[sequences].reshape(len(sequences), -1, _BLOCK, len(ACTIVITIES)).sum(axis=2)
    features = np.column_stack([blocks.reshape(len(blocks), -1), blocks.sum(axis=1) / 2])
    count = min(max(len(sequences) // DIARIES_PER_ROUTINE, 1), MOST_ROUTINES, len(np.unique(features, axis=0)))
    _, labels = kmeans2(features, count, iter=25, minit="++", rng=generator("routines"))
    return np.unique(labels, return_inverse=True)[1]


def _log_linear(pairs: Floats) -> tuple[Floats, Floats]:
    """Fits `Routines.pull` and `Routines.affinity` to counts of [routine, slot, activity, next activity].

    Iterative proportional fitting matches every slot's two margins, and the table of all pairs.
    """
    before, after, pooled = pairs.sum(axis=3), pairs.sum(axis=2), pairs.sum(axis=(0, 1))
    columns, affinity = np.ones_like(after), pooled / pooled.sum()
    for _ in range(400):
        rows = before / (columns @ affinity.T)
        columns = after / (rows @ affinity)
        affinity = pooled / (rows.reshape(-1, len(affinity)).T @ columns.reshape(-1, len(affinity)))
    return np.log(columns), np.log(affinity / affinity.max(axis=1, keepdims=True))
