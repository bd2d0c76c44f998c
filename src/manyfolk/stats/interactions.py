"""Finds the interactions that the humans' answers give evidence of, from the residuals of a fit without them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations
from math import prod

import numpy as np

from manyfolk.core.arrays import Flags, Floats, Ints
from manyfolk.core.levels import Levels
from manyfolk.core.one_hot import one_hot
from manyfolk.stats.multilevel import Posterior
from manyfolk.stats.terms import Term, cells_of

# The standard deviations, in log odds, at which an interaction is tried.
_SPREADS = np.array([0.05, 0.1, 0.2, 0.4, 0.8])
# The log Bayes factor that admits a term, by how many attributes it crosses. Triples are many, so chance finds more.
_LEAST_EVIDENCE = {1: 2.0, 2: 2.0, 3: 5.0}
_MOST_CELLS = 210
# A fit's time grows with the cube of its columns.
_MOST_COLUMNS = 210
_MOST_ATTRIBUTES_IN_TRIPLES = 12


class InteractionScreen:
    """Score tests of terms that a fit lacks. `spreads` are the contrasts' prior variances."""

    def __init__(self, fit: Posterior, levels: Levels, heard: Flags, weights: Floats, spreads: Floats) -> None:
        self._levels = levels
        self._heard = heard
        self._spreads = spreads
        weights = weights[:, None]
        self._sums = np.hstack([weights * fit.slopes, weights * fit.curvatures, weights**2 * fit.curvatures])

    def interactions(self, among: Sequence[int], fitted: Sequence[Term], *, triples: bool) -> list[Term]:
        """The best supported crossings of these attributes that are not yet fitted."""
        crossings: list[tuple[int, ...]] = list(combinations(among, 2))
        if triples:
            crossings += combinations(among[:_MOST_ATTRIBUTES_IN_TRIPLES], 3)
        taken = {term.crossed for term in fitted}
        found = []
        for crossed in crossings:
            sizes = [self._levels.sizes[place + 1] - 1 for place in crossed]
            if crossed not in taken and prod(sizes) <= _MOST_CELLS:
                evidence, spread = self._evidence(crossed, None)
                if evidence > _LEAST_EVIDENCE[len(crossed)]:
                    found.append((evidence, Term.of(crossed, np.eye(prod(sizes)), spread, learnt=True)))
        return _best(found)

    def responses(self, terms: Iterable[Term]) -> list[Term]:
        """The best supported of the terms by which a message's effect may differ between people."""
        found = []
        for term in terms:
            evidence, spread = self._evidence(term.crossed, term.message)
            wider = replace(term, spreads=np.maximum(term.spreads, spread))
            found.append((evidence, wider if evidence > _LEAST_EVIDENCE[1] else term))
        return _best(found)

    def _evidence(self, crossed: tuple[int, ...], message: int | None) -> tuple[float, float]:
        """The log Bayes factor of an effect in each cell, at the standard deviation that makes it largest."""
        sizes = np.array([self._levels.sizes[place + 1] - 1 for place in crossed])
        rows = slice(None) if message is None else np.flatnonzero(self._heard[:, message])
        cells = one_hot(cells_of(self._levels[rows], crossed)[:, None] + 1, [sizes.prod() + 1])
        slopes, curvatures, noise = np.split((cells.T @ self._sums[rows])[1:], 3, axis=1)
        # A cell of heavily weighted humans holds less information than its weight says.
        worth = curvatures / noise.clip(1e-300)
        slopes = slopes * worth
        information = curvatures * worth
        free = 1.0
        if message is None:
            slopes = _beyond_margins(slopes, information, sizes)
            free -= (sizes.sum() - len(sizes) + 1) / sizes.prod()
        variances = _SPREADS[:, None, None] ** 2 * self._spreads
        gained = slopes**2 * variances / (1 + information * variances)
        evidence = np.sum(gained - free * np.log1p(information * variances), axis=(1, 2)) / 2
        return float(evidence.max()), float(_SPREADS[evidence.argmax()])


def _beyond_margins(slopes: Floats, information: Floats, sizes: Ints) -> Floats:
    """[cell, contrast]: the slopes less what the attributes' main effects could account for, by backfitting."""
    slopes, information = slopes.reshape(*sizes, -1), information.reshape(*sizes, -1)
    for kept in list(range(len(sizes))) * 3:
        others = tuple(axis for axis in range(len(sizes)) if axis != kept)
        totals = information.sum(axis=others, keepdims=True).clip(1e-12)
        slopes = slopes - information * slopes.sum(axis=others, keepdims=True) / totals
    return slopes.reshape(sizes.prod(), -1)


def _best(found: list[tuple[float, Term]]) -> list[Term]:
    """The terms with the most evidence, as many as fit within the limit on columns."""
    chosen = []
    room = _MOST_COLUMNS
    for _, term in sorted(found, key=lambda pair: -pair[0]):
        if term.basis.shape[1] <= room:
            chosen.append(term)
            room -= term.basis.shape[1]
    return chosen
