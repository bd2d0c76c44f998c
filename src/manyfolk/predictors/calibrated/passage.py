"""The one short pass in which a local model reads a question, and the views of each option that its states give."""

from collections.abc import Sequence

import numpy as np

from manyfolk.core.arrays import Floats
from manyfolk.core.resources import read_toml
from manyfolk.predictors.backends.protocol import Message, Passage, offered
from manyfolk.predictors.question import fill, quoted_briefly

_WORDS = read_toml(__package__, "passage.toml")
VIEWS: tuple[str, ...] = tuple(_WORDS["views"])
_CLAIMS = [claim for claims in _WORDS["views"].values() for claim in claims]


def passage(text: str, options: Sequence[str], claims: int = len(_CLAIMS)) -> Passage:
    options = tuple(" ".join(option.split()) for option in options)
    request = fill(_WORDS["request"], {"question": " ".join(text.split()), "options": offered(options, False)})
    replies = tuple(fill(claim, {"option": option}) for option in quoted_briefly(options) for claim in _CLAIMS[:claims])
    return Passage((Message("system", _WORDS["system"]), Message("user", request)), replies, tuple(_WORDS["layers"]))


def views(states: Floats) -> Floats:
    """[option, view, channel], from the states [reply, channel] of a question's passage."""
    signs = np.zeros((len(VIEWS), len(_CLAIMS)), np.float32)
    for row, claims in zip(signs, _WORDS["views"].values(), strict=True):
        row[[_CLAIMS.index(claim) for claim in claims]] = (1, -1)[: len(claims)]
    return signs @ states.reshape(-1, len(_CLAIMS), states.shape[1])
