"""Vignettes and conjoints: parts of a question's text that are drawn at random for each person.

`{job}` is one draw. In a choice between profiles, `{job.1}` and `{job.2}` are separate draws that describe the first
and the second option.
"""

from collections.abc import Iterable, Mapping, Sequence

import polars as pl

from manyfolk.core.arrays import Ints
from manyfolk.core.randomness import uniform
from manyfolk.predictors.question import PLACEHOLDER

Factors = Mapping[str, Sequence[str]]


def factor_and_profile(placeholder: str) -> tuple[str, int | None]:
    """Splits a placeholder into its factor and profile: ("job", 0) for "job.1", and ("job", None) for "job"."""
    name, _, number = placeholder.strip("{}").rpartition(".")
    return (name, int(number) - 1) if name and number.isdecimal() else (placeholder.strip("{}"), None)


def placeholders(texts: Iterable[str], factors: Factors) -> dict[str, tuple[str, ...]]:
    """The factors that these texts use, with their levels. The braces stay, to keep {age} apart from one's age."""
    found = [name for text in texts for name in PLACEHOLDER.findall(text)]
    factor_of = {name: factor_and_profile(name)[0] for name in found}
    return {f"{{{name}}}": tuple(factors[factor]) for name, factor in factor_of.items() if factor in factors}


def assign(placeholder: str, levels: Sequence[str], people: Ints, seed: int, replicate: int) -> pl.Series:
    """Draws each person's level of a factor.

    It is the same in every question, arm and time, so that follow-up questions are about the same vignette.
    """
    draws = uniform(people, seed, "factor", placeholder, replicate)
    return pl.Series(placeholder, levels, pl.Categorical).gather((draws * len(levels)).astype(int))
