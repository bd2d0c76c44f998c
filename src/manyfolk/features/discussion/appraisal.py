"""Has the model read each remark once: for the side that it takes, and for how far it moves a hearer."""

from collections.abc import Sequence

import numpy as np

from manyfolk.core.arrays import Floats
from manyfolk.features.discussion.speakers import WORDS
from manyfolk.features.discussion.views import along_scales
from manyfolk.minds.minds import ModelServices
from manyfolk.predictors.backends.protocol import Choice
from manyfolk.predictors.effects.stimulus import Stimulus
from manyfolk.predictors.gateway import TextGateway
from manyfolk.predictors.question import ORDERS, Question, fill
from manyfolk.stats.items import Item

Remark = tuple[str, str]
"""A question of the guide, and something that was said on it."""


def stimuli(remarks: Sequence[Remark], item: Item) -> list[Stimulus]:
    """For each remark, the item after the moderator's question with the remark, and then after the question alone."""
    texts = [text for question, said in remarks for text in (f"{question} {said}", question)]
    return [Stimulus.of(text, item.wordings[0], item.options, item.values) for text in texts]


def effects(services: ModelServices, remarks: Sequence[Remark], item: Item) -> Floats:
    """[remark, scale]: each remark's calibrated effect on an item, less what merely raising the subject does."""
    needed = stimuli(remarks, item)
    readings = services.sizer.reader.read(services.gateway, needed, "weighing remarks")
    pulls = np.array([readings[own] for own in needed]).reshape(-1, len(item.options))
    return services.sizer.trust.weight * along_scales(item, pulls[::2] - pulls[1::2])


def stance_choices(texts: Sequence[str], item: Item) -> list[Choice]:
    words, ends = WORDS["stance"], (item.options[0], item.options[-1])
    asked = [fill(words["question"], {"text": text, "question": item.wordings[0]}) for text in texts]
    return [Question((own,), ends).choice({}, words["reader"], order) for own in asked for order in range(ORDERS)]


def stances(gateway: TextGateway, texts: Sequence[str], item: Item) -> Floats:
    """The chance that each text takes the side of an item's last option, and not of its first. NaN if unread."""
    return gateway.choose(stance_choices(texts, item), "reading remarks")[:, 1].reshape(-1, ORDERS).mean(axis=1)
