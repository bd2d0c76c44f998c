"""Puts the model's answers and the humans on one footing, so that the humans can say how far to trust the model."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags, Floats, Ints
from manyfolk.people.attributes import Attribute
from manyfolk.stats.additive import main_effects
from manyfolk.stats.anchoring import Rows
from manyfolk.stats.contrasts import Contrasts
from manyfolk.stats.logits import centred_logits
from manyfolk.stats.terms import Terms, levels_of

# Differences this small, in log odds, are not scaled up to a unit spread: the model barely holds them.
FAINT = 0.3


@dataclass(frozen=True)
class Sample:
    """Some rows of a population, weighted to stand for all of it."""

    rows: Ints
    weights: Floats

    def of(self, people: Rows) -> Rows:
        """The sampled rows of the people, with the sample's weights."""
        return replace(people[self.rows], weights=self.weights)


class Evidence:
    """The people and the humans as rows for the anchored regression, with the model's predictions for both.

    `people` and `humans` are tables with the same labels. `humans` has only the columns that both share.
    """

    def __init__(
        self, people: pl.DataFrame, sample: Sample, humans: pl.DataFrame, terms: Terms, contrasts: Contrasts
    ) -> None:
        self._people = people
        self._sample = sample
        self._humans = humans
        self._terms = terms
        self._contrasts = contrasts
        self._shared = [attribute for attribute in terms.attributes if attribute.name in humans.columns]
        self.neutral = self._blank(people, people["weight"].to_numpy())
        self.humans = self._blank(humans, humans["weight"].to_numpy())
        self.score_scale = 1.0

    def add_model(
        self,
        neutral: Floats,
        described: Sequence[str],
        traits: Sequence[Attribute],
        situational: Sequence[Attribute],
        answered: Collection[str],
    ) -> None:
        """Adds the model's probabilities when no message has been heard: `neutral`, which is [person, option].

        The model was told the `described` columns, of which `traits` are the ones that a regression can use. `answered`
        names the recalled answers that the humans gave too, whose link to this answer is left to the humans.
        """
        sample, humans = self._sample, self._humans
        logits = self._contrasts.of_logits(centred_logits(neutral))
        score = np.nan_to_num(logits - np.nanmean(logits[sample.rows], axis=0))
        lacking = [attribute for attribute in situational if attribute.name not in humans.columns]
        untested = np.zeros(score.shape, score.dtype)
        if lacking:
            lacking.sort(key=lambda attribute: attribute.name in answered)
            # Fitted beside the attributes, since earlier answers go with them.
            effects = self._additive(score, [*traits, *lacking])[-1 - sum(a.missing + 1 for a in lacking) :]
            effects[0] = 0  # `levels_of` expects a constant in this place.
            levels = levels_of(self._people, lacking)
            score -= self._centred(levels @ effects)
            effects[1 + sum(a.missing + 1 for a in lacking if a.name not in answered) :] = 0
            untested = self._centred(levels @ effects)
        spread = np.average(score[sample.rows] ** 2, axis=0, weights=sample.weights).sum()
        self.score_scale = float(np.sqrt(spread / self._contrasts.spreads.sum() + FAINT**2))
        score /= self.score_scale

        effects = self._additive(score, self._shared)
        seen, of_humans = (levels_of(table, self._shared) @ effects for table in (self._people, humans))
        said = [*described, *(attribute.name for attribute in situational)]
        if set(said) <= set(humans.columns):
            matches = _matching_people(humans.select(said), self._people.select(said), self.neutral.weights > 0)
            seen, of_humans = score, np.where(matches[:, None] >= 0, score[matches], of_humans)
        self.neutral = replace(self.neutral, score=seen, unseen=score - seen, untested=untested)
        self.humans = replace(self.humans, score=of_humans)

    def in_arm(self, heard: Flags, logits: Floats | None) -> Rows:
        """The people's rows once they have heard an arm's messages. `logits` is the model's response to them."""
        rows = replace(self.neutral, heard=heard)
        if logits is None:
            return rows
        shift = self._contrasts.of_logits(logits)
        return replace(rows, shift=shift if heard.any() else np.nan_to_num(shift))

    def add_arms(self, arm_of_human: Ints, heard_by_human: Flags, arms: Sequence[tuple[Flags, Rows]]) -> None:
        """Gives each human who heard something the shift that the model gives to people like them."""
        shift = np.zeros_like(self.humans.shift)
        for number, (heard, rows) in enumerate(arms):
            told = (arm_of_human == number) & heard_by_human.any(axis=1)
            if told.any() and rows.shift.any():
                effects = self._additive(rows.shift, self._shared, heard.any(axis=1) & ~np.isnan(rows.shift[:, 0]))
                shift[told] = (levels_of(self._humans, self._shared) @ effects)[told]
        self.humans = replace(self.humans, heard=heard_by_human, shift=shift)

    def _centred(self, values: Floats) -> Floats:
        values -= np.average(values[self._sample.rows], axis=0, weights=self._sample.weights)
        return values

    def _blank(self, table: pl.DataFrame, weights: Floats) -> Rows:
        zeros = np.zeros((table.height, len(self._contrasts.spreads)), dtype=np.float32)
        heard = np.zeros((table.height, self._terms.messages), dtype=bool)
        return Rows(self._terms.levels(table), heard, weights, zeros, zeros, zeros, zeros)

    def _additive(self, values: Floats, attributes: Sequence[Attribute], among: Flags | None = None) -> Floats:
        """[level, contrast]: main effects on `values`, fitted on the sample."""
        rows, weights = self._sample.rows, self._sample.weights
        if among is not None:
            rows, weights = rows[among[rows]], weights[among[rows]]
        return main_effects(self._people[rows], attributes, values[rows], weights)


def _matching_people(humans: pl.DataFrame, people: pl.DataFrame, among: Flags) -> Ints:
    """For each human, the row of a person with exactly the same description, or -1 if there is none."""
    kinds = people.with_row_index("(match)").filter(among).unique(people.columns, keep="first")
    found = humans.cast(people.schema).join(kinds, people.columns, "left", nulls_equal=True, maintain_order="left")
    return found["(match)"].cast(pl.Int64).fill_null(-1).to_numpy()
