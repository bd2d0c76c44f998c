"""Multilevel multinomial regression, by Laplace's approximation, with each term's variance learnt from the data."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import log_softmax, softmax

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.errors import RunStopped
from manyfolk.stats.design_matrix import Columns

# How many observations the prior on a term's variance is worth. So few give it heavy tails: one attribute may matter
# far more than the rest.
_PRIOR_STRENGTH = 3.0
# The correlation between a feature's coefficients in any two contrasts.
_TIE = 0.8
MOST_STEPS = 300
# A fit has converged once no coefficient moves by more than this share of its standard error.
_SETTLED = 0.03
# The posterior is exact within blocks of up to so many coefficients, and independent between blocks.
_LARGEST_BLOCK = 1500


@dataclass(frozen=True)
class Prior:
    mean: Floats
    """[contrast, column]."""
    variance: Floats
    """[contrast, column]."""
    scale: Ints
    """[column]. Columns with the same number above zero share a factor on their variance, which is learnt."""


@dataclass(frozen=True)
class Observed:
    """What a regression is fitted to."""

    columns: Columns
    offsets: Floats
    """[row, contrast]: the part of the logits that is not fitted."""
    answers: Floats
    """[row, option], each row summing to 1."""
    weights: Floats
    """They sum to the effective number of rows."""
    basis: Floats
    """[option, contrast]."""


class Posterior:
    """The normal approximation around some coefficients, given the factors on the prior's variances."""

    def __init__(self, observed: Observed, prior: Prior, mean: Floats, scales: Floats) -> None:
        self.mean, self.scales = mean, scales
        self._observed, self._prior, self._columns = observed, prior, observed.columns
        self._variance = prior.variance * scales[prior.scale]
        self._untie = np.linalg.inv(_TIE + (1 - _TIE) * np.eye(len(mean)))
        self._logits = self._columns.times(mean) + observed.offsets
        self._probabilities = softmax(self._logits @ observed.basis.T, axis=1)
        self._centres = self._probabilities @ observed.basis
        self.slopes: Floats = observed.answers @ observed.basis - self._centres
        """[row, contrast]: of each row's log likelihood, before its weight."""
        self.curvatures: Floats = (self._probabilities @ observed.basis**2 - self._centres**2).clip(1e-12)
        """[row, contrast]: minus the second derivative, likewise."""

    @cached_property
    def left_out(self) -> Floats:
        """[row, option]: each row's probabilities as predicted from all the others, by one Newton step away from it."""
        influence = self._observed.weights[:, None] * self._columns.variances(self._covariances)
        pulls = influence * self.slopes / (1 - influence * self.curvatures).clip(0.05)
        return softmax((self._logits - pulls) @ self._observed.basis.T, axis=1)

    def draw(self, normals: Floats) -> Floats:
        """[draw, contrast, column], from standard normal numbers of that shape."""
        draws = np.empty_like(normals)
        for block, root in self._roots:
            own = normals[:, block].reshape(len(normals), len(root))
            draws[:, block] = solve_triangular(root, own.T).T.reshape(len(normals), len(block), self._columns.width)
        return self.mean + draws

    def improved(self) -> tuple["Posterior", float]:
        """After one step, and that step's size in standard errors."""
        errors = np.diagonal(self._covariances, axis1=1, axis2=2)
        step = self._newton_step()
        size = float(np.max(np.abs(step) / np.sqrt(errors)))
        step /= max(1, np.abs(step).max() / 2)
        before = self._log_density(self.mean)
        while size > _SETTLED and np.abs(step).max() > 1e-9 and self._log_density(self.mean + step) < before:
            step /= 2
        mean, prior = self.mean + step, self._prior
        # MacKay's update: what a term's coefficients came to, over how many of them the data determined.
        squares = np.bincount(prior.scale, np.sum((mean - prior.mean) ** 2 / prior.variance, axis=0))
        determined = np.bincount(prior.scale, np.sum(1 - errors / self._variance, axis=0))
        scales = (_PRIOR_STRENGTH + squares) / (_PRIOR_STRENGTH + determined)
        scales[0] = 1
        return Posterior(self._observed, prior, mean, scales), size

    def _newton_step(self) -> Floats:
        """By conjugate gradients, with each contrast's own covariance as the preconditioner."""
        observed, shape = self._observed, self.mean.shape
        weights = observed.weights[:, None]

        def curved(flat: Floats) -> Floats:
            change = self._columns.times(flat.reshape(shape)) @ observed.basis.T * self._probabilities
            change = change @ observed.basis - change.sum(axis=1, keepdims=True) * self._centres
            return (self._columns.totals(weights * change) + self._pull(flat.reshape(shape))).ravel()

        def guessed(flat: Floats) -> Floats:
            return (self._covariances @ flat.reshape(*shape, 1)).ravel()

        gradient = self._columns.totals(weights * self.slopes) - self._pull(self.mean - self._prior.mean)
        hessian, guess = (LinearOperator((gradient.size,) * 2, times, dtype=float) for times in (curved, guessed))
        return cg(hessian, gradient.ravel(), rtol=0.02, maxiter=25, M=guess)[0].reshape(shape)

    def _pull(self, away: Floats) -> Floats:
        """The prior's precision, times [contrast, column]."""
        spread, shared = np.sqrt(self._variance), self._columns.shared
        standard = away / spread
        return np.hstack([standard[:, :shared], self._untie @ standard[:, shared:]]) / spread

    def _log_density(self, mean: Floats) -> float:
        observed, away = self._observed, mean - self._prior.mean
        logs = log_softmax((self._columns.times(mean) + observed.offsets) @ observed.basis.T, axis=1)
        return float(np.sum(observed.weights @ (observed.answers * logs)) - np.sum(away * self._pull(away)) / 2)

    @cached_property
    def _covariances(self) -> Floats:
        """[contrast, column, column]: each contrast's, as if the others were known."""
        each, diagonal = np.arange(len(self.mean)), np.arange(self._columns.width)
        precisions = self._columns.grams(self._observed.weights[:, None] * self.curvatures, each, each)
        tied = np.where(diagonal < self._columns.shared, 1, self._untie[0, 0])
        precisions[:, diagonal, diagonal] += tied / self._variance
        return np.linalg.inv(precisions)

    @cached_property
    def _roots(self) -> list[tuple[Ints, Floats]]:
        """Blocks of contrasts, each with the upper Cholesky factor of its precision."""
        contrasts, width = self.mean.shape
        blocks = np.array_split(np.arange(contrasts), -(-contrasts // max(1, _LARGEST_BLOCK // width)))
        return [(block, cholesky(self._precision(block))) for block in blocks]

    def _precision(self, block: Ints) -> Floats:
        """Only its upper triangle is filled in."""
        observed, width = self._observed, self._columns.width
        precision, diagonal = np.zeros((len(block), width, len(block), width)), np.arange(width)
        for place, j in enumerate(block):
            later = block[place:]
            curvatures = self._probabilities @ (observed.basis[:, [j]] * observed.basis[:, later])
            curvatures -= self._centres[:, [j]] * self._centres[:, later]
            grams = self._columns.grams(observed.weights[:, None] * curvatures, np.full(len(later), j), later)
            ties = np.where(diagonal < self._columns.shared, (later == j)[:, None], self._untie[j, later, None])
            grams[:, diagonal, diagonal] += ties / np.sqrt(self._variance[j] * self._variance[later])
            precision[place, :, place:] = grams.swapaxes(0, 1)
        return precision.reshape(len(block) * width, -1)


def fit(observed: Observed, prior: Prior, start: Floats | None = None, scales: Floats | None = None) -> Posterior:
    """`start` and `scales` are where to search from, such as where a like fit ended."""
    scales = np.ones(prior.scale.max() + 1) if scales is None else scales
    posterior = Posterior(observed, prior, prior.mean if start is None else start, scales)
    for number in range(MOST_STEPS):
        posterior, size = posterior.improved()
        # The first step cannot show whether the variances have settled.
        if number and size < _SETTLED:
            return posterior
    raise RunStopped(
        f"The regression on the humans has not converged in {MOST_STEPS} steps, so it gives no estimate. Check "
        "`humans.weight` for extreme values, or merge options that hardly anyone chose."
    )
