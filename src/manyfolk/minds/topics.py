"""The topics on which people in a world hold attitudes."""

from typing import Annotated

import numpy as np
from pydantic import BeforeValidator, Field
from scipy.special import expit, logit

from manyfolk.core.arrays import Floats
from manyfolk.core.randomness import pick
from manyfolk.core.settings import Settings, Text


class TopicSettings(Settings):
    """A topic on which people hold an attitude."""

    about: Text
    """The topic, in words that follow "for or against", as in `gun control`."""
    question: Text | None = Field(default=None, alias="from")
    """The question whose answers people begin with: two options, the first of them for, or a scale that rises."""


Topic = Annotated[TopicSettings, BeforeValidator(lambda value: {"about": value} if isinstance(value, str) else value)]


def attitudes_behind(probabilities: Floats, draws: Floats, scale: bool) -> Floats:
    """Attitudes from 0 to 1 that agree with the answers that the random draws pick from `probabilities`.

    An attitude is weaker where the draw came close to picking another answer.
    """
    if not scale:
        held = expit(logit(probabilities[:, 0].clip(1e-6, 1 - 1e-6)) - logit(draws))
    else:
        rows, answers = np.arange(len(draws)), pick(probabilities, draws)
        within = 1 - (probabilities.cumsum(axis=1)[rows, answers] - draws) / probabilities[rows, answers]
        held = (answers + within.clip(0, 1)) / probabilities.shape[1]
    return np.nan_to_num(held, nan=0.5)
