"""A Gaussian copula over survey items. It ties a person's answers together, and leaves each one's probabilities alone.

Every item has latent variables, each a weighted sum of independent standard normal sources: those of the items before
it, and its own. Items join one at a time, with the weights that give the humans' correlations.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import log_ndtr, ndtr

from manyfolk.core.arrays import Flags, Floats
from manyfolk.core.randomness import pick
from manyfolk.stats.crosstab import Crosstab, standardised

_STEPS = 12
# Of a latent variable's standard deviation, at most so much comes from other items.
_MOST_SHARED = 0.999
_PENALTIES = np.append(1e-9, np.geomspace(1e-4, 1e3, 80))


def draws_from(latents: Floats, scores: Floats, probabilities: Floats) -> Floats:
    """[row]: uniform numbers for `pick`. `latents` is [row, latent], and `scores` is [option, latent].

    With one latent, the options lie along it in the order of their scores. With one for each option, they race.
    """
    rows, probabilities = np.arange(len(latents)), np.nan_to_num(probabilities, nan=1.0).clip(1e-30)
    if latents.shape[1] > 1:
        times = -log_ndtr(latents) / probabilities
        chosen = times.argmin(axis=1)
        within = np.exp(-times[rows, chosen])
    else:
        draws, order = ndtr(latents[:, 0].astype(float)), scores[:, 0].argsort()
        if np.all(np.diff(order) > 0):
            return draws
        places = pick(probabilities[:, order], draws)
        chosen = order[places]
        within = (probabilities[:, order].cumsum(axis=1)[rows, places] - draws) / probabilities[rows, chosen]
    return probabilities.cumsum(axis=1)[rows, chosen] - probabilities[rows, chosen] * within.clip(1e-3, 0.999)


def scores_of(values: Sequence[float] | None, options: int, crosstabs: Sequence[Crosstab]) -> Floats:
    """[option, latent]. `crosstabs` has the humans' answers to this item against those to others."""
    if values is not None or options == 2:
        return np.array(values or (0, 1), dtype=float)[:, None]
    if crosstabs:
        # Options such as Agree to Disagree form a scale without saying so. Correspondence analysis finds their order.
        axes, sizes, _ = np.linalg.svd(np.hstack([own.residuals for own in crosstabs]), full_matrices=False)
        strongest = max(np.linalg.norm(own.residuals, 2) for own in crosstabs)
        # A race can give ties of any shape, but along one axis only weak ones, the weaker the more options it has.
        if sizes[1] < 0.8 * sizes[0] and strongest > 0.1 + 1.7 / options:
            shares = np.mean([own.shares.sum(axis=1) for own in crosstabs], axis=0)
            return axes[:, :1] * np.sign(axes[-1, 0] - axes[0, 0] or 1) / np.sqrt(shares.clip(1e-6))[:, None]
    return np.eye(options)


@dataclass
class Copula:
    loadings: dict[str, Floats] = field(default_factory=dict)
    """By item: [latent, source], over the sources of the items before it and then its own."""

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
        turn = np.linalg.svd(wanted * sizes / (sizes**2 + 0.01))[0]
        paths = (turn.T @ wanted) * (sizes / (sizes**2 + _PENALTIES[:, None]))[:, None]
        least = np.argmax(np.linalg.norm(paths, axis=2) <= _MOST_SHARED, axis=0)
        axes, lengths, mixes = np.linalg.svd(turn @ paths[least, np.arange(len(turn))] @ right, full_matrices=False)
        shared = (axes * lengths.clip(max=_MOST_SHARED)) @ mixes
        own = np.linalg.cholesky(np.eye(len(shared)) - shared @ shared.T)
        self.loadings[item] = np.hstack([shared, own])
        return np.arcsin(shared @ earlier.T)


@dataclass(frozen=True)
class _Fitted:
    scores: Floats
    """[option, latent]: the numbers whose correlations are matched."""
    values: Floats
    """[row, latent]: those of the simulated answers, standardised."""
    slopes: Floats
    """[latent]: how closely they follow their latents."""
    angles: Floats
    errors: Floats
    """The angles' standard errors."""
    known: Flags


class CopulaFit:
    """Fits by simulating answers on a sample of people, whose attributes already account for some of a correlation."""

    def __init__(self, rows: int, stream: np.random.Generator) -> None:
        self.copula, self._stream = Copula(), stream
        self._sources = np.zeros((rows, 0), np.float32)
        self._items: dict[str, _Fitted] = {}

    def add(self, item: str, scores: Floats, probabilities: Floats, humans: Mapping[str, Crosstab | None]) -> None:
        """`probabilities` is [row, option]. `humans` has this item by each earlier one, where enough answered both."""
        own = self._stream.standard_normal((len(self._sources), scores.shape[1]), np.float32)
        self._sources = np.hstack([self._sources, own])
        earlier = np.hstack([own[:, :0], *(other.values for other in self._items.values())])
        earlier_slopes = np.concatenate([[], *(other.slopes for other in self._items.values())])
        targets, noise = self._targets(scores, humans)
        known, angles = ~np.isnan(targets[0]), np.zeros(targets.shape)
        least, step, stride = np.inf, angles, 1.0
        for _ in range(_STEPS):
            tried = self.copula.add(item, angles + stride * step, known)
            values, slopes = self._simulated(item, scores, probabilities)
            gaps = np.nan_to_num(targets - values.T @ earlier / len(values))
            if np.square(gaps).sum() >= least:
                stride /= 2
                continue
            steepness = np.outer(slopes, earlier_slopes)
            least, angles, step = np.square(gaps).sum(), tried, gaps / steepness
            best = _Fitted(scores, values, slopes, angles, noise / steepness, known)
            if np.abs(gaps).max(initial=0) < 0.003:
                break
        self._items[item] = best
        self.copula.add(item, angles, known)

    def scores(self, item: str) -> Floats:
        return self._items[item].scores

    def perturbed(self, stream: np.random.Generator) -> Copula:
        """As another sample of humans might have left it."""
        copula = Copula()
        for item, own in self._items.items():
            copula.add(item, own.angles + own.errors * stream.standard_normal(own.angles.shape), own.known)
        return copula

    def _simulated(self, item: str, scores: Floats, probabilities: Floats) -> tuple[Floats, Floats]:
        """The `values` and `slopes` that the item's present loadings give."""
        latents = self._sources @ self.copula.loadings[item].T.astype(np.float32)
        answers = pick(probabilities, draws_from(latents, scores, probabilities))
        values = standardised(scores[answers]).astype(np.float32) * (answers >= 0)[:, None]
        # In a race, an option follows the other options' latents too.
        slopes = np.linalg.norm(values.T @ latents / len(values), axis=1).clip(0.2)
        return values, slopes * np.sqrt(len(slopes) / max(len(slopes) - 1, 1))

    def _targets(self, scores: Floats, humans: Mapping[str, Crosstab | None]) -> Floats:
        """[correlation or its error, latent, earlier latent]. A correlation that no humans show is NaN."""
        parts = [np.zeros((2, scores.shape[1], 0))]
        for name, other in self._items.items():
            part = np.zeros((2, scores.shape[1], other.scores.shape[1]))
            # Two long lists of options have so many cells that chance alone would use up all the room for real ties.
            if (crosstab := humans[name]) and (part[0].size == 1 or crosstab.beyond_chance()):
                part[0] = crosstab.correlations(scores, other.scores)
                part[1] = np.sqrt((1 - part[0] ** 2).clip(0) / crosstab.size)
            else:
                part[0] = np.nan
            parts.append(part)
        return np.concatenate(parts, axis=2)


def _padded(loadings: Floats, sources: int) -> Floats:
    return np.pad(loadings, [(0, 0), (0, sources - loadings.shape[1])])
