"""How far a method's predictions lie from humans who did not help to make them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from manyfolk.core.arrays import Floats
from manyfolk.stats.subgroups import Subgroups

# Two one-sided tests at 5% use a 90% interval.
Z90 = 1.644854


@dataclass(frozen=True)
class Fold:
    """One prediction, and the humans who score it."""

    predicted: Floats
    """[subgroup, option]: the predicted shares."""
    answers: Floats
    """[human, option]: the answers of the humans who score the prediction."""
    groups: Subgroups

    @cached_property
    def shares(self) -> Floats:
        """[subgroup, option]: the humans' own shares."""
        return self.groups.means(self.answers)


@dataclass(frozen=True)
class Bounded:
    """A value with the ends of its 90% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Scores:
    """How far predictions lie from the humans. Errors are in shares or, for a scale's mean, in shares of its range."""

    humans: int
    fold_error: float
    """How far each fold's prediction lies from that fold's own humans, on average."""
    mean_gap: Bounded
    """The size of the gap to the humans' mean, over all folds."""
    option_gaps: Sequence[Bounded]
    human_shares: Floats
    subgroup_error: float | None
    """The mean absolute error over subgroups, the humans' own noise included."""
    subgroup_gap: Bounded | None
    """The root mean square error over people's subgroups, net of the humans' noise."""
    variance_ratio: Bounded | None
    spreads: tuple[float, float]
    """The standard deviations behind the ratio: the simulated one, and the most that the human one may be."""


def score(folds: Sequence[Fold], everyone: Fold, values: Sequence[float] | None) -> Scores:
    """Scores the folds' predictions. `everyone` has all the folds' humans, and the mean of their predictions."""
    options = everyone.answers.shape[1]
    outcome = np.eye(options) if values is None else ((np.array(values) - values[0]) / np.ptp(values))[:, None]
    errors = [np.abs((fold.predicted - fold.shares) @ outcome).max(axis=1) for fold in folds]
    in_subgroups = np.concatenate([error[1:] for error in errors])
    gaps = _gaps(everyone, outcome)
    if values is not None and options > 2:
        ratio, spreads = _total_variance(everyone, outcome[:, 0])
    else:
        ratio, spreads = _between_variance(folds, everyone)
    return Scores(
        humans=len(everyone.answers),
        fold_error=float(np.mean([error[0] for error in errors])),
        mean_gap=largest(gaps),
        option_gaps=_gaps(everyone, np.eye(options)),
        human_shares=everyone.shares[0],
        subgroup_error=None if np.isnan(in_subgroups).all() else float(np.nanmean(in_subgroups)),
        subgroup_gap=_subgroup_gap(folds, everyone, outcome),
        variance_ratio=ratio,
        spreads=spreads,
    )


def largest(gaps: Sequence[Bounded]) -> Bounded:
    """The largest value among some gaps, with the largest of each end of their intervals."""
    return Bounded(*(max(getattr(gap, end) for gap in gaps) for end in ("value", "low", "high")))


def _moments(fold: Fold, outcome: Floats) -> tuple[Floats, Floats]:
    """[subgroup, outcome]: the humans' means, and unbiased sampling variances of those. NaN under two humans."""
    means = fold.shares @ outcome
    sizes = fold.groups.effective_sizes[:, None]
    freedom = np.where(sizes > 1.5, sizes - 1, np.nan)
    return means, (fold.groups.means((fold.answers @ outcome) ** 2) - means**2) / freedom


def _typical_noise(fold: Fold, everyone: Fold, outcome: Floats) -> Floats:
    """[subgroup, outcome]: sampling variances from smoothed overall shares, so never zero where a few humans agree."""
    size = everyone.groups.effective_sizes[0]
    shares = everyone.shares[0]
    smooth = (shares * size + 2 / len(shares)) / (size + 2)
    return (smooth @ outcome**2 - (smooth @ outcome) ** 2) / np.maximum(fold.groups.effective_sizes, 1)[:, None]


def _gaps(everyone: Fold, outcome: Floats) -> list[Bounded]:
    gaps = np.abs(everyone.predicted[0] @ outcome - _moments(everyone, outcome)[0][0])
    halves = Z90 * np.sqrt(_typical_noise(everyone, everyone, outcome)[0])
    return [
        Bounded(gap, max(0, gap - half), gap + half) for gap, half in zip(gaps.tolist(), halves.tolist(), strict=True)
    ]


def _net_mean_square(differences: Floats, noise: Floats, typical: Floats, shares: Floats) -> tuple[float, float] | None:
    """The weighted mean of squared differences, [subgroup, outcome], less their noise, and that mean's variance."""
    usable = ~np.isnan(noise + differences).any(axis=1)
    if not usable.any():
        return None
    shares = shares[usable] / shares[usable].sum()
    typical = typical[usable]
    net = differences[usable] ** 2 - noise[usable]
    # The outcomes of one subgroup are taken to err together, which is exact for yes and no and cautious otherwise.
    spreads = np.sqrt(4 * net.clip(0) * typical + 2 * typical**2).mean(axis=1)
    return float(shares @ net.mean(axis=1)), float(shares**2 @ spreads**2)


def _subgroup_gap(folds: Sequence[Fold], everyone: Fold, outcome: Floats) -> Bounded | None:
    found = []
    for fold in folds:
        means, noise = _moments(fold, outcome)
        parts = (fold.predicted @ outcome - means, noise, _typical_noise(fold, everyone, outcome), fold.groups.shares)
        if result := _net_mean_square(*(part[1:] for part in parts)):
            found.append(result)
    if not found:
        return None
    square, variance = np.mean(found, axis=0)
    half = Z90 * np.sqrt(variance / len(found))
    return Bounded(*np.sqrt([max(square, 0), max(square - half, 0), max(square, 0) + half]).tolist())


def _between_variance(folds: Sequence[Fold], everyone: Fold) -> tuple[Bounded | None, tuple[float, float]]:
    """The ratio of variances between subgroups, for answers whose total variance follows from their mean."""
    each = np.eye(everyone.answers.shape[1])
    means, noise = _moments(everyone, each)
    shares = np.where(np.isnan(noise + everyone.predicted).any(axis=1), 0, everyone.groups.shares)[1:]
    typical = _typical_noise(everyone, everyone, each)[1:]
    human = _net_mean_square(means[1:] - means[0], noise[1:] * (1 - shares[:, None]), typical, shares + 1e-12)
    if human is None or not shares.any():
        return None, (np.nan, np.nan)
    squares = [np.nan_to_num((fold.predicted[1:] - fold.predicted[0]) ** 2).mean(axis=1) for fold in folds]
    return _ratio(float(np.mean(squares, axis=0) @ shares / shares.sum()), human[0], np.sqrt(human[1]))


def _total_variance(everyone: Fold, values: Floats) -> tuple[Bounded | None, tuple[float, float]]:
    predicted, human = everyone.predicted[0], everyone.shares[0]
    simulated = predicted @ (values - predicted @ values) ** 2
    squares = (values - human @ values) ** 2
    error = np.sqrt(_typical_noise(everyone, everyone, squares[:, None])[0, 0])
    return _ratio(float(simulated), float(human @ squares), error)


def _ratio(simulated: float, human: float, error: float) -> tuple[Bounded, tuple[float, float]]:
    low, high = human - Z90 * error, max(human, 0) + Z90 * error
    value = simulated / human if human > 1e-9 else np.nan
    return Bounded(value, simulated / high, simulated / low if low > 1e-9 else np.inf), (simulated**0.5, high**0.5)
