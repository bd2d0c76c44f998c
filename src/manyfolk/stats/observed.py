"""Sets a study's measure against figures observed in real people."""

import numpy as np
import polars as pl

from manyfolk.stats.card import Verdict
from manyfolk.stats.scores import Z90
from manyfolk.stats.uncertain import Z95


def judge_observed(pairs: pl.DataFrame, tolerance: float) -> tuple[Verdict, float]:
    """The verdict on a measure against observed figures, and the mean gap between them.

    `pairs` has the simulated `estimate` and its `high`, beside `observed` and its `error`. The gap and `tolerance` are
    shares of the largest observed figure.
    """
    scale = float(np.abs(pairs["observed"].to_numpy()).max()) or 1.0
    gaps = (pairs["estimate"] - pairs["observed"]).abs().to_numpy() / scale
    simulated = (pairs["high"] - pairs["estimate"]).to_numpy() / Z95
    halves = Z90 * np.hypot(simulated, pairs["error"].to_numpy()) / scale
    off = int(np.sum(gaps - halves > tolerance))
    if np.isnan(halves).any():
        verdict = Verdict("inconclusive", False, "One replicate gives it no interval. Run more.")
    elif off:
        reason = f"It is off at {off} of the {len(gaps)} observed figures." if len(gaps) > 1 else "The mean is off."
        verdict = Verdict("none", False, reason)
    elif (gaps + halves <= tolerance).all():
        verdict = Verdict("pattern", True, "It matches what was observed. Nothing has checked how people vary.")
    else:
        reason = f"It is {gaps.mean():.0%} off what was observed, but the intervals are too wide to call it either way."
        verdict = Verdict("inconclusive", False, reason)
    return verdict, float(gaps.mean())
