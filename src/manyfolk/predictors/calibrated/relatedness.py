"""Predicts how the answers to two questions correlate, from how alike the model's states find them."""

from dataclasses import dataclass

import numpy as np

from manyfolk.core.arrays import Floats
from manyfolk.predictors.calibrated.forecast import Forecast
from manyfolk.stats.copula import Expected
from manyfolk.stats.crosstab import standardised

_STRONGEST = 0.85


@dataclass(frozen=True)
class Relatedness:
    """The regression of real correlations on `pair_terms`."""

    scales: Floats
    """[view, channel]: what evens out the channels, a few of which would otherwise decide every likeness."""
    weights: Floats
    error: Floats
    """[1]: the root mean square error on sources that the regression had not seen."""


@dataclass(frozen=True)
class Meaning:
    """What one question's answers say about a person."""

    relatedness: Relatedness
    views: Floats
    forecast: Forecast

    def main_scores(self) -> Floats:
        """[option]: scores for options that have none, along the line on which kinds of people differ most."""
        shares = self.forecast.shares
        scores = np.linalg.svd(self._explained / np.sqrt(shares))[2][0] / np.sqrt(shares)
        return scores * np.sign(scores[-1] - scores[0] or 1)

    def direction(self, scores: Floats) -> tuple[Floats, Floats]:
        """The way from low scores to high: [view, channel], with views of length 1, and [axis], in correlations."""
        change = np.tensordot(scores - scores.mean(), self.views, 1) * self.relatedness.scales
        lengths = np.linalg.norm(change, axis=1, keepdims=True).clip(1e-12)
        return change / lengths, self._explained @ standardised(scores, self.forecast.shares)

    def correlation(self, scores: Floats, other: "Meaning", other_scores: Floats) -> Expected:
        (views, axes), (other_views, other_axes) = self.direction(scores), other.direction(other_scores)
        terms = pair_terms(np.sum(views * other_views) / len(views), axes @ other_axes)
        found = np.clip(terms @ self.relatedness.weights, -_STRONGEST, _STRONGEST)
        return Expected(float(found), float(self.relatedness.error[0]))

    @property
    def _explained(self) -> Floats:
        """[axis, option]: the answers' covariances with the axes, once those are made uncorrelated."""
        between = np.atleast_2d(np.corrcoef(self.forecast.reference.T))
        return np.linalg.solve(np.linalg.cholesky(between + 0.05 * np.eye(len(between))), self.forecast.covariances)


def pair_terms(likeness: Floats | float, explained: Floats | float) -> Floats:
    """[..., term]: from the cosine between two questions' directions, and the correlation that the axes explain."""
    return np.stack([likeness * np.abs(likeness), np.power(likeness, 3), np.asarray(explained)], axis=-1)
