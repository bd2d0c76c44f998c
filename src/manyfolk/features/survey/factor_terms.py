"""The ways in which a question's factors may move its answers: each by itself, and the first few in pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.features.survey.factors import factor_and_profile
from manyfolk.features.survey.prices import prices_of
from manyfolk.people.attributes import Attribute

MOST_CROSSED, MOST_LEVELS_TO_CROSS = 4, 12
_LESSER = 0.35
"""The assumed size of an interaction, and of a price's step off its trend, against that of a level's effect."""


@dataclass(frozen=True, eq=False)
class Crossed(Attribute):
    """Two attributes as one, with a level for each pair of their levels."""

    parts: tuple[Attribute, ...] = ()

    @classmethod
    def of_pair(cls, one: Attribute, other: Attribute) -> "Crossed":
        levels = tuple(map(" and ".join, product(one.levels, other.levels)))
        return cls(f"{one.name} and {other.name}", levels, parts=(one, other))

    def codes(self, table: pl.DataFrame) -> Ints:
        one, other = self.parts
        first, second = one.codes(table), other.codes(table)
        return np.where((first < one.missing) & (second < other.missing), first * other.missing + second, self.missing)


@dataclass(frozen=True)
class FactorTerm:
    """One factor, or two crossed. In a choice between profiles, it has a use for each option."""

    factors: tuple[str, ...]
    uses: Sequence[tuple[Attribute, int | None]]
    """The attribute that holds each person's cell, and the option that it describes, if it describes one."""
    basis: Floats
    """[cell, column]: independent patterns in which the cells may differ, each of a likely size."""

    @property
    def levels(self) -> list[tuple[str, ...]]:
        """The levels of each of its factors."""
        attribute = self.uses[0][0]
        return [own.levels for own in (attribute.parts if isinstance(attribute, Crossed) else [attribute])]

    @property
    def paired(self) -> bool:
        return self.uses[0][1] is not None


def factor_terms(placeholders: Mapping[str, tuple[str, ...]], text: str, order: Sequence[str]) -> list[FactorTerm]:
    """The terms of a question with this text. `order` has the study's factors as they are listed."""
    uses: dict[tuple[str, bool], list[tuple[Attribute, int | None]]] = {}
    for name, levels in placeholders.items():
        factor, profile = factor_and_profile(name)
        # A recalled choice between profiles says nothing of this question's options.
        if profile is None or name in text:
            uses.setdefault((factor, profile is not None), []).append((Attribute(name, levels), profile))
    terms = [FactorTerm((factor,), own, _basis(factor, own[0][0].levels)) for (factor, _), own in uses.items()]
    few = [term for term in terms if len(term.basis) <= MOST_LEVELS_TO_CROSS]
    for one, other in combinations(sorted(few, key=lambda term: order.index(term.factors[0]))[:MOST_CROSSED], 2):
        both = [(Crossed.of_pair(a, b), own) for (a, own), (b, its) in product(one.uses, other.uses) if own == its]
        if both:
            basis = _LESSER * np.kron(_centred(len(one.basis)), _centred(len(other.basis)))
            terms.append(FactorTerm((*one.factors, *other.factors), both, basis))
    return terms


def _basis(factor: str, levels: Sequence[str]) -> Floats:
    if len(levels) < 3 or (prices := prices_of(factor, levels)) is None:
        return _centred(len(levels))
    trend = np.log(prices + prices.mean() / 10)
    return np.column_stack([(trend - trend.mean()) / trend.std(), _LESSER * _centred(len(levels))])


def _centred(size: int) -> Floats:
    return np.eye(size) - 1 / size
