"""The linear map from a question's views to its shares, and to how each axis shifts them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from manyfolk.core.arrays import Floats

FLOOR = 0.02
"""Added to a share before its logarithm is taken, since chance decides whether a rare answer has 0.1% or 1%."""
_SIZE_POWER = 0.5
"""Under 1, since the shifts already carry part of their size."""


@dataclass(frozen=True)
class Readout:
    """A calibration's fitted weights. Its outputs are the level, each axis's shift, and each shift's log size."""

    weights: Floats
    """[feature, output]: what each of `features` adds to an option's signals."""
    level_gains: Floats
    """[term]: the weight of each of `level_terms` in the logits, as fitted on questions that `weights` had not seen."""
    axis_gains: Floats
    """[axis, term]: likewise for `axis_terms`."""

    def signals(self, views: Floats) -> Floats:
        """[option, output]."""
        return features(views) @ self.weights

    def of_signals(self, signals: Floats) -> tuple[Floats, Floats]:
        """The shares, and their covariances [axis, option] with the standardised axes."""
        shares = softmax(level_terms(signals[:, 0]) @ self.level_gains).clip(1e-4)
        shares /= shares.sum()
        return shares, np.einsum("oat,at->ao", axis_terms(signals[:, 1:], shares), self.axis_gains)


def features(views: Floats) -> Floats:
    """[option, feature]: how each option differs from the others in its views and its place, and then the subject."""
    own = np.hstack([views.reshape(len(views), -1), form(len(views))])
    shared = np.append(subject_of(views), 1)
    return np.hstack([own - own.mean(axis=0), np.tile(shared, (len(views), 1))]).astype(np.float32)


def subject_of(views: Floats) -> Floats:
    """[channel]: what a question is about, as the mean of its options' first view."""
    return views[:, 0].mean(axis=0)


def form(options: int) -> Floats:
    """[option, feature]: the scale's form alone: which end an option is at, and whether it is the middle or last."""
    place = np.linspace(-1, 1, options)
    trends = [place * fits for fits in (options == 2, options == 3, options > 3)]
    bends = [place**2 * fits for fits in (options == 3, options == 4, options == 5, options > 5)]
    return np.column_stack([*trends, *bends, (abs(place) < 1e-9) * (options > 4), (place == 1) * (options > 2)])


def level_terms(signal: Floats) -> Floats:
    """[option, term]: the signal, for two options and for more, and how far each option's neighbours differ from it."""
    padded = np.pad(signal, 1, mode="edge")
    neighbours = (padded[:-2] + padded[2:]) / 2 - signal
    many = len(signal) > 2
    return np.column_stack([signal * (not many), signal * many, neighbours * many])


def axis_terms(signals: Floats, shares: Floats) -> Floats:
    """[option, axis, term]: each shift's trend along the options and what is left of it, as changes in the shares.

    The options say which way a group leans, and the subject says how much groups differ on such things at all.
    """
    shifts, sizes = np.split(signals, 2, axis=1)
    shifts = shifts * np.exp(_SIZE_POWER * sizes.clip(-2, 2))
    place = np.linspace(-1, 1, len(shares))
    trend = np.outer(place, place @ shifts / (place @ place))
    terms = np.stack([trend, shifts - trend], axis=-1) * spreads(shares)[:, None, None]
    return terms - shares[:, None, None] * terms.sum(axis=0)


def spreads(shares: Floats) -> Floats:
    """About the standard deviation of each answer, to which the gaps between groups are roughly proportional."""
    return np.sqrt(shares * (1 - shares) + FLOOR * np.minimum(shares / FLOOR, 1))
