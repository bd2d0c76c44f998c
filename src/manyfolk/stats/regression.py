"""Fits terms to some humans' answers, and chooses which terms those should be."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from manyfolk.core.arrays import Flags, Floats
from manyfolk.core.levels import Levels
from manyfolk.stats import multilevel
from manyfolk.stats.contrasts import Contrasts
from manyfolk.stats.design_matrix import DesignMatrix
from manyfolk.stats.interactions import InteractionScreen
from manyfolk.stats.multilevel import FitData, Posterior, Prior
from manyfolk.stats.terms import AMONG_MANY, ANY_MESSAGE, HEARD_MESSAGE, MANY_MESSAGES, MESSAGE, Term, Terms, indicators


class NormalPrior(NamedTuple):
    """The prior of a feature's coefficient. With no spread, it stays at the mean."""

    mean: float
    spread: float


@dataclass(frozen=True)
class Fit:
    """A fitted regression. Its coefficients are [contrast, column]: the terms' columns, then one for each feature."""

    terms: Sequence[Term]
    posterior: Posterior
    start: Floats
    """[contrast, column]: the prior's mean."""
    free: Flags
    """[column]: whether the column was fitted, rather than held at its prior mean."""

    @property
    def mean(self) -> Floats:
        mean = self.start.copy()
        mean[:, self.free] = self.posterior.mean
        return mean

    @property
    def left_out(self) -> Floats:
        return self.posterior.left_out

    def draw(self, normals: Floats) -> Floats:
        draws = np.tile(self.start, (len(normals), 1, 1))
        draws[:, :, self.free] = self.posterior.draw(normals[:, :, self.free])
        return draws


@dataclass(frozen=True)
class Regression:
    """Some humans' attributes and answers, to which terms can be fitted."""

    levels: Levels
    heard: Flags
    features: Floats
    """[human, contrast, feature]: numeric predictors, such as the model's logits."""
    answers: Floats
    weights: Floats
    contrasts: Contrasts
    intercepts: Floats | float = 0.0
    """[contrast]: the prior mean of the intercept."""

    def search(self, terms: Terms, told: Sequence[Term], feature_priors: Sequence[NormalPrior]) -> Fit:
        """Starts from each attribute and message alone, and adds the interactions that the residuals call for."""
        hearers = self.heard.sum(axis=0)
        told = [term for term in told if hearers[term.message]]
        messages = [term for term in told if not term.crossed]
        many = len(messages) >= MANY_MESSAGES
        messages = [replace(term, spreads=np.full(1, AMONG_MANY if many else HEARD_MESSAGE)) for term in messages]
        if many:
            messages.append(Term.of((), np.ones((1, 1)), MESSAGE, learnt=False, message=ANY_MESSAGE))
        plain = [*terms.main, *terms.unrepresented(self.levels), *messages]
        fit = self.refit(None, plain, feature_priors)
        given = np.flatnonzero(terms.given(self.levels)).tolist()
        for first in (True, False):
            screen = InteractionScreen(fit.posterior, self.levels, self.heard, self.weights, self.contrasts.spreads)
            # Triples wait for the second round, since each shows whatever its pairs do.
            further = screen.interactions(given, fit.terms, triples=not first)
            if first:
                further += screen.responses(term for term in told if term.crossed and term.crossed[0] in given)
            if further:
                fit = self.refit(fit, [*fit.terms, *further], feature_priors)
        return fit

    def refit(self, earlier: Fit | None, terms: Sequence[Term], feature_priors: Sequence[NormalPrior]) -> Fit:
        """Fits these terms. The search starts from `earlier`, if given, which is a fit of the first few of them."""
        means, spreads = np.array(feature_priors, dtype=float).T
        learnt = spreads > 0
        basis = block_diag(*(term.basis for term in terms))
        columns = DesignMatrix(indicators(terms, self.levels, self.heard), basis, self.features[:, :, learnt])
        offsets = self.features[:, :, ~learnt] @ means[~learnt]
        data = FitData(columns, offsets, self.answers, self.weights, self.contrasts.basis)

        start = np.tile(np.append(np.zeros(columns.shared), means), (len(self.contrasts.spreads), 1))
        start[:, 0] = self.intercepts
        free = np.append(np.ones(columns.shared, bool), learnt)
        prior = self._prior(terms, start[:, free], spreads[learnt])
        first = prior.mean.copy()
        scales = np.ones(prior.scale.max() + 1)
        if earlier:
            known = earlier.mean.shape[1] - len(feature_priors)
            first[:, :known] = earlier.mean[:, :known]
            scales[: len(earlier.posterior.scales)] = earlier.posterior.scales
        return Fit(terms, multilevel.fit(data, prior, first, scales), start, free)

    def _prior(self, terms: Sequence[Term], mean: Floats, features: Floats) -> Prior:
        variance = np.outer(self.contrasts.spreads, np.concatenate([term.spreads for term in terms]) ** 2)
        # Any option may be common or rare, whatever its place on a scale.
        evenly = np.square(self.contrasts.of_logits(np.eye(self.answers.shape[1]))).sum(axis=0) / 2
        variance[:, 0] = terms[0].spreads[0] ** 2 * evenly
        # The first learnt factor is the one that all messages share.
        firsts = np.cumsum([1, *(term.scales.max() for term in terms)])
        scales = [
            np.where(term.scales, term.scales + first, int(term.message not in (None, ANY_MESSAGE)))
            for term, first in zip(terms, firsts, strict=False)
        ]
        variance = np.hstack([variance, np.tile(features**2, (len(variance), 1))])
        return Prior(mean, variance, np.concatenate([*scales, np.zeros(len(features), int)]))
