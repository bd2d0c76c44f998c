"""Items: the closed questions that are estimated and scored, one at a time."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from manyfolk.core.arrays import Floats

Needs = Literal["mean", "subgroups", "distribution", "tails"]


@dataclass(frozen=True)
class Part:
    """An option of a multiple choice, or a row of a matrix."""

    question: str
    name: str
    text: str


@dataclass(frozen=True)
class Item:
    """One closed question. A matrix has one for each row, and a multiple choice one for each option."""

    measure: str
    wordings: tuple[str, ...]
    options: tuple[str, ...]
    values: tuple[float, ...] | None
    """The options' scores, if they form a scale. The options then run from the lowest to the highest."""
    needs: Needs
    part: Part | None = None

    @property
    def outcomes(self) -> tuple[str, ...]:
        """The names of what is estimated: each option's share and, for a scale, the mean."""
        return (*self.options, "mean") if self.values else self.options

    @property
    def bounds(self) -> tuple[Floats, Floats]:
        """The least and the most that each outcome can be."""
        return self.to_outcomes().min(axis=0), self.to_outcomes().max(axis=0)

    def to_outcomes(self) -> Floats:
        """[option, outcome]: the matrix that turns shares into outcomes."""
        shares = np.eye(len(self.options))
        return np.column_stack([shares, self.values]) if self.values else shares
