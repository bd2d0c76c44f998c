"""What the model makes of a message: its side, and whether it is flagged."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

from manyfolk.core.arrays import Floats
from manyfolk.core.errors import RunStopped
from manyfolk.features.social.decisions import WORDS
from manyfolk.features.social.writing import side_of
from manyfolk.minds.appraisal import prompts_about
from manyfolk.minds.minds import ModelServices
from manyfolk.minds.wording import Wording
from manyfolk.predictors.backends.protocol import Choice
from manyfolk.predictors.question import Question, fill
from manyfolk.stats.logits import FLOOR


def question(name: str, topic: str = "") -> Question:
    asked = WORDS["reading"][name]
    return Question(tuple(fill(text, {"topic": topic}) for text in asked["wordings"]), tuple(asked["options"]))


def flag_question(own: str | None) -> Question:
    return Question((own,), ("Yes", "No")) if own else question("flag")


def barest(topic: str) -> list[str]:
    """The barest statements against a topic and for it. A model leans one way, so the middle is put between them."""
    return [side_of(topic, side) for side in (0, 1)]


def choices(wording: Wording, texts: Sequence[str], asked: Question) -> list[Choice]:
    """The prompts that ask a question about each text, in each order of its options."""
    return [choice for text in texts for choice in prompts_about(wording.of(text), [asked])]


def read(services: ModelServices, texts: Sequence[str], asked: Question) -> Floats:
    """Asks the model about texts, and gives each one's probability of the first option."""
    answers = services.gateway.choose(choices(services.wording, texts, asked), "reading messages")
    if np.isnan(answers).any():
        raise RunStopped(f"The model left {asked.wordings[0]!r} unanswered for a message. Use another model.")
    return answers[:, 0].reshape(len(texts), -1).mean(axis=1)


def stances(services: ModelServices, texts: Sequence[str], topic: str) -> Floats:
    """Each text's stance, from 0 (against) to 1 (for)."""
    leans = logit(read(services, [*texts, *barest(topic)], question("stance", topic)).clip(FLOOR, 1 - FLOOR))
    return expit(leans[:-2] - leans[-2:].mean())
