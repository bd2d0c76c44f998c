"""The terms of the multilevel regression: what it knows of each person, and of what they were told."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import polars as pl
from scipy import sparse

from manyfolk.core.arrays import Flags, Floats, Ints
from manyfolk.core.levels import Levels
from manyfolk.people.attributes import Attribute
from manyfolk.people.vocabulary import attribute_named

# Prior standard deviations, in log odds.
INTERCEPT = 1.5
LEVELS = 0.3
TREND = 0.18
MESSAGE = 0.5
HEARD_MESSAGE = 1.25
"""The wider prior for a message that humans heard. Such messages share a learnt factor, which pools small effects."""
AMONG_MANY = 0.3
"""How far one message strays from the others, where humans heard at least `MANY_MESSAGES` and all share a term."""
MANY_MESSAGES = 5
ANY_MESSAGE = -1
"""A term's `message`, for those who heard any."""
MESSAGE_BY_LEVEL = 0.15
UNREPRESENTED = 0.8
"""The prior standard deviation of the gap between a lopsided pilot and the kinds of people whom it lacks."""
# Any pollster expects these to matter most, and a baseline that did not would flatter the model.
IMPORTANCE = {"party": 3.0, "ideology": 2.0, "race": 1.5}
MOST_LEVELS_TO_INTERACT = 8


@dataclass(frozen=True, eq=False)
class Term:
    """Coefficients for the cells of some crossed attributes, among those who heard a message or else everyone."""

    crossed: tuple[int, ...]
    """The indexes of the attributes that the term crosses. With none, the term has one cell."""
    basis: Floats
    """[cell, column]: the matrix that turns the term's coefficients into each cell's effect."""
    spreads: Floats
    """[column]: the prior's standard deviation."""
    scales: Ints
    """[column]: group numbers. Columns with the same number above zero share a learnt factor on their variance."""
    message: int | None = None

    @classmethod
    def of(
        cls, crossed: tuple[int, ...], basis: Floats, spread: float, *, learnt: bool, message: int | None = None
    ) -> "Term":
        return cls(crossed, basis, np.full(basis.shape[1], spread), np.full(basis.shape[1], int(learnt)), message)


def cells_of(levels: Levels, crossed: Sequence[int]) -> Ints:
    """Each row's cell of some attributes, or -1 where a value is missing."""
    cells = np.zeros(len(levels), np.int32)
    known = np.ones(len(levels), bool)
    for place in crossed:
        codes, size = levels.codes[:, place + 1], levels.sizes[place + 1] - 1
        cells = cells * size + codes
        known = known & (codes < size)
    return np.where(known, cells, -1)


def indicators(terms: Sequence[Term], levels: Levels, heard: Flags) -> sparse.csr_array:
    """[row, cell]: 1 where a row is in a cell, over all the terms' cells in turn. `heard` is [row, message]."""
    starts = np.cumsum([0, *(len(term.basis) for term in terms)], dtype=np.int32)
    heard = np.column_stack([heard, heard.any(axis=1)])
    told = heard.sum(axis=0)
    columns = []
    for term, start in zip(terms, starts, strict=False):
        if term.message is None or told[term.message]:
            cells = cells_of(levels, term.crossed)
            inside = cells >= 0 if term.message is None else (cells >= 0) & heard[:, term.message]
            columns.append(np.where(inside, cells + start, -1))
    places = np.column_stack(columns)
    present = places >= 0
    ends = np.cumsum(np.count_nonzero(present, axis=1))
    ones = np.ones(ends[-1] if len(ends) else 0, np.float32)
    return sparse.csr_array((ones, places[present], np.append(0, ends)), shape=(len(levels), starts[-1]))


def levels_of(table: pl.DataFrame, attributes: Sequence[Attribute]) -> Levels:
    """A table's rows coded as a constant, followed by each attribute's levels."""
    codes = chain([np.zeros(table.height, dtype=np.int8)], (attribute.codes(table) for attribute in attributes))
    return Levels.of(codes, [1, *(attribute.missing + 1 for attribute in attributes)])


def importance_of(name: str) -> float:
    """The factor by which the prior on an attribute's effects is wider than usual."""
    return IMPORTANCE.get(attribute_named(name) or "", 1.0)


class Terms:
    """The terms that a regression may use for some attributes and messages.

    Levels are centred on the population, so a respondent with a missing value counts as average. A level for missing
    values would let missingness leak the outcome, as a question asked only of voters does.
    """

    def __init__(self, attributes: Sequence[Attribute], people: pl.DataFrame, weights: Floats, messages: int) -> None:
        self.attributes = attributes
        self.messages = messages
        shares = [np.bincount(a.codes(people), weights, a.missing + 1)[:-1] + 1e-12 for a in attributes]
        self.shares = [share / share.sum() for share in shares]
        self.main = [Term.of((), np.ones((1, 1)), INTERCEPT, learnt=False)]
        """The intercept, and a term for each attribute."""
        self.main += [self._of_attribute(place) for place in range(len(attributes))]
        self.told = [Term.of((), np.ones((1, 1)), MESSAGE, learnt=False, message=own) for own in range(messages)]
        """A term for each message's effect on everyone."""
        self.told_by_level = [
            Term.of((place,), centred(self.shares[place]), MESSAGE_BY_LEVEL, learnt=True, message=message)
            for message in range(messages)
            for place, attribute in enumerate(attributes)
            if attribute.missing <= MOST_LEVELS_TO_INTERACT
        ]
        """Terms for how each message's effect differs by each attribute."""

    def levels(self, table: pl.DataFrame) -> Levels:
        return levels_of(table, self.attributes)

    def given(self, humans: Levels) -> list[bool]:
        """[attribute]: whether any of these humans has a value for it."""
        return [bool(np.any(humans.codes[:, place + 1] < a.missing)) for place, a in enumerate(self.attributes)]

    def unrepresented(self, humans: Levels) -> list[Term]:
        """A term for each attribute in which the humans are lopsided, by which the levels that they lack may differ.

        The usual priors suit a fair sample. They would take the people whom a pilot lacks to be much like the rest.
        """
        lacking = {}
        for place, shares in enumerate(self.shares):
            counts = np.bincount(humans.codes[:, place + 1], minlength=len(shares) + 1)[:-1]
            # A level is lacking as far as it has under half its share of the humans, beyond what chance would give.
            ample = counts + np.sqrt(counts + 1)
            lack = (1 - ample / np.maximum(shares * counts.sum() / 2, 1e-9)).clip(0)
            if lack @ shares > 0.02:
                lacking[place] = lack
        if not lacking:
            return []
        # Students are young too: several attributes show one gap, so they share its variance.
        reach = np.array([lack @ self.shares[place] for place, lack in lacking.items()])
        spread = UNREPRESENTED * reach.max() / np.linalg.norm(reach)
        return [Term.of((place,), lack[:, None], spread, learnt=False) for place, lack in lacking.items()]

    def _of_attribute(self, place: int) -> Term:
        attribute, shares = self.attributes[place], self.shares[place]
        importance = importance_of(attribute.name)
        count = attribute.missing
        if attribute.positions is None or count < 3:
            return Term.of((place,), centred(shares), LEVELS * importance, learnt=True)
        positions = np.arange(count) - shares @ np.arange(count)
        trend = positions / max(float(shares @ positions**2) ** 0.5, 0.5)
        spreads = np.append(np.full(count, LEVELS * importance / 2), TREND * importance**1.5)
        return Term((place,), np.column_stack([centred(shares), trend]), spreads, np.append(np.ones(count, int), 2))


def centred(shares: Floats) -> Floats:
    """[level, column]: an effect for each level, less the population's mean effect."""
    return np.eye(len(shares)) - shares
