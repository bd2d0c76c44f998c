"""The linear map from a question's views to its shares, and to how each axis shifts them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from manyfolk.core.arrays import Floats

FLOOR = 0.02
"""Added to a share before its logarithm is taken, since chance decides whether a rare answer has 0.1% or 1%."""


@dataclass(frozen=True)
class Readout:
    """A calibration's fitted weights. Its outputs are the level, and then one for each axis."""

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
    """[option, feature]: each option's views and its place in the list, less their mean over the options."""
    found = np.hstack([views.reshape(len(views), -1), form(len(views))]).astype(np.float32)
    return found - found.mean(axis=0)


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
    """[option, axis, term]: each signal's trend along the options and what is left of it, as changes in the shares."""
    place = np.linspace(-1, 1, len(shares))
    trend = np.outer(place, place @ signals / (place @ place))
    terms = np.stack([trend, signals - trend], axis=-1) * spreads(shares)[:, None, None]
    return terms - shares[:, None, None] * terms.sum(axis=0)


def spreads(shares: Floats) -> Floats:
    """About the standard deviation of each answer, to which the gaps between groups are roughly proportional."""
    return np.sqrt(shares * (1 - shares) + FLOOR * np.minimum(shares / FLOOR, 1))
