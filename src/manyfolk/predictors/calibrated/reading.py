"""Has a model read questions in the way that a calibration needs: by its hidden states, or by its answers."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from manyfolk.core.arrays import Floats
from manyfolk.core.errors import InputError, RunStopped
from manyfolk.predictors.backends.protocol import Choice, Passage
from manyfolk.predictors.cache import digest_of
from manyfolk.predictors.calibrated import passage, personas
from manyfolk.predictors.gateway import TextGateway

Reads = Literal["states", "answers"]
PROBE = passage.passage("", ("Yes", "No"), claims=1)
"""A few tokens whose states tell one set of weights from another, whatever its folder or number format."""
_LEAST_AGREEMENT = 0.98


class Asked(NamedTuple):
    """A question's text and options, as a model reads them."""

    text: str
    options: tuple[str, ...]


def prompts_digest(reads: Reads) -> str:
    """A digest that changes with the words in which a question is put to the model."""
    return digest_of(requests(reads, [Asked("?", ("Yes", "No"))]))


def requests(reads: Reads, asked: Sequence[Asked]) -> list[Choice | Passage]:
    """Everything that reading these questions asks of a model."""
    if reads == "states":
        return [PROBE, *(passage.passage(*own) for own in asked)]
    return [choice for own in asked for choice in personas.choices(*own)]


def read_views(
    gateway: TextGateway, reads: Reads, probe: Floats | None, asked: Sequence[Asked], label: str
) -> list[Floats]:
    """Each question's views, [option, view, channel]. `probe` has the states that the right weights give `PROBE`."""
    if reads == "states":
        probed, *states = gateway.read([PROBE, *(passage.passage(*own) for own in asked)], label)
        if probe is not None and not _agree(probed.ravel(), probe.ravel()):
            raise InputError(
                f"This copy of {gateway.identity['name']} has other weights than the calibration was made for, so it "
                "is another model or revision. Set `correct: false`, or copy it to a folder of another name and run "
                "`manyfolk check-model` on that.",
                ("model",),
            )
        return [passage.views(own) for own in states]
    answers = gateway.choose([choice for own in asked for choice in personas.choices(*own)], label)
    by_question = [each[:, : len(own.options)] for each, own in zip(np.split(answers, len(asked)), asked, strict=True)]
    for each, own in zip(by_question, asked, strict=True):
        if np.isnan(each).all():
            raise RunStopped(
                f"{gateway.why_unanswered(label)} Nobody answered {own.text!r}. Reword it, or use another model."
            )
    return [personas.views(each) for each in by_question]


def _agree(one: Floats, other: Floats) -> bool:
    return one.shape == other.shape and bool(np.corrcoef(one, other)[0, 1] > _LEAST_AGREEMENT)
