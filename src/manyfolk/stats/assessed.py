"""A method's scores against humans, as columns of the card."""

from dataclasses import dataclass
from typing import Any

from manyfolk.stats.scores import Scores


@dataclass(frozen=True)
class Assessed:
    """How one method scored on humans who did not help to fit it."""

    scores: Scores
    residual_variance: float | None = None
    """Of single humans' answers about their predictions."""


def score_columns(assessed: Assessed, baseline: Assessed | None) -> dict[str, Any]:
    scores, ratio = assessed.scores, assessed.scores.variance_ratio
    return {
        "n_scoring": scores.humans,
        "subgroup_error": scores.subgroup_error,
        "variance_ratio": ratio and ratio.value,
        "variance_low": ratio and ratio.low,
        "variance_high": ratio and ratio.high,
        "gain": _gain(scores, baseline.scores) if baseline else None,
    }


def _gain(scores: Scores, baseline: Scores) -> float | None:
    error, to_beat = scores.subgroup_error, baseline.subgroup_error
    return 1 - error / to_beat if error is not None and to_beat else None
