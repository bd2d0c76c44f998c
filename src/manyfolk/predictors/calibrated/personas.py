"""A few personas' answers to a question, which are the views of it that any model can give."""

from collections.abc import Sequence

import numpy as np

from manyfolk.core.arrays import Floats
from manyfolk.core.resources import read_toml
from manyfolk.predictors.backends.protocol import Choice
from manyfolk.predictors.question import ORDERS, Question
from manyfolk.stats.logits import centred_logits

_PAIRS = read_toml(__package__, "personas.toml")["pairs"]
VIEWS = ("everyone", *_PAIRS)


def choices(text: str, options: Sequence[str]) -> list[Choice]:
    question = Question((text,), tuple(options))
    return [
        question.choice({}, persona, place % ORDERS) for place, pair in enumerate(_PAIRS.values()) for persona in pair
    ]


def views(answers: Floats) -> Floats:
    """[option, view, channel], from the probabilities [choice, option]. A pair with a refusal adds nothing.

    The views are everyone's mean and each pair's gap, and the two channels are logits and probabilities.
    """
    pairs = np.stack([centred_logits(answers), answers * 4], axis=-1).reshape(len(_PAIRS), 2, -1, 2)
    mean = np.nanmean(pairs, axis=(0, 1))
    return np.concatenate([mean[None], np.nan_to_num(pairs[:, 0] - pairs[:, 1])]).swapaxes(0, 1).astype(np.float32)
