"""The one short pass in which a local model reads a text and the question that follows it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from manyfolk.core.arrays import Floats
from manyfolk.core.resources import read_toml
from manyfolk.predictors.backends.protocol import Lens, Message, Passage
from manyfolk.predictors.effects.stimulus import Stimulus
from manyfolk.predictors.question import fill, quoted_briefly

_WORDS = read_toml(__package__, "passage.toml")
_KINDS = {"lens": Lens, "states": Passage}


class Views(NamedTuple):
    """What a model's pass over a stimulus gives for each of its rival options."""

    logits: Floats
    """[claim, rival]."""
    states: Floats
    """[claim, rival, channel]."""


def rivals(stimulus: Stimulus) -> list[int]:
    """The options that the model weighs against each other: a scale's ends, or else all."""
    if stimulus.positions is None:
        return list(range(len(stimulus.options)))
    return [int(np.argmin(stimulus.positions)), int(np.argmax(stimulus.positions))]


def passages(stimulus: Stimulus) -> list[Passage]:
    """One request for each claim. They share their opening, so the model reads it once."""
    options = [stimulus.options[place] for place in rivals(stimulus)]
    offered = " or ".join(f'"{option}"' for option in options)
    request = fill(_WORDS["request"], {"text": stimulus.text, "question": stimulus.question, "options": offered})
    opening = (Message("system", _WORDS["system"]), Message("user", request))
    return [
        kind(
            opening,
            tuple(fill(claim, {"option": own}) for own in quoted_briefly(options)),
            tuple(_WORDS[name]["layers"]),
        )
        for name, kind in _KINDS.items()
        for claim in _WORDS[name]["claims"]
    ]


def views(found: Sequence[Floats]) -> Views:
    """From the answers to a stimulus's `passages`."""
    lenses = len(_WORDS["lens"]["claims"])
    return Views(np.array(found[:lenses])[..., 0], np.array(found[lenses:]))
