"""Anchoring: a regression in which humans set the level, and the model adds differences between people and responses.

    logit p = human regression(person) + w * model(person, neutral) + b * (model(person, situation) - model(neutral))

With no model this is multilevel regression and post-stratification: the baseline.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.special import expit

from manyfolk.core.arrays import Flags, Floats, Ints, slices
from manyfolk.core.levels import Levels
from manyfolk.stats.contrasts import Contrasts
from manyfolk.stats.logits import from_logits
from manyfolk.stats.offsets import offsets
from manyfolk.stats.prior import PriorShares
from manyfolk.stats.regression import NormalPrior, Regression
from manyfolk.stats.survey_weights import effective, unexplained
from manyfolk.stats.terms import Term, Terms, indicators

# Prior mean and standard deviation of w, for a score of unit spread.
TRUST_IN_DIFFERENCES = NormalPrior(0.8, 0.6)
# Prior mean and standard deviation of b for a raw response. Simulated effects tend to overshoot.
TRUST_IN_RESPONSE = NormalPrior(0.5, 0.5)
# A calibrated prediction's gaps have their real size on average, give or take this share of it.
_CALIBRATED_SPREAD = 0.4
# What is left of the attributes' usual effects, as a standard deviation, once a calibrated prediction has had its say.
_UNPREDICTED = 0.6
# The log odds, before cross-validation, that a calibrated prediction helps.
_CALIBRATED_ODDS = 3.0


@dataclass(frozen=True)
class Rows:
    """People or humans as the regression sees them. `score` and the fields after it are [row, contrast]."""

    levels: Levels
    heard: Flags
    """[row, message]: whether the row has heard each message."""
    weights: Floats
    score: Floats
    """How the model sets this row apart in the neutral situation, as far as humans' attributes can show it."""
    shift: Floats
    """The change in the model's logits that comes of the messages heard."""
    unseen: Floats
    """The rest of the score, which comes from attributes that the humans lack."""
    untested: Floats
    """The change in the model's logits that comes of factors and earlier answers that the humans lack."""

    def __getitem__(self, rows: Ints | slice) -> "Rows":
        return Rows(*(part[rows] for part in vars(self).values()))


@dataclass(frozen=True)
class Coefficients:
    """One set of the regression's coefficients, or several posterior draws of them along a first axis."""

    cells: Floats
    """[cell, contrast]: the effect of each cell of each term."""
    differences: Floats
    """[contrast]: w, the weight of the model's differences between people."""
    response: Floats
    """[contrast]: b, the weight of the model's response to messages."""

    def __getitem__(self, draws: int | slice) -> "Coefficients":
        return Coefficients(self.cells[draws], self.differences[draws], self.response[draws])


class Anchor:
    """The anchored regression, fitted to some humans' answers to one item.

    `people` is a sample of the population in the neutral situation. `distance` is the standard deviation, in log odds,
    of any gap between humans and people that no attribute shows. With a `prior`, the model's answers are a calibrated
    prediction, from which the fit starts. With `response_doubt`, the model's response has its real size on average,
    give or take that share of it.
    """

    def __init__(
        self,
        terms: Terms,
        contrasts: Contrasts,
        humans: Rows,
        answers: Floats,
        people: Rows,
        model: bool,
        distance: float = 0.0,
        prior: PriorShares | None = None,
        response_doubt: float | None = None,
    ) -> None:
        self.weights = effective(humans.weights)
        self.uses_model = model
        heard = humans.heard.sum(axis=0)
        self.response_fitted = model and bool(np.any((heard > 0) & (heard < len(answers))))
        self.contrasts = contrasts.decoupled((self.weights @ answers + 1) / (self.weights.sum() + answers.shape[1]))
        self._rotation = self.contrasts.of_logits(contrasts.basis.T).astype(np.float32)
        self._original_contrasts = contrasts

        # With no humans who heard a message, its anchored effect is the model's alone.
        told = [*terms.told, *terms.told_by_level] if self.response_fitted or not model else []
        weights = unexplained(humans.weights, indicators(terms.main, humans.levels, humans.heard))
        features = np.stack([humans.score @ self._rotation, humans.shift @ self._rotation], axis=2)
        regression = Regression(humans.levels, humans.heard, features, answers, weights, self.contrasts)
        response = TRUST_IN_RESPONSE if response_doubt is None else NormalPrior(1, response_doubt)
        response = response if self.response_fitted else NormalPrior(float(model), 0)
        self._fits = [regression.search(terms, told, (NormalPrior(0, 0), response))]
        self._fit_weights = np.ones(1)
        self._prior = prior = prior if model else None
        self.prior_worth = 0.0
        """How many humans the prior counts for, once these have had the chance to cast doubt on it."""
        if model:
            fitted_terms, trust = self._fits[0].terms, TRUST_IN_DIFFERENCES
            if prior:
                self.prior_worth = prior.doubted(self.weights @ answers / self.weights.sum(), self.weights.sum())
                regression = replace(regression, intercepts=self.contrasts.of_logits(prior.logits))
                fitted_terms = self._narrowed(fitted_terms, len(terms.main), prior)
                trust = NormalPrior(prior.score_scale, _CALIBRATED_SPREAD * prior.score_scale)
            self._fits.append(regression.refit(self._fits[0], fitted_terms, (trust, response)))
            # Cross-validation decides how far the model's differences between people count at all.
            without, with_them = (weights @ np.sum(answers * np.log(fit.left_out), axis=1) for fit in self._fits)
            lead = with_them - without + (_CALIBRATED_ODDS if prior else 0)
            self._fit_weights = expit([-lead, lead])

        fitted = self._fits[0].terms
        taken = {(term.crossed, term.message) for term in fitted}
        self._unfitted = [term for term in told if (term.crossed, term.message) not in taken]
        """Terms that keep their prior, and so only widen intervals."""
        if distance:
            self._unfitted.append(Term.of((), np.ones((1, 1)), distance, learnt=False))
        self.terms = [*fitted, *self._unfitted]
        self.width = _width(self.terms) + 2
        """How many coefficients each contrast has."""
        mean = np.tensordot(self._fit_weights, [fit.mean for fit in self._fits], 1)
        self.coefficients = self._by_cell(mean, np.zeros((len(mean), _width(self._unfitted))))
        self.residuals: Floats = answers - np.tensordot(self._fit_weights, [fit.left_out for fit in self._fits], 1)
        """[human, option]: each answer less its prediction from the other humans."""
        self.humans_share = self._humans_share()
        """The humans' part in the overall shares. The rest is the prior's, and it fades as they grow in number."""
        self._offsets = np.zeros((len(self.coefficients.cells), answers.shape[1]), np.float32)
        self._calibrate(people, terms, humans.levels)

    def probabilities(self, rows: Rows) -> Floats:
        """[row, option]: each row's predicted probabilities, at the posterior mean."""
        parts = (self._logits(rows[some], self.coefficients) for some in slices(len(rows.weights)))
        return np.concatenate([from_logits(logits) for logits in parts])

    def changes(self, rows: Rows, draws: Coefficients) -> Floats:
        """[draw, row, option]: what draws of the coefficients do to the probabilities, to first order.

        The normal approximation holds no further. It would let an option that thousands passed over win in some draws.
        """
        parts = []
        for some in slices(len(rows.weights)):
            usual = self._logits(rows[some], self.coefficients)
            probabilities = from_logits(usual)
            moved = (self._logits(rows[some], draws) - usual) * probabilities
            parts.append(moved - probabilities * (moved @ np.ones((moved.shape[-1], 1), moved.dtype)))
        return np.concatenate(parts, axis=-2)

    def normals(self, count: int, stream: np.random.Generator) -> Floats:
        """[draw, contrast, column]: the standard normal numbers that `draws` takes."""
        return stream.standard_normal((count, len(self.contrasts.spreads), self.width))

    def draws(self, normals: Floats) -> Coefficients:
        """Draws coefficients from the posterior, given standard normal numbers from `normals`."""
        fitted, unfitted = np.split(normals, [self._fits[0].mean.shape[1]], axis=2)
        # The golden ratio spreads the draws over the fits, so that any first few draws are a fair mixture.
        fit_of_draw = np.searchsorted(np.cumsum(self._fit_weights)[:-1], (np.arange(len(normals)) * 0.618034 + 0.5) % 1)
        drawn = np.empty_like(fitted)
        for number in np.unique(fit_of_draw):
            drawn[fit_of_draw == number] = self._fits[number].draw(fitted[fit_of_draw == number])
        spreads = np.concatenate([np.zeros(0), *(term.spreads for term in self._unfitted)])
        return self._by_cell(drawn, unfitted * spreads * np.sqrt(self.contrasts.spreads)[:, None])

    def model_weights(self, coefficients: Coefficients | None = None) -> tuple[Floats, Floats]:
        """The weights w and b of the model's differences and of its response, averaged over the contrasts."""
        own = self.coefficients if coefficients is None else coefficients
        importance = self.contrasts.spreads / self.contrasts.spreads.sum()
        return own.differences @ importance, own.response @ importance

    def _narrowed(self, terms: Sequence[Term], main: int, prior: PriorShares) -> list[Term]:
        """The terms, of which the first `main` get the narrower priors that a calibrated prediction leaves them."""
        spread = min(np.sqrt(2 * np.mean(1 / prior.shares.clip(0.02)) / self.prior_worth), terms[0].spreads[0])
        intercept = replace(terms[0], spreads=np.full(1, spread))
        return [intercept, *(replace(own, spreads=own.spreads * _UNPREDICTED) for own in terms[1:main]), *terms[main:]]

    def _humans_share(self) -> float:
        if self._prior is None:
            return 1.0
        shares, prior = self.weights / self.weights.sum(), self._prior.shares
        spread = 1 - prior @ prior
        # One more answer with the usual spread keeps a unanimous handful from looking certain.
        variance = (self.weights @ np.sum(self.residuals**2, axis=1) + spread) / (self.weights.sum() + 1)
        return float(1 / (1 + variance * (shares @ shares) * self.prior_worth / spread))

    def _by_cell(self, fitted: Floats, unfitted: Floats) -> Coefficients:
        """Turns coefficients by column, [..., contrast, column], into effects by cell. `fitted` ends with w and b."""
        columns = np.concatenate([fitted[..., :-2], unfitted], axis=-1)
        parts = np.split(columns, np.cumsum([term.basis.shape[1] for term in self.terms])[:-1], axis=-1)
        cells = [term.basis @ part.swapaxes(-1, -2) for term, part in zip(self.terms, parts, strict=True)]
        parts = [np.concatenate(cells, axis=-2), fitted[..., -2], fitted[..., -1]]
        return Coefficients(*(part.astype(np.float32) for part in parts))

    def _logits(self, rows: Rows, own: Coefficients) -> Floats:
        cells = indicators(self.terms, rows.levels, rows.heard)
        by_cell = np.moveaxis(own.cells, -2, 0)
        contrasts = np.moveaxis((cells @ by_cell.reshape(len(by_cell), -1)).reshape(-1, *by_cell.shape[1:]), 0, -2)
        fixed = cells @ self._offsets
        if self.uses_model:
            contrasts = contrasts + own.differences[..., None, :] * ((rows.score + rows.unseen) @ self._rotation)
            contrasts += own.response[..., None, :] * (rows.shift @ self._rotation)
            fixed += rows.untested @ self._original_contrasts.basis.T.astype(np.float32)
        return contrasts @ self.contrasts.basis.T.astype(np.float32) + fixed

    def _calibrate(self, people: Rows, terms: Terms, humans: Levels) -> None:
        """Brings the population's average to the prediction-powered estimate, and keeps the humans' subgroup gaps.

        That estimate weighs the residuals by the survey weights in full, so it is right for the design even where the
        regression is not. What the model adds beyond the humans' attributes spreads people out, which alone would pull
        every subgroup towards an even split.
        """
        shares = people.weights / people.weights.sum()
        tested = replace(people, unseen=people.unseen * 0, untested=people.untested * 0)
        logits = self._logits(tested, self.coefficients).astype(float)
        target = shares @ from_logits(logits) + self.weights @ self.residuals / self.weights.sum()
        if self._prior:
            target = self.humans_share * target + (1 - self.humans_share) * self._prior.shares
        # An option that nobody chose keeps its part of one further answer.
        target = np.maximum(target, 1 / len(target) / (self.weights.sum() + 1))
        self._offsets[0] = offsets(logits, shares, np.zeros(len(shares), int), target[None])[0]
        if not (people.unseen.any() or people.untested.any()):
            return
        members = indicators(terms.main, people.levels, people.heard).T.multiply(shares).tocsr()
        wanted = members @ self.probabilities(tested) + 1e-12
        starts = np.cumsum([0, *(len(term.basis) for term in terms.main)])
        constant, *by_attribute = (slice(*ends) for ends in pairwise(starts))
        known = [part for part, given in zip(by_attribute, terms.given(humans), strict=True) if given]
        for _ in range(3):
            for part in [*known, constant]:
                self._offsets[part] += np.log(wanted[part] / (members[part] @ self.probabilities(people) + 1e-12))


def _width(terms: Sequence[Term]) -> int:
    return sum(term.basis.shape[1] for term in terms)
