"""The shares that a regression on humans predicts, with the error that comes of sampling those humans."""

from collections.abc import Hashable
from functools import cached_property

import numpy as np

from manyfolk.core.arrays import Floats, slices
from manyfolk.core.randomness import generator
from manyfolk.stats.anchoring import Anchor, Rows
from manyfolk.stats.evidence import Sample
from manyfolk.stats.subgroups import Subgroups
from manyfolk.stats.uncertain import Uncertain

DRAWS = 200
_DRAWS_AT_ONCE = 20


class FittedShares:
    """Estimates shares from an `Anchor`. Arms get the same posterior draws, so shared errors cancel in an effect."""

    def __init__(self, anchor: Anchor, neutral: Rows, groups: Subgroups, sample: Sample, seed: int) -> None:
        self.anchor = anchor
        self._neutral = neutral
        self._groups = groups
        self._sample = sample
        self._sampled = groups.of(sample.rows, sample.weights)
        self._draws = anchor.draws(anchor.normals(DRAWS, generator(seed, "posterior")))

    def estimate(self, rows: Rows, groups: Subgroups | None = None) -> tuple[Uncertain, Floats]:
        """The shares, [subgroup, option], and each person's probabilities. An arm may have `groups` of its own."""
        groups = groups or self._groups
        probabilities = self.anchor.probabilities(rows)
        shares = groups.means(probabilities)
        unchanged = not (rows.heard.any() or rows.shift.any())
        errors: dict[Hashable, Floats] = {
            "humans": self._neutral_errors if unchanged else self._posterior_errors(rows),
            "design": _in_subgroups(self._design_errors, shares),
            "people": groups.sampling_errors(probabilities),
        }
        return Uncertain(shares, errors), probabilities

    def _posterior_errors(self, rows: Rows) -> Floats:
        """[part, subgroup, option]: the shares' error from the posterior, computed on the sample of the people."""
        sampled = rows[self._sample.rows]
        changes = (self.anchor.changes(sampled, self._draws[some]) for some in slices(DRAWS, _DRAWS_AT_ONCE))
        drawn = np.concatenate([self._sampled.means(own.swapaxes(0, 1)) for own in changes], axis=1).swapaxes(0, 1)
        return (drawn - drawn.mean(axis=0)) / np.sqrt(DRAWS - 1)

    @cached_property
    def _neutral_errors(self) -> Floats:
        return self._posterior_errors(self._neutral)

    @cached_property
    def _design_errors(self) -> Floats:
        """[part, option], in logits: the prediction-powered error that the posterior lacks.

        That error holds even if the regression is wrong, so the fit is never surer than it.
        """
        weights, residuals = self.anchor.weights, self.anchor.residuals
        shares = weights / weights.sum()
        influences = shares[:, None] * (residuals - shares @ residuals)
        powered = self.anchor.humans_share * influences.T @ influences / max(1 - shares @ shares, 0.25)
        overall = self._sampled.means(self.anchor.probabilities(self._neutral[self._sample.rows]))[0]
        # An option that nobody chose leaves no residuals, so half an answer is its least error.
        lacking = (0.5 / weights.sum() ** 2 - powered.diagonal()).clip(0)
        toward = np.eye(len(overall)) - overall
        posterior = self._neutral_errors[:, 0]
        variances, axes = np.linalg.eigh(powered + (toward.T * lacking) @ toward - posterior.T @ posterior)
        return (axes * np.sqrt(variances.clip(0))).T / overall.clip(1e-9)


def _in_subgroups(logits: Floats, shares: Floats) -> Floats:
    """[part, subgroup, option]: what small changes to everyone's logits, [part, option], do to the shares."""
    return shares * (logits[:, None] - (logits @ shares.T)[:, :, None])
