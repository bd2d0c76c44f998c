"""Multilevel multinomial regression, by Laplace's approximation, with each term's variance learnt from the data."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import log_softmax, softmax

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.errors import RunStopped
from manyfolk.stats.design_matrix import DesignMatrix

# How many observations the prior on a term's variance is worth. So few give it heavy tails: one attribute may matter
# far more than the rest.
PRIOR_STRENGTH = 3.0
# The correlation between a feature's coefficients in any two contrasts.
_FEATURE_CORRELATION = 0.8
MOST_STEPS = 300
# A fit has converged once no coefficient moves by more than this share of its standard error.
_TOLERANCE = 0.03
# The posterior is exact within blocks of up to so many coefficients, and independent between blocks.
_LARGEST_BLOCK = 1500


@dataclass(frozen=True)
class Prior:
    """The normal prior on a regression's coefficients."""

    mean: Floats
    """[contrast, column]: each coefficient's prior mean."""
    variance: Floats
    """[contrast, column]: each coefficient's prior variance, before any learnt factor."""
    scale: Ints
    """[column]: group numbers. Columns with the same number above zero share a learnt factor on their variance."""


@dataclass(frozen=True)
class FitData:
    """The data that a regression is fitted to."""

    columns: DesignMatrix
    offsets: Floats
    """[row, contrast]: the part of the logits that is not fitted."""
    answers: Floats
    """[row, option]: the observed answers, each row summing to 1."""
    weights: Floats
    """The rows' weights, which sum to the effective number of rows."""
    basis: Floats
    """[option, contrast]: the logits that one unit of each contrast stands for."""


class Posterior:
    """The posterior's normal approximation around some coefficients, given the factors on the prior's variances."""

    def __init__(self, data: FitData, prior: Prior, mean: Floats, scales: Floats) -> None:
        self.mean = mean
        self.scales = scales
        self._data = data
        self._prior = prior
        self._columns = data.columns
        self._variance = prior.variance * scales[prior.scale]
        self._inverse_correlation = np.linalg.inv(_FEATURE_CORRELATION + (1 - _FEATURE_CORRELATION) * np.eye(len(mean)))
        self._logits = self._columns.times(mean) + data.offsets
        self._probabilities = softmax(self._logits @ data.basis.T, axis=1)
        self._centres = self._probabilities @ data.basis
        self.slopes: Floats = data.answers @ data.basis - self._centres
        """[row, contrast]: the first derivative of each row's unweighted log likelihood."""
        self.curvatures: Floats = (self._probabilities @ data.basis**2 - self._centres**2).clip(1e-12)
        """[row, contrast]: minus the second derivative of each row's unweighted log likelihood."""

    @cached_property
    def left_out(self) -> Floats:
        """[row, option]: each row's probabilities as predicted from all the others, by one Newton step away from it."""
        influence = self._data.weights[:, None] * self._columns.variances(self._covariances)
        steps = influence * self.slopes / (1 - influence * self.curvatures).clip(0.05)
        return softmax((self._logits - steps) @ self._data.basis.T, axis=1)

    def draw(self, normals: Floats) -> Floats:
        """[draw, contrast, column]: posterior draws, made from standard normal numbers of that shape."""
        draws = np.empty_like(normals)
        for block, root in self._roots:
            own = normals[:, block].reshape(len(normals), len(root))
            draws[:, block] = solve_triangular(root, own.T).T.reshape(len(normals), len(block), self._columns.width)
        return self.mean + draws

    def improved(self) -> tuple["Posterior", float]:
        """The posterior after a Newton step and an update of the variances, and the step's size in standard errors."""
        errors = np.diagonal(self._covariances, axis1=1, axis2=2)
        step = self._newton_step()
        size = float(np.max(np.abs(step) / np.sqrt(errors)))
        step /= max(1, np.abs(step).max() / 2)
        before = self._log_density(self.mean)
        while size > _TOLERANCE and np.abs(step).max() > 1e-9 and self._log_density(self.mean + step) < before:
            step /= 2
        mean = self.mean + step
        prior = self._prior
        # MacKay's update: the sum of a term's squared coefficients, over how many of them the data determined.
        squares = np.bincount(prior.scale, np.sum((mean - prior.mean) ** 2 / prior.variance, axis=0))
        determined = np.bincount(prior.scale, np.sum(1 - errors / self._variance, axis=0))
        scales = (PRIOR_STRENGTH + squares) / (PRIOR_STRENGTH + determined)
        scales[0] = 1
        return Posterior(self._data, prior, mean, scales), size

    def _newton_step(self) -> Floats:
        """Solves for Newton's step by conjugate gradients, preconditioned by each contrast's own covariance."""
        data, shape = self._data, self.mean.shape
        weights = data.weights[:, None]

        def hessian_times(flat: Floats) -> Floats:
            change = self._columns.times(flat.reshape(shape)) @ data.basis.T * self._probabilities
            change = change @ data.basis - change.sum(axis=1, keepdims=True) * self._centres
            return (self._columns.totals(weights * change) + self._prior_precision_times(flat.reshape(shape))).ravel()

        def preconditioned(flat: Floats) -> Floats:
            return (self._covariances @ flat.reshape(*shape, 1)).ravel()

        gradient = self._columns.totals(weights * self.slopes) - self._prior_precision_times(
            self.mean - self._prior.mean
        )
        hessian, preconditioner = (
            LinearOperator((gradient.size,) * 2, times, dtype=float) for times in (hessian_times, preconditioned)
        )
        return cg(hessian, gradient.ravel(), rtol=0.02, maxiter=25, M=preconditioner)[0].reshape(shape)

    def _prior_precision_times(self, away: Floats) -> Floats:
        """Multiplies coefficients' distances from the prior mean, [contrast, column], by the prior's precision."""
        spread, shared = np.sqrt(self._variance), self._columns.shared
        standard = away / spread
        return np.hstack([standard[:, :shared], self._inverse_correlation @ standard[:, shared:]]) / spread

    def _log_density(self, mean: Floats) -> float:
        data, away = self._data, mean - self._prior.mean
        logs = log_softmax((self._columns.times(mean) + data.offsets) @ data.basis.T, axis=1)
        return float(
            np.sum(data.weights @ (data.answers * logs)) - np.sum(away * self._prior_precision_times(away)) / 2
        )

    @cached_property
    def _covariances(self) -> Floats:
        """[contrast, column, column]: each contrast's posterior covariance, as if the other contrasts were known."""
        each, diagonal = np.arange(len(self.mean)), np.arange(self._columns.width)
        precisions = self._columns.grams(self._data.weights[:, None] * self.curvatures, each, each)
        tied = np.where(diagonal < self._columns.shared, 1, self._inverse_correlation[0, 0])
        precisions[:, diagonal, diagonal] += tied / self._variance
        return np.linalg.inv(precisions)

    @cached_property
    def _roots(self) -> list[tuple[Ints, Floats]]:
        """Blocks of contrasts, each with the upper Cholesky factor of its precision."""
        contrasts, width = self.mean.shape
        blocks = np.array_split(np.arange(contrasts), -(-contrasts // max(1, _LARGEST_BLOCK // width)))
        return [(block, cholesky(self._precision(block))) for block in blocks]

    def _precision(self, block: Ints) -> Floats:
        """The posterior precision matrix of a block of contrasts. Only its upper triangle is filled in."""
        data, width = self._data, self._columns.width
        precision = np.zeros((len(block), width, len(block), width))
        diagonal = np.arange(width)
        for place, j in enumerate(block):
            later = block[place:]
            curvatures = self._probabilities @ (data.basis[:, [j]] * data.basis[:, later])
            curvatures -= self._centres[:, [j]] * self._centres[:, later]
            grams = self._columns.grams(data.weights[:, None] * curvatures, np.full(len(later), j), later)
            ties = np.where(
                diagonal < self._columns.shared, (later == j)[:, None], self._inverse_correlation[j, later, None]
            )
            grams[:, diagonal, diagonal] += ties / np.sqrt(self._variance[j] * self._variance[later])
            precision[place, :, place:] = grams.swapaxes(0, 1)
        return precision.reshape(len(block) * width, -1)


def fit(data: FitData, prior: Prior, start: Floats | None = None, scales: Floats | None = None) -> Posterior:
    """Finds the posterior's mode and the variances, or stops the run if they do not converge.

    `start` and `scales` are the coefficients and variance factors to search from, such as those of a similar fit.
    """
    scales = np.ones(prior.scale.max() + 1) if scales is None else scales
    posterior = Posterior(data, prior, prior.mean if start is None else start, scales)
    for number in range(MOST_STEPS):
        posterior, size = posterior.improved()
        # The first step cannot show whether the variances have settled.
        if number and size < _TOLERANCE:
            return posterior
    raise RunStopped(
        f"The regression on the humans has not converged in {MOST_STEPS} steps, so it gives no estimate. Check "
        "`humans.weight` for extreme values, or merge options that hardly anyone chose."
    )
