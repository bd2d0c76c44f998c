"""A Gaussian copula over survey items. It ties a person's answers together, and leaves each one's probabilities alone.

Every item has latent variables, each a weighted sum of independent standard normal sources: those of the items before
it, and its own. Items join one at a time, with the weights that give the humans' correlations.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr, ndtr

from manyfolk.core.arrays import Flags, Floats
from manyfolk.core.randomness import pick
from manyfolk.stats.crosstab import Crosstab, standardised

_STEPS = 12
# The largest part of a latent variable's standard deviation that may come from other items.
_MOST_SHARED = 0.999
_PENALTIES = np.append(1e-9, np.geomspace(1e-4, 1e3, 80))


def draws_from(latents: Floats, scores: Floats, probabilities: Floats) -> Floats:
    """[row]: the uniform numbers with which `pick` gives the answers that the latent variables imply.

    `latents` is [row, latent], and `scores` is [option, latent]. With one latent, the options lie along it in the order
    of their scores. With one for each option, every option gets an exponential waiting time, and the shortest wins this
    race.
    """
    rows = np.arange(len(latents))
    probabilities = np.nan_to_num(probabilities, nan=1.0).clip(1e-30)
    if latents.shape[1] > 1:
        times = -log_ndtr(latents) / probabilities
        chosen = times.argmin(axis=1)
        within = np.exp(-times[rows, chosen])
    else:
        draws = ndtr(latents[:, 0].astype(float))
        order = scores[:, 0].argsort()
        if np.all(np.diff(order) > 0):
            return draws
        places = pick(probabilities[:, order], draws)
        chosen = order[places]
        within = (probabilities[:, order].cumsum(axis=1)[rows, places] - draws) / probabilities[rows, chosen]
    return probabilities.cumsum(axis=1)[rows, chosen] - probabilities[rows, chosen] * within.clip(1e-3, 0.999)


def scores_of(values: Sequence[float] | None, options: int, crosstabs: Sequence[Crosstab]) -> Floats:
    """[option, latent]: the scores of an item's options. `crosstabs` has the humans' answers to it against others."""
    if values is not None or options == 2:
        return np.array(values or (0, 1), dtype=float)[:, None]
    if crosstabs:
        # Options such as Agree to Disagree form a scale without saying so. Correspondence analysis finds their order.
        axes, sizes, _ = np.linalg.svd(np.hstack([own.residuals for own in crosstabs]), full_matrices=False)
        strongest = max(np.linalg.norm(own.residuals, 2) for own in crosstabs)
        # A latent for each option can give associations of any shape, but only weak ones along a single axis, and the
        # weaker the more options there are.
        if sizes[1] < 0.8 * sizes[0] and strongest > 0.1 + 1.7 / options:
            shares = np.mean([own.shares.sum(axis=1) for own in crosstabs], axis=0)
            return axes[:, :1] * np.sign(axes[-1, 0] - axes[0, 0] or 1) / np.sqrt(shares.clip(1e-6))[:, None]
    return np.eye(options)


@dataclass
class Copula:
    """The loadings that make each item's latent variables from independent normal sources."""

    loadings: dict[str, Floats] = field(default_factory=dict)
    """Each item's loadings, [latent, source], over the sources of the items before it and then its own."""

    def add(self, item: str, angles: Floats, known: Flags) -> Floats:
        """Gives an item latents whose correlations with the earlier ones come nearest to the sines of `angles`.

        `angles` is [latent, earlier latent], and `known` says which earlier latents count. Returns the angles reached.
        """
        self.loadings.pop(item, None)
        count = angles.shape[1]
        earlier = np.vstack([np.zeros((0, count)), *(_padded(own, count) for own in self.loadings.values())])
        left, sizes, right = np.linalg.svd(earlier[known], full_matrices=False)
        wanted = np.sin(angles[:, known].clip(-np.pi / 2, np.pi / 2)) @ left
        # Each direction of the latents is shrunk by the least ridge penalty that leaves it some variance of its own.
        rotation = np.linalg.svd(wanted * sizes / (sizes**2 + 0.01))[0]
        paths = (rotation.T @ wanted) * (sizes / (sizes**2 + _PENALTIES[:, None]))[:, None]
        least = np.argmax(np.linalg.norm(paths, axis=2) <= _MOST_SHARED, axis=0)
        axes, lengths, mixes = np.linalg.svd(
            rotation @ paths[least, np.arange(len(rotation))] @ right, full_matrices=False
        )
        shared = (axes * lengths.clip(max=_MOST_SHARED)) @ mixes
        own = np.linalg.cholesky(np.eye(len(shared)) - shared @ shared.T)
        self.loadings[item] = np.hstack([shared, own])
        return np.arcsin(shared @ earlier.T)


class Expected(NamedTuple):
    """A predicted correlation between two items that each have one score, with its standard error."""

    correlation: float
    error: float


Ties = Mapping[str, Crosstab | Expected | None]
"""For each earlier item: the humans' crosstab with it, or else a prediction, or else nothing."""


@dataclass(frozen=True)
class _FittedItem:
    """What the fit keeps of one item, so that later items can be correlated with it."""

    scores: Floats
    """[option, latent]: the numbers whose correlations are matched."""
    values: Floats
    """[row, latent]: the standardised scores of the simulated answers."""
    slopes: Floats
    """[latent]: how closely the simulated answers' scores follow their latents."""
    angles: Floats
    """[latent, earlier latent]: the arcsines of the latents' correlations."""
    errors: Floats
    """The angles' standard errors."""
    known: Flags


class CopulaFit:
    """Fits a copula by simulating answers on a sample of people, whose attributes explain part of a correlation."""

    def __init__(self, rows: int, stream: np.random.Generator) -> None:
        self.copula = Copula()
        self._stream = stream
        self._sources = np.zeros((rows, 0), np.float32)
        self._items: dict[str, _FittedItem] = {}

    def add(self, item: str, scores: Floats, probabilities: Floats, ties: Ties) -> None:
        """Adds an item to the copula, with loadings that reproduce its correlations with the earlier ones.

        `probabilities` is [row, option].
        """
        own = self._stream.standard_normal((len(self._sources), scores.shape[1]), np.float32)
        self._sources = np.hstack([self._sources, own])
        earlier = np.hstack([own[:, :0], *(other.values for other in self._items.values())])
        earlier_slopes = np.concatenate([[], *(other.slopes for other in self._items.values())])
        targets, noise = self._targets(scores, ties)
        known = ~np.isnan(targets[0])
        angles = np.zeros(targets.shape)
        step = np.zeros(targets.shape)
        least_loss = np.inf
        stride = 1.0
        for _ in range(_STEPS):
            tried = self.copula.add(item, angles + stride * step, known)
            values, slopes = self._simulated(item, scores, probabilities)
            gaps = np.nan_to_num(targets - values.T @ earlier / len(values))
            loss = np.square(gaps).sum()
            if loss >= least_loss:
                stride /= 2
                continue
            steepness = np.outer(slopes, earlier_slopes)
            least_loss = loss
            angles = tried
            step = gaps / steepness
            best = _FittedItem(scores, values, slopes, angles, noise / steepness, known)
            if np.abs(gaps).max(initial=0) < 0.003:
                break
        self._items[item] = best
        self.copula.add(item, angles, known)

    def scores(self, item: str) -> Floats:
        return self._items[item].scores

    def perturbed(self, stream: np.random.Generator) -> Copula:
        """The copula as another sample of humans might have given it."""
        copula = Copula()
        for item, own in self._items.items():
            copula.add(item, own.angles + own.errors * stream.standard_normal(own.angles.shape), own.known)
        return copula

    def _simulated(self, item: str, scores: Floats, probabilities: Floats) -> tuple[Floats, Floats]:
        """The `values` and `slopes` that the item's present loadings give."""
        latents = self._sources @ self.copula.loadings[item].T.astype(np.float32)
        answers = pick(probabilities, draws_from(latents, scores, probabilities))
        values = standardised(scores[answers]).astype(np.float32) * (answers >= 0)[:, None]
        # With a latent for each option, an option follows the other options' latents too.
        slopes = np.linalg.norm(values.T @ latents / len(values), axis=1).clip(0.2)
        return values, slopes * np.sqrt(len(slopes) / max(len(slopes) - 1, 1))

    def _targets(self, scores: Floats, ties: Ties) -> Floats:
        """The correlations and their errors, each [latent, earlier latent]. An unknown correlation is NaN."""
        parts = [np.zeros((2, scores.shape[1], 0))]
        for name, other in self._items.items():
            part = np.zeros((2, scores.shape[1], other.scores.shape[1]))
            crosstab = ties.get(name)
            if isinstance(crosstab, Expected):
                part[:, 0, 0] = crosstab
            # Two long lists of options have so many cells that chance correlations would crowd out the real ones.
            elif crosstab and (part[0].size == 1 or crosstab.beyond_chance()):
                part[0] = crosstab.correlations(scores, other.scores)
                part[1] = np.sqrt((1 - part[0] ** 2).clip(0) / crosstab.size)
            else:
                part[0] = np.nan
            parts.append(part)
        return np.concatenate(parts, axis=2)


def _padded(loadings: Floats, sources: int) -> Floats:
    return np.pad(loadings, [(0, 0), (0, sources - loadings.shape[1])])
