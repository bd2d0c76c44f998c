"""Redraws people's probabilities within an estimate's error, so that anything computed from them gets an interval."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.randomness import generator, uniform
from manyfolk.stats.anchoring import Anchor, Coefficients, Rows
from manyfolk.stats.logits import from_logits
from manyfolk.stats.responses import WEIGHT
from manyfolk.stats.subgroups import Subgroups
from manyfolk.stats.uncertain import Uncertain

REDRAWS = 40
_BUCKETS = 256


class Posterior(Protocol):
    """The uncertainty in how people differ from each other, as a fit or a calibration has it."""

    sources: tuple[Hashable, ...]
    """The sources of error that the draws stand for."""

    def changes(self, number: int, rows: Ints | slice) -> Floats:
        """[row, option]: what one draw does to these people's probabilities."""


@dataclass
class PosteriorDraws:
    """An anchored fit, draws of its coefficients, and the people to whom they apply."""

    anchor: Anchor
    coefficients: Coefficients
    rows: Rows
    sources: tuple[Hashable, ...] = ("humans", "design")

    def changes(self, number: int, rows: Ints | slice) -> Floats:
        return self.anchor.changes(self.rows[rows], self.coefficients[number])


def tied_draws(anchor: Anchor, respondents: Ints, seed: int) -> Coefficients:
    """Posterior draws that correlate with other items' as the humans' residuals do, since the items share a sample.

    Every item weighs the same normal numbers by its own residuals, summed into buckets with random signs.
    """
    signs = np.where(uniform(respondents, seed, "signs") < 0.5, -1, 1)
    buckets = np.zeros((_BUCKETS, len(anchor.contrasts.spreads)))
    np.add.at(
        buckets, respondents % _BUCKETS, (signs * anchor.weights)[:, None] * anchor.residuals @ anchor.contrasts.basis
    )
    left, _, right = np.linalg.svd(buckets, full_matrices=False)
    shared = generator(seed, "redraws").standard_normal((anchor.width, REDRAWS, _BUCKETS))
    return anchor.draws((shared @ (left @ right)).transpose(1, 2, 0))


class Redraws:
    """Random versions of the people's probabilities behind one estimate, whose `shares` are [subgroup, option].

    Each redraw starts from a posterior draw, if there is a fit. Everyone's logits then shift, so that over the redraws
    the shares vary just as the estimate's interval says: overall or, with `by_region`, at each level of the first
    group.
    """

    def __init__(
        self,
        probabilities: Floats,
        shares: Uncertain,
        groups: Subgroups,
        key: tuple[int, str],
        posterior: Posterior | None = None,
        by_region: bool = False,
    ) -> None:
        """`key` is the seed and the measure. Arms use the same draws, so their common error cancels in an effect."""
        self._probabilities = probabilities
        self._posterior = posterior
        sample = groups.sample(key[0])
        self._rows = sample.rows
        self._sampled = groups.of(sample.rows, sample.weights)
        self._places = groups.levels_in(0) if by_region else np.zeros(len(probabilities), np.int8)
        places = slice(int(self._places.max()) + 1)

        usual = probabilities[sample.rows]
        drawn = np.array([self._sampled.means(self._drawn(number, sample.rows)) for number in range(REDRAWS)])
        moved = (drawn - self._sampled.means(usual))[:, places]
        errors = {source: parts[:, places] for source, parts in shares.errors.items() if source != "people"}
        wanted = moved + _from_sources(errors, key, skipped=posterior.sources if posterior else ())
        wanted -= wanted.mean(axis=0)
        wanted *= np.sqrt(Uncertain(moved[0], errors).variance / wanted.var(axis=0, ddof=1).clip(1e-18))

        slopes = np.stack([-self._sampled.means(usual * column[:, None]) for column in usual.T], axis=1)[places]
        slopes += self._sampled.means(usual)[places, :, None] * np.eye(usual.shape[1])
        inverses = np.linalg.pinv(np.nan_to_num(slopes), rcond=1e-4, hermitian=True)
        self._shifts = np.einsum("pij,dpj->dpi", inverses, np.nan_to_num(wanted - moved)).clip(-4, 4)

    def probabilities(self, number: int, rows: Ints | slice = slice(None)) -> Floats:
        """[row, option]: the people's probabilities in one redraw."""
        shifts = self._shifts[number].astype(np.float32)[self._places[rows]]
        return from_logits(np.log(self._drawn(number, rows).clip(1e-30)) + shifts)

    def shares(self) -> Floats:
        """[redraw, subgroup, option]: the shares in every redraw, computed on a sample of the people."""
        return np.array([self._sampled.means(self.probabilities(number, self._rows)) for number in range(REDRAWS)])

    def _drawn(self, number: int, rows: Ints | slice) -> Floats:
        usual = self._probabilities[rows]
        posterior = self._posterior
        if posterior is None:
            return usual
        drawn = np.maximum(usual + posterior.changes(number, rows), usual / 50)
        return drawn / drawn.sum(axis=1, keepdims=True)


def as_error(redrawn: Floats) -> Floats:
    """The parts of an `Uncertain`'s error, from a quantity's value in each redraw, which is the first axis."""
    counts = np.sum(~np.isnan(redrawn), axis=0)
    centred = redrawn - np.nansum(redrawn, axis=0) / counts.clip(1)
    return np.nan_to_num(centred) / np.sqrt((counts - 1).clip(1))


def _from_sources(
    errors: dict[Hashable, Floats], key: tuple[int, str], skipped: tuple[Hashable, ...]
) -> Floats | float:
    found: Floats | float = 0.0
    for source, parts in errors.items():
        if source not in skipped:
            normals = generator(*(key[:1] if source == WEIGHT else key), "redraws", str(source)).standard_normal(
                (REDRAWS, len(parts))
            )
            found = found + np.tensordot(normals, np.nan_to_num(parts), 1)
    return found
