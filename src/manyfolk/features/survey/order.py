"""Questions in a random order. What came just before a question is a factor, whose effects show what order does."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from manyfolk.core.arrays import Ints
from manyfolk.core.randomness import uniform
from manyfolk.features.survey.questions import QuestionSettings
from manyfolk.predictors.question import PLACEHOLDER

BEFORE = "{question before}"
FIRST = "This question comes first."
MOST_SHUFFLED = 12


def order_levels(name: str, shuffled: Sequence[str], questions: Mapping[str, QuestionSettings]) -> tuple[str, ...]:
    """The sentences on what may come before a question: nothing, and then each of the others."""
    texts = [PLACEHOLDER.sub("...", questions[other].text) for other in shuffled if other != name]
    levels = [f'The last question was: "{text}"' for text in texts]
    return (FIRST, *(own if levels.index(own) == at else f"{own} ({at + 1})" for at, own in enumerate(levels)))


def came_before(name: str, shuffled: Sequence[str], levels: Sequence[str], people: Ints, *key: int) -> pl.Series:
    """Each person's level. All the shuffled questions read it off one order for that person."""
    own = uniform(people, "order", name, *key)
    others = np.column_stack([uniform(people, "order", other, *key) for other in shuffled if other != name])
    earlier = np.where(others < own[:, None], others, -1)
    return pl.Series(BEFORE, levels, pl.Categorical).gather(np.column_stack([0 * own, earlier]).argmax(axis=1))
