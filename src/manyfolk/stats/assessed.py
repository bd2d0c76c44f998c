"""A method's scores against humans, as columns of the card."""

from dataclasses import dataclass
from typing import Any

from manyfolk.stats.scores import Scores


@dataclass(frozen=True)
class Assessed:
    """How one method scored on humans who did not help to fit it."""

    scores: Scores
    residual_variance: float | None = None
    """The variance of single humans' answers about their predictions."""


def score_columns(assessed: Assessed, baseline: Assessed | None) -> dict[str, Any]:
    """The card's columns for a method's subgroup error, its variance ratio and its gain over the baseline."""
    scores = assessed.scores
    ratio = scores.variance_ratio
    return {
        "n_scoring": scores.humans,
        "subgroup_error": scores.subgroup_error,
        "variance_ratio": ratio.value if ratio else None,
        "variance_low": ratio.low if ratio else None,
        "variance_high": ratio.high if ratio else None,
        "gain": _gain(scores, baseline.scores) if baseline else None,
    }


def _gain(scores: Scores, baseline: Scores) -> float | None:
    error, to_beat = scores.subgroup_error, baseline.subgroup_error
    return 1 - error / to_beat if error is not None and to_beat else None
