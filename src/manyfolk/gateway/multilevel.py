"""Multilevel multinomial regression, by Laplace's approximation, with each term's variance learnt from the data."""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import softmax

from manyfolk.core.arrays import Floats, Ints

# How many observations the prior on a term's variance is worth. So few give it heavy tails: one attribute may matter
# far more than the rest.
_PRIOR_STRENGTH = 3.0


@dataclass(frozen=True)
class Contrasts:
    """K options' logits, as K - 1 free numbers. With two options, the one number is the log odds."""

    basis: Floats
    """[option, contrast]."""
    spreads: Floats
    """How much people are expected to differ in each contrast, as a variance."""

    @classmethod
    def of(cls, options: int, ordered: bool) -> "Contrasts":
        polynomials, _ = np.linalg.qr(np.polynomial.chebyshev.chebvander(np.linspace(1, -1, options), options - 1))
        degrees = np.arange(1, options)
        # On a scale, people differ mostly in which end they lean to, and less in each finer wiggle.
        spreads = (options - 1) / degrees**2.5 if ordered else np.ones(options - 1)
        return cls(polynomials[:, 1:] * np.sign(polynomials[0, 1:]) / np.sqrt(2), spreads)

    def of_logits(self, logits: Floats) -> Floats:
        return logits @ (2 * self.basis).astype(logits.dtype)


@dataclass(frozen=True)
class Prior:
    """Each array is [contrast, column]. A coefficient with no variance stays at its mean."""

    mean: Floats
    variance: Floats
    term: Ints
    """Coefficients with the same term above zero share a scale, which is learnt."""
    tied: Ints
    """Coefficients with the same tie above zero are nearly equal."""


@dataclass(frozen=True)
class Posterior:
    mean: Floats
    """[contrast, column]."""
    covariance: Floats
    """Over the flattened coefficients."""
    left_out: Floats
    """[row, option]: each row's probabilities as predicted from all the others."""

    def draw(self, count: int, stream: np.random.Generator) -> Floats:
        free = np.flatnonzero(self.covariance.diagonal())
        draws = np.tile(self.mean.ravel(), (count, 1))
        root = np.linalg.cholesky(self.covariance[np.ix_(free, free)])
        draws[:, free] += stream.standard_normal((count, len(free))) @ root.T
        return draws.reshape(count, *self.mean.shape)


def fit(columns: Floats, answers: Floats, weights: Floats, contrasts: Contrasts, prior: Prior) -> Posterior:
    """`answers` is [row, option], each row summing to 1. `weights` sum to the effective number of rows."""
    free = np.flatnonzero(prior.variance)
    start, variance, term, tied = (part.ravel()[free] for part in vars(prior).values())
    correlation = np.where((tied[:, None] == tied) & (tied > 0), 0.8, 0.0)
    np.fill_diagonal(correlation, 1)
    uncorrelate = np.linalg.inv(correlation)
    mean, scales = prior.mean.copy(), np.ones(term.max() + 1)
    for _ in range(40):
        spread = np.sqrt(variance * scales[term])
        precision = uncorrelate / np.outer(spread, spread)
        logits = columns @ mean.T
        slopes, curvatures = _derivatives(logits, answers, weights, contrasts.basis)
        hessian = _hessian(columns, curvatures)[np.ix_(free, free)]
        covariance = cho_solve(cho_factor(hessian + precision), np.eye(len(free)))
        step = covariance @ ((slopes.T @ columns).ravel()[free] - precision @ (mean.ravel()[free] - start))
        mean.ravel()[free] += step / max(1, np.abs(step).max() / 2)
        if np.max(np.abs(step) / np.sqrt(covariance.diagonal())) < 0.03:
            break
        # MacKay's update: what a term's coefficients came to, over how many of them the data determined.
        squares = np.bincount(term, (mean.ravel()[free] - start) ** 2 / variance)
        determined = np.bincount(term, 1 - covariance.diagonal() / spread**2)
        scales[1:] = ((_PRIOR_STRENGTH + squares) / (_PRIOR_STRENGTH + determined))[1:]
    whole = np.zeros((mean.size, mean.size))
    whole[np.ix_(free, free)] = covariance
    return Posterior(mean, whole, _leave_one_out(columns, answers, weights, contrasts.basis, mean, whole))


def _derivatives(logits: Floats, answers: Floats, weights: Floats, basis: Floats) -> tuple[Floats, Floats]:
    """Of each row's log likelihood in its contrasts: the slope, and minus the curvature."""
    probabilities = softmax(logits @ basis.T, axis=1)
    means = probabilities @ basis
    curvatures = np.tensordot(probabilities, basis[:, :, None] * basis[:, None], 1) - means[:, :, None] * means[:, None]
    return weights[:, None] * (answers @ basis - means), weights[:, None, None] * curvatures


def _hessian(columns: Floats, curvatures: Floats) -> Floats:
    contrasts, width = curvatures.shape[1], columns.shape[1]
    hessian = np.empty((contrasts, width, contrasts, width))
    for j, k in combinations_with_replacement(range(contrasts), 2):
        hessian[j, :, k] = hessian[k, :, j] = columns.T @ (columns * curvatures[:, j, k, None])
    return hessian.reshape(contrasts * width, -1)


def _leave_one_out(
    columns: Floats, answers: Floats, weights: Floats, basis: Floats, mean: Floats, covariance: Floats
) -> Floats:
    """One Newton step away from each row, which is all but exact and needs no refit."""
    logits = columns @ mean.T
    slopes, curvatures = _derivatives(logits, answers, weights, basis)
    blocks, variances = covariance.reshape(*mean.shape, *mean.shape), np.empty_like(curvatures)
    for j, k in combinations_with_replacement(range(len(mean)), 2):
        variances[:, j, k] = variances[:, k, j] = np.einsum("rc,rc->r", columns @ blocks[j, :, k], columns)
    pulls = variances @ np.linalg.solve(np.eye(len(mean)) - curvatures @ variances, slopes[:, :, None])
    return softmax((logits - pulls[:, :, 0]) @ basis.T, axis=1)
