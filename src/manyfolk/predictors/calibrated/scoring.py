"""Scores forecasts against questions whose answers are known."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from manyfolk.core.arrays import Flags, Floats
from manyfolk.predictors.calibrated.forecast import Forecast, unit_errors
from manyfolk.predictors.calibrated.known import KnownQuestion
from manyfolk.stats.uncertain import Uncertain


class GapScore(BaseModel, frozen=True):
    """How predicted gaps between groups compare with the real ones."""

    correlation: float
    slope: float
    """The real gap for each unit of predicted gap."""


class HeldOutScore(BaseModel, frozen=True):
    """How a calibration did on questions that it had not seen. Errors are mean total variations."""

    questions: int
    unseen: str
    """What of each question the fit that scored it had not seen, in words."""
    error: float
    even_error: float
    error_before: float | None = None
    """That of the calibration which this one builds on."""
    coverage: float
    gaps: dict[str, GapScore]


def held_out_score(
    questions: Sequence[KnownQuestion],
    covariances: Sequence[Floats],
    forecasts: Sequence[Forecast],
    axes: Sequence[str],
    unseen: str,
) -> HeldOutScore:
    """`covariances` has each question's real ones, [axis, option]."""
    gaps = {
        name: gap_score([own.covariances[axis] for own in forecasts], [own[axis] for own in covariances])
        for axis, name in enumerate(axes)
    }
    return HeldOutScore(
        questions=len(questions),
        unseen=unseen,
        error=total_variation([own.shares for own in forecasts], questions),
        even_error=total_variation([np.full(len(own.shares), 1 / len(own.shares)) for own in questions], questions),
        coverage=np.mean([covered(*pair).mean() for pair in zip(forecasts, questions, strict=True)]),
        gaps=gaps,
    )


def total_variation(shares: Sequence[Floats], questions: Sequence[KnownQuestion]) -> float:
    """The mean share of people who are put on the wrong answer."""
    return float(np.mean([np.abs(own - real.shares).sum() / 2 for own, real in zip(shares, questions, strict=True)]))


def covered(forecast: Forecast, question: KnownQuestion) -> Flags:
    """[option]: whether each real share is inside its 95% interval."""
    parts = unit_errors(forecast.shares, forecast.errors.tilt) * np.sqrt(forecast.errors.level)
    low, high = Uncertain(forecast.shares, {"level": parts}).interval_within(np.zeros(1), np.ones(1))
    return (low <= question.shares) & (question.shares <= high)


def gap_score(predicted: Sequence[Floats], real: Sequence[Floats]) -> GapScore:
    """Compares each option's gap, with every question counting alike. Gaps sum to 0, so need no centring."""
    weights = np.concatenate([np.full(len(own), (not np.isnan(own[0])) / len(own)) for own in real])
    ours, theirs = np.concatenate(predicted), np.nan_to_num(np.concatenate(real))
    product, square = weights @ (ours * theirs), max(weights @ ours**2, 1e-18)
    return GapScore(correlation=product / np.sqrt(square * max(weights @ theirs**2, 1e-18)), slope=product / square)
