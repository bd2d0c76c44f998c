"""A text and the question that follows it, and what a model makes of the two."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from manyfolk.core.arrays import Floats
from manyfolk.predictors.question import PLACEBO


class Stimulus(NamedTuple):
    """What the people of one arm read, and are then asked."""

    text: str
    question: str
    options: tuple[str, ...]
    positions: tuple[float, ...] | None
    """Where each option lies between 0 and 1, if they form a scale."""

    @classmethod
    def of(cls, text: str, question: str, options: Sequence[str], values: Sequence[float] | None) -> "Stimulus":
        """Spacing is dropped, so that texts which differ only in that tie. With no text, people read a bland one."""
        positions = tuple(((np.array(values) - min(values)) / np.ptp(values)).tolist()) if values else None
        return cls(_squeezed(text) or PLACEBO, _squeezed(question), tuple(map(_squeezed, options)), positions)

    @property
    def bland(self) -> "Stimulus":
        """The same question, after a text that has nothing to do with it."""
        return self._replace(text=PLACEBO)


Pulls = Floats
"""[option]: a model's reading of a stimulus. A gap of 0.05 between two options moves 5% of people from one to the
other, or a scale's mean by 5%. Only the difference between two readings means anything."""


def _squeezed(text: str) -> str:
    return " ".join(text.split())
