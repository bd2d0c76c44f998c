"""A calibration's forecast for one question: the shares, how people differ, and how wrong both may be."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize

from manyfolk.core.arrays import Flags, Floats
from manyfolk.stats.logits import from_logits

_PENALTY = 0.01
"""A ridge on the coefficients, relative to each option's variance, for forecasts that no people could quite meet."""
_UNPATTERNED = 0.1
"""Assumed: this share of any group answers like everyone, so that no group is forecast to be unanimous."""
_SLOTS = 32


@dataclass(frozen=True)
class ErrorSizes:
    """How far forecasts miss, as variances relative to that of one person's answer."""

    level: float
    """The error in the overall shares, in every direction alike. It is one over the number of humans as good."""
    tilt: float
    """The further error along the options' order, as a multiple of the first. It shifts a scale as a whole."""
    axes: Floats
    """[axis, axis]: the covariance of the errors in the answers' correlations with the axes."""
    subgroup: float
    """What is left in any subgroup, from whatever the axes do not capture."""
    unskilled: float
    """How many times larger the variances are where nothing that was learnt applies."""
    typical: float
    """The mean squared error, as a share of these variances. They are sized so that Wilson's intervals cover, and those
    are narrower than normal ones where the error is large."""

    def widened(self, novelty: float) -> "ErrorSizes":
        times = 1 + novelty * (self.unskilled - 1)
        return replace(self, level=self.level * times, axes=self.axes * times, subgroup=self.subgroup * times)


@dataclass(frozen=True)
class Forecast:
    """How a calibration's reference people are expected to answer a question."""

    shares: Floats
    covariances: Floats
    """[axis, option]: the covariance of each answer with each standardised axis."""
    errors: ErrorSizes
    reference: Floats
    """[person, axis]: the people whom the shares describe."""

    def among(self, known: Flags) -> "AnswerModel":
        """The logit that gives these shares and covariances, for people of whom only some axes are `known`.

        An axis that is left out still acts through the others, as far as they go with it.
        """
        centre, spread = self.reference.mean(axis=0), self.reference.std(axis=0)
        known = known & (spread > 0)
        scores = (self.reference - centre)[:, known] / spread[known]
        design = np.column_stack([np.ones(len(scores)), scores]).astype(float)
        coefficients = _matching(design, np.vstack([self.shares, self.covariances[known] / (1 - _UNPATTERNED)]))
        gram = scores.T @ scores / len(scores) + 10 * _PENALTY * np.eye(known.sum())
        sizes, directions = np.linalg.eigh(self.errors.axes[np.ix_(known, known)])
        axis_errors = np.linalg.solve(gram, directions * np.sqrt(sizes.clip(0))).T
        return AnswerModel(self, known, centre[known], spread[known], coefficients, axis_errors)


@dataclass(frozen=True)
class AnswerModel:
    """A multinomial logit on the known axes, which gives anyone's probabilities and any subgroup's error."""

    forecast: Forecast
    known: Flags
    centre: Floats
    spread: Floats
    coefficients: Floats
    """[1 + known axis, option]: the intercepts, and then the effects of the standardised axes."""
    axis_errors: Floats
    """[part, known axis]: independent errors in those effects, on the scale of correlations."""

    def scores(self, positions: Floats) -> Floats:
        """[person, known axis]: standardised positions. An unknown one counts as average."""
        return np.nan_to_num((positions[:, self.known] - self.centre) / self.spread).astype(np.float32)

    def probabilities(self, scores: Floats) -> Floats:
        coefficients = self.coefficients.astype(np.float32)
        patterned = from_logits(scores @ coefficients[1:] + coefficients[0])
        return (1 - _UNPATTERNED) * patterned + (_UNPATTERNED * self.forecast.shares).astype(np.float32)

    def errors(self, shares: Floats, scores: Floats) -> dict[str, Floats]:
        """The errors [part, subgroup, option] of subgroups with these shares and mean scores. The first is everyone."""
        sizes = self.forecast.errors
        unit = unit_errors(np.nan_to_num(shares), sizes.tilt)
        # Independent parts for every subgroup would be huge, so subgroups that lie far apart share theirs.
        own = np.eye(min(len(shares), _SLOTS))[np.arange(len(shares)) % _SLOTS].T * np.sqrt(sizes.subgroup)
        own[:, 0] = 0
        by_axes = self.axis_errors @ np.nan_to_num(scores).T
        return {
            "level": unit * np.sqrt(sizes.level),
            "axes": (by_axes[:, None, :, None] * unit).reshape(-1, *shares.shape),
            "subgroup": (own[:, None, :, None] * unit).reshape(-1, *shares.shape),
        }


def unit_errors(shares: Floats, tilt: float) -> Floats:
    """[part, ..., option]: the spread of one person's answer, with `tilt` times more along the options' order."""
    options = shares.shape[-1]
    # Even a share that is forecast at next to nothing turns out at a few percent now and then.
    shares = (shares + 0.1 / options) / 1.1
    each = np.moveaxis(np.sqrt(shares)[..., None] * (np.eye(options) - shares[..., None, :]), -2, 0)
    return np.concatenate([each, np.sqrt(tilt) * (shares * standard_places(shares))[None]])


def standard_places(shares: Floats) -> Floats:
    """[..., option]: each option's place in the list, with a mean of 0 and a variance of 1 over people's answers."""
    places = np.arange(shares.shape[-1]) - shares @ np.arange(shares.shape[-1])[:, None]
    return places / np.sqrt(np.sum(shares * places**2, axis=-1, keepdims=True)).clip(1e-9)


def _matching(design: Floats, moments: Floats) -> Floats:
    """[column, option]: the logit's coefficients, at which each column's mean product with each answer is as given."""
    shares = moments[0]
    scale = 1 / np.sqrt(shares * (1 - shares))
    penalty = np.append(0, np.full(len(moments) - 1, _PENALTY))[:, None] / scale**2

    def loss(scaled: Floats) -> tuple[float, Floats]:
        coefficients = scaled.reshape(moments.shape) * scale
        odds = np.exp((coefficients.T @ design.T).clip(-300, 300))
        totals = odds.sum(axis=0)
        gradient = ((odds / totals) @ design).T / len(design) - moments + penalty * coefficients
        value = np.log(totals).mean() - np.sum((moments - penalty * coefficients / 2) * coefficients)
        return float(value), (gradient * scale).ravel()

    start = np.zeros(moments.shape)
    start[0] = np.log(shares) / scale
    found = minimize(loss, start.ravel(), jac=True, method="L-BFGS-B", options={"gtol": 1e-4, "ftol": 0})
    return found.x.reshape(moments.shape) * scale
