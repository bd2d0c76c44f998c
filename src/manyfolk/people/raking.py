"""Iterative proportional fitting: scales weights until they match several margins at once."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.people.labels import match_levels, quoted
from manyfolk.people.margins import TargetMargin

Target = tuple[Ints, Floats]
"""Each row's level, or -1 where it is unknown, and the share that each level should have."""

_ROUNDS = 1000
_CONVERGED = 1e-9
_CLOSE_ENOUGH = 1e-3
_FEWEST_IN_A_LEVEL = 5


def ipf(weights: Floats, targets: Sequence[Target], *, cap: float | None = None) -> Floats:
    """The weights nearest to these that meet the targets, with mean 1. Whether they can be met is not checked.

    A target holds among the rows whose level is known. With `cap`, weights stay within that factor of the mean.
    """
    fitted = weights / weights.mean()
    # Bin 0 gathers the rows of unknown level, which are left alone.
    bins = [(codes.astype(np.intp) + 1, shares) for codes, shares in targets]
    for _ in range(_ROUNDS):
        before = fitted
        for rows, shares in bins:
            totals = np.bincount(rows, fitted, len(shares) + 1)[1:]
            factors = np.divide(shares * totals.sum(), totals, out=np.ones(len(shares)), where=totals > 0)
            fitted = fitted * np.append(1.0, factors)[rows]
        if not fitted.any():
            break
        fitted = fitted / fitted.mean()
        if cap is not None:
            fitted = _trimmed(fitted, cap)
        if np.abs(fitted - before).mean() < _CONVERGED:
            break
    # Where the cap keeps a target from being met, each rescaling lifts the trimmed weights past it again.
    while cap is not None and fitted.max() > cap + _CLOSE_ENOUGH:
        fitted = _trimmed(fitted, cap)
    return fitted


def _trimmed(weights: Floats, cap: float) -> Floats:
    clipped = weights.clip(1 / cap, cap)
    return clipped / clipped.mean()


def meet_margins(weights: Floats, margins: Sequence[tuple[Ints, TargetMargin]], among: str) -> Floats:
    """Like `ipf`, but a margin that cannot be met is an error. `among` names the rows, for its message."""
    for codes, margin in margins:
        empty = (np.bincount(codes, weights, len(margin.levels)) == 0) & (margin.shares > 0)
        if empty.any():
            levels = quoted(np.array(margin.levels)[empty])
            raise margin.error(f"cannot be met: nobody in {among} is {levels}. Merge that level with another.")
    fitted = ipf(weights, [(codes, margin.shares) for codes, margin in margins])
    gaps = [np.abs(np.bincount(codes, fitted, len(m.levels)) / len(fitted) - m.shares) for codes, m in margins]
    worst = int(np.argmax([gap.max() for gap in gaps]))
    if gaps[worst].max() > _CLOSE_ENOUGH:
        margin, gap = margins[worst][1], gaps[worst]
        others = ", ".join(other.attribute for _, other in margins if other is not margin)
        raise margin.error(
            f"cannot be met together with {others}: {among} lacks the combinations that it would take, and "
            f"{margin.levels[gap.argmax()]!r} stays {gap.max():.1%} off. Merge levels, or drop a margin."
        )
    return fitted


def rake(aligned: pl.DataFrame, margins: pl.DataFrame) -> Floats:
    """Trimmed weights that match respondents to those of the margins (attribute, level, target) that they have."""
    if not aligned.height:
        return np.ones(0)
    targets = []
    for margin in margins.partition_by("attribute", maintain_order=True):
        attribute = margin["attribute"][0]
        if attribute in aligned.columns:
            codes = match_levels(aligned[attribute], margin["level"].to_list(), attribute)
            targets.append(_pool_thin_levels(codes, margin["target"].to_numpy()))
    # The smaller the sample, the less one person may count: 2.5 times the mean among 25, and 7 times from 196 up.
    return ipf(np.ones(aligned.height), targets, cap=float(np.clip(np.sqrt(aligned.height) / 2, 2, 7)))


def _pool_thin_levels(codes: Ints, shares: Floats) -> Target:
    """A target in which levels with few respondents are merged. If they are still few, they are not raked."""
    counts = np.bincount(codes + 1, minlength=len(shares) + 1)[1:]
    thin = counts < _FEWEST_IN_A_LEVEL
    pool = len(shares) if counts[thin].sum() >= _FEWEST_IN_A_LEVEL else -1
    pooled = np.append(np.where(thin, 0, shares), shares[thin].sum() if pool >= 0 else 0)
    if not pooled.any():
        return np.full(len(codes), -1), shares
    return np.where((codes >= 0) & thin[codes], pool, codes), pooled / pooled.sum()
