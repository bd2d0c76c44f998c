"""Chooses whom to ask for a surrogate. The choice follows from the seed alone, so every arm and replicate shares it."""

import numpy as np
import polars as pl

from manyfolk.core.arrays import Ints
from manyfolk.core.randomness import uniform
from manyfolk.people.persona import Persona
from manyfolk.predictors.question import Question

VARIANT = "(variant)"
FAMILY = 4
"""The size of a family: training people who differ only in the persona's last words, and so share most tokens."""
LAST_WORDS = 3


class Design:
    """The samples of people on whom a surrogate is trained and audited."""

    def __init__(self, reference: pl.DataFrame, persona: Persona, seed: int) -> None:
        self._order = persona.spoken_order
        # Sorted, so that the order of a file's rows does not change who is asked.
        self._people = reference.select(*self._order, pl.col("weight").alias("(w)"))
        self._people = self._people.sort(self._people.columns)
        self._cumulative_weights = np.cumsum(self._people["(w)"].to_numpy())
        self._seed = seed

    def training(self, question: Question, start: int, stop: int) -> pl.DataFrame:
        """Rows `start` to `stop` of an endless sample, spread more evenly over rare levels than the people are."""
        rows = np.arange(start, stop)
        families = rows // FAMILY
        split = max(0, len(self._order) - LAST_WORDS)
        first = self._spread(self._order[:split], stop // FAMILY + 1, "family")[families]
        last = self._spread(self._order[split:], stop, "member")[rows]
        people = [self._people[name].gather(first if i < split else last) for i, name in enumerate(self._order)]
        return pl.DataFrame([*people, *self._situations(question, families, "training")])

    def audit(self, question: Question, start: int, stop: int) -> pl.DataFrame:
        """Rows `start` to `stop` of an endless random sample of the people as they are."""
        rows = np.arange(start, stop)
        people = self._people.select(self._order)[self._draw(rows, "audit")]
        return people.hstack(self._situations(question, rows, "audit"))

    def _draw(self, rows: Ints, purpose: str) -> Ints:
        return np.searchsorted(
            self._cumulative_weights,
            uniform(rows, self._seed, "design", purpose) * self._cumulative_weights[-1],
            "right",
        )

    def _spread(self, names: tuple[str, ...], count: int, purpose: str, candidates: int = 3) -> Ints:
        """Picks `count` people, each the one among a few random candidates whose levels have been seen least."""
        drawn = self._draw(np.arange(count * candidates), purpose).reshape(count, candidates)
        if not names:
            return drawn[:, 0]
        ranks = self._people.select(pl.col(name).rank("dense").fill_null(0) for name in names).to_numpy()
        seen = np.zeros((len(names), ranks.max() + 1))
        columns = np.arange(len(names))
        chosen = []
        for people in drawn:
            chosen.append(people[np.log1p(seen[columns, ranks[people]]).sum(axis=1).argmin()])
            seen[columns, ranks[chosen[-1]]] += 1
        return np.array(chosen)

    def _situations(self, question: Question, rows: Ints, purpose: str) -> list[pl.Series]:
        columns = [pl.Series(VARIANT, rows % question.variants)]
        for name, levels in question.situation.columns:
            # Every run of len(levels) rows holds each level once, in a fresh order.
            block, place = np.divmod(rows, len(levels))
            slots = block[:, None] * len(levels) + np.arange(len(levels))
            shuffled = uniform(slots, self._seed, "design", purpose, name).argsort(axis=1)
            columns.append(pl.Series(name, levels).gather(shuffled[np.arange(len(rows)), place]))
        return columns
