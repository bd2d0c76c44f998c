"""A few personas' answers after a text, which is the reading that any model can give."""

from collections.abc import Sequence

import numpy as np

from manyfolk.core.arrays import Floats
from manyfolk.core.resources import read_toml
from manyfolk.predictors.backends.protocol import Choice
from manyfolk.predictors.effects.stimulus import Pulls, Stimulus
from manyfolk.predictors.question import ORDERS, Question, Situation

_PERSONAS = read_toml(__package__, "personas.toml")["personas"]


def choices(stimulus: Stimulus) -> list[Choice]:
    question = Question((stimulus.question,), stimulus.options, Situation(heard=(stimulus.text,)))
    return [question.choice({}, persona, place % ORDERS) for place, persona in enumerate(_PERSONAS)]


def reading_of(stimulus: Stimulus, answers: Floats) -> Pulls:
    """The reading in the probabilities [choice, option]. A persona who refused counts as the others do."""
    return pulls_of(np.nanmean(answers[:, : len(stimulus.options)], axis=0), stimulus.positions)


def pulls_of(shares: Floats, values: Sequence[float] | None) -> Floats:
    """Shares [..., option], or changes in them, as pulls."""
    if values is None:
        return shares / 2  # What one option gains, another loses.
    positions = (np.array(values) - min(values)) / np.ptp(values)
    return (shares @ positions)[..., None] * positions
