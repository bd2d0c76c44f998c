"""Real answers: the study's `humans` block, and their split into those that anchor and those that score."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import polars as pl
from pydantic import BeforeValidator, Field, ValidationInfo, WrapValidator

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.randomness import uniform
from manyfolk.core.settings import Settings, Text, Words, beside_study
from manyfolk.people import crosstabs

FOLDS = 5


def _source(value: Any, _: Any, info: ValidationInfo) -> str | Path:
    if not isinstance(value, str | Path) or not str(value).strip():
        raise ValueError(f"Give {crosstabs.SHIPPED} or the path of a file of respondents.")
    return crosstabs.SHIPPED if str(value).casefold() == crosstabs.SHIPPED else beside_study(value, info)


class Coded(Settings):
    """A column of the respondents' file, with an optional recode."""

    column: Text
    """Its name in the file."""
    recode: dict[Text, Text] = Field(default_factory=dict)
    """From the file's labels to the study's, where they differ."""


CodedColumn = Annotated[Coded, BeforeValidator(lambda value: {"column": value} if isinstance(value, str) else value)]


class HumansSettings(Settings):
    """The `humans` block of a study: real respondents, and the columns that hold their answers."""

    source: Annotated[Literal["ces2020"] | Path, WrapValidator(_source)] = Field(alias="from")
    """A file with one row for each respondent, or `ces2020` for the crosstabs that come with manyfolk."""
    answers: dict[Text, CodedColumn] = Field(default_factory=dict)
    """For each measure, the column with its answers. A text alone stands for `column`. By default, columns that are
    named as the questions are."""
    where: Text | None = None
    """A SQL condition on the file's columns, which leaves out previews and failed attention checks."""
    weight: Text | None = None
    """The column of survey weights. Without it, respondents are raked to the people."""
    anchor: int | None = Field(default=None, ge=0)
    """How many respondents, drawn at random, fit the estimate; the rest score it. By default, all are cross-fitted."""
    arm: CodedColumn | None = None
    """The column that names each respondent's arm. Without it, they count as told nothing."""
    columns: dict[Text, Text] = Field(default_factory=dict)
    """As for `people`, from which this, `missing` and `weight` carry over if the file is the same."""
    missing: Words = ()
    """Further labels or codes in the file that mean no answer."""
    same_population: bool = True
    """False if they come from another population, place or time. They then anchor, but validate nothing."""


@dataclass(frozen=True)
class Humans:
    """The real respondents who answered one item."""

    table: pl.DataFrame
    """The columns `person` and `weight`, and the attributes shared with the population, in the population's labels."""
    file: pl.DataFrame
    """All of the respondents' columns, for a `who` condition."""
    answers: Floats
    """The answers as shares [human, option]. A number between two options is split between them."""
    arms: Ints | None
    """The index of each respondent's arm, or None if the file gives no arms."""

    def __len__(self) -> int:
        return self.table.height

    def __getitem__(self, rows: Ints) -> "Humans":
        arms = None if self.arms is None else self.arms[rows]
        return Humans(self.table[rows], self.file[rows], self.answers[rows], arms)

    def split(self, anchor: int | None, seed: int) -> tuple[Ints, list[tuple[Ints, Ints]]]:
        """The rows that fit the reported estimate, and pairs of rows that fit and rows that score them."""
        order = uniform(self.table["person"].to_numpy(), seed, "anchor").argsort()
        if anchor is not None:
            return order[:anchor], [(order[:anchor], order[anchor:])]
        folds = np.arange(len(order)) % FOLDS
        return order, [(order[folds != fold], order[folds == fold]) for fold in np.unique(folds)]


@dataclass(frozen=True)
class HumanData:
    """All of a study's real respondents, by measure, with how well they match the people."""

    by_measure: Mapping[str, Humans]
    name: str
    elsewhere: str | None
    """Why the respondents cannot validate this population, or None if they can."""
    distance: float
    """How far the respondents may differ from people with the same attributes, as a standard deviation in log odds."""
    notes: tuple[str, ...]
    respondents: int
    """How many respondents were asked, whether or not they answered."""
    preferences: tuple[str, ...] = ()
    """The rankings and MaxDiffs, whose answers are scores that only their means make sense of."""
    texts: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    """For each open question: the `weight`, attributes, `(arm)` and `(text)` of those who answered it."""

    def notes_on(self, measure: str) -> list[str]:
        """The notes on how the respondents behind one measure were narrowed, weighted and left out."""
        others = tuple(f"For {other}, " for other in self.by_measure if other != measure)
        return [note for note in self.notes if not note.startswith(others)]
