"""Vignettes and conjoints: parts of a question's text that are drawn at random for each person.

`{job}` is one draw. In a choice between profiles, `{job.1}` and `{job.2}` are separate draws that describe the first
and the second option.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

import numpy as np
import polars as pl

from manyfolk.core.arrays import Ints
from manyfolk.core.randomness import uniform
from manyfolk.predictors.question import PLACEHOLDER

Factors = Mapping[str, Sequence[str]]
_MOST_ATTEMPTS = 1000


def factor_and_profile(placeholder: str) -> tuple[str, int | None]:
    """Splits a placeholder into its factor and profile: ("job", 0) for "job.1", and ("job", None) for "job"."""
    name, _, number = placeholder.strip("{}").rpartition(".")
    return (name, int(number) - 1) if name and number.isdecimal() else (placeholder.strip("{}"), None)


def placeholders(texts: Iterable[str], factors: Factors) -> dict[str, tuple[str, ...]]:
    """The factors that these texts use, with their levels. The braces stay, to keep {age} apart from one's age."""
    found = [name for text in texts for name in PLACEHOLDER.findall(text)]
    factor_of = {name: factor_and_profile(name)[0] for name in found}
    return {f"{{{name}}}": tuple(factors[factor]) for name, factor in factor_of.items() if factor in factors}


def profiles_in(names: Iterable[str]) -> list[list[str]]:
    """For each profile, its placeholders for the factors that all the profiles have, in one order."""
    by_profile: dict[int, dict[str, str]] = {}
    for name in names:
        factor, profile = factor_and_profile(name)
        if profile is not None:
            by_profile.setdefault(profile, {})[factor] = name
    shared = sorted(set.intersection(*map(set, by_profile.values()))) if len(by_profile) > 1 else []
    return [[own[factor] for factor in shared] for own in by_profile.values()] if shared else []


def assign(wanted: Factors, questions: Sequence[Factors], people: Ints, seed: int, replicate: int) -> list[pl.Series]:
    """Draws each person's level for the `wanted` placeholders. `questions` has those of every question of the study.

    A level is the same in every question, arm and time, so that follow-up questions are about the same vignette. A
    profile that equals an earlier one of its question is drawn again.
    """
    levels = {name: own for each in (wanted, *questions) for name, own in each.items()} if wanted else {}

    def draw(name: str, rows: Ints | slice, *attempt: int) -> Ints:
        return (uniform(people[rows], seed, "factor", name, replicate, *attempt) * len(levels[name])).astype(int)

    codes = {name: draw(name, slice(None)) for name in levels}
    pairs = [pair for own in questions if wanted for pair in combinations(profiles_in(own), 2)]
    for attempt in range(_MOST_ATTEMPTS):
        settled = True
        for one, other in pairs:
            alike = np.flatnonzero(np.all([codes[a] == codes[b] for a, b in zip(one, other, strict=True)], axis=0))
            settled &= not len(alike)
            for name in other:
                codes[name][alike] = draw(name, alike, attempt)
        if settled:
            break
    return [pl.Series(name, own, pl.Categorical).gather(codes[name]) for name, own in wanted.items()]
