"""Turns authors' probabilities into labels, without losing the rarer levels."""

from dataclasses import dataclass

import numpy as np

from manyfolk.core.arrays import Flags, Floats, Ints

_SCALING_ROUNDS = 200
_CUTTING_ROUNDS = 12
_TINY = 1e-300


@dataclass(frozen=True)
class Labels:
    """The authors' labels for one attribute, with the probabilities behind them."""

    probabilities: Floats
    """The probabilities [author, level], with NaN for an author who has no label."""
    chosen: Ints
    """The index of each author's level."""

    @classmethod
    def likeliest(cls, probabilities: Floats) -> "Labels":
        return cls(probabilities, probabilities.argmax(axis=1))

    @classmethod
    def calibrated(cls, probabilities: Floats, shares: Floats) -> "Labels":
        """Scales each level's odds, by one factor for all authors, until the mean probabilities are these shares."""
        for _ in range(_SCALING_ROUNDS):
            probabilities = probabilities * shares / np.nanmean(probabilities, axis=0)
            probabilities /= probabilities.sum(axis=1, keepdims=True)
        return cls.in_shares(probabilities, shares)

    @classmethod
    def in_shares(cls, probabilities: Floats, shares: Floats) -> "Labels":
        """Labels in these shares, with each level given to the authors who lean most to it.

        Taking each author's likeliest level would give nearly all unsure authors the commonest one.
        """
        known = ~np.isnan(probabilities[:, 0])
        logs = np.log(probabilities[known] + _TINY)
        offsets = np.where(shares > 0, 0.0, -np.inf)
        present = np.flatnonzero(shares)
        if len(present) > 1:
            for level in np.tile(present, _CUTTING_ROUNDS):
                offsets[level] = -np.inf
                shortfalls = (logs + offsets).max(axis=1) - logs[:, level]
                offsets[level] = _cut(shortfalls, shares[level] / shares.sum())
        return cls(probabilities, (np.log(probabilities + _TINY) + offsets).argmax(axis=1))

    @property
    def known(self) -> Flags:
        return ~np.isnan(self.probabilities[:, 0])

    @property
    def confidence(self) -> Floats:
        return np.take_along_axis(self.probabilities, self.chosen[:, None], axis=1)[:, 0]

    @property
    def shares(self) -> Floats:
        return np.bincount(self.chosen[self.known], minlength=self.probabilities.shape[1]) / self.known.sum()

    def replacing(self, first: "Labels") -> "Labels":
        """A copy of these labels, with `first` in place of those of the first authors."""
        count = len(first.chosen)
        return Labels(
            np.vstack([first.probabilities, self.probabilities[count:]]), np.append(first.chosen, self.chosen[count:])
        )


def _cut(values: Floats, share: float) -> float:
    """A value with about this share below it. It lies in a gap, so that authors who are alike stay together."""
    distinct, counts = np.unique(values, return_counts=True)
    gaps = np.concatenate([distinct[:1] - 1, (distinct[:-1] + distinct[1:]) / 2, distinct[-1:] + 1])
    return gaps[np.abs(np.append(0, counts.cumsum()) - share * len(values)).argmin()]
