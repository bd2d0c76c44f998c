"""What the model makes of a message: its side, who agrees with it, whom it angers, and whether it is flagged."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

from manyfolk.core.arrays import Floats
from manyfolk.core.errors import RunStopped
from manyfolk.features.social.decisions import WORDS
from manyfolk.features.social.writing import side_of
from manyfolk.minds.minds import ModelServices
from manyfolk.minds.wording import Wording
from manyfolk.minds.words import WORDS as MIND_WORDS
from manyfolk.predictors.backends.protocol import Choice
from manyfolk.predictors.question import PLACEBO, Question, fill
from manyfolk.stats.logits import FLOOR


def question(name: str, topic: str = "") -> Question:
    asked = WORDS["reading"][name]
    return Question(tuple(fill(text, {"topic": topic}) for text in asked["wordings"]), tuple(asked["options"]))


def flag_question(own: str | None) -> Question:
    return Question((own,), ("Yes", "No")) if own else question("flag")


def readers(topic: str | None = None) -> list[str]:
    """The personas that read a text: an opponent and a supporter of the topic or, with no topic, a neutral reader."""
    return [side_of(topic, side) for side in (0, 1)] if topic else [MIND_WORDS["reader"]]


def choices(wording: Wording, texts: Sequence[str], asked: Question, personas: Sequence[str]) -> list[Choice]:
    """The prompts that ask a question about each text, of each persona, in each variant."""
    read = [Question(asked.wordings, asked.options, wording.reading([text])) for text in texts]
    return [own.choice({}, persona, way) for own in read for persona in personas for way in range(asked.variants)]


def read(services: ModelServices, texts: Sequence[str], asked: Question, topic: str | None = None) -> Floats:
    """Asks the model about texts, and gives the probability [text, reader] of the first option."""
    answers = services.gateway.choose(choices(services.wording, texts, asked, readers(topic)), "reading messages")
    if np.isnan(answers).any():
        raise RunStopped(f"The model left {asked.wordings[0]!r} unanswered for a message. Use another model.")
    return services.wording.average(answers[:, 0].reshape(-1, asked.variants)).reshape(len(texts), -1)


def reception(services: ModelServices, texts: Sequence[str], topic: str) -> tuple[Floats, Floats, Floats]:
    """Each text's stance, an opponent's and a supporter's agreement, and their anger beyond a bland text's."""
    # The model leans towards "supports", so the middle is put halfway between the two sides' barest statements.
    leans = logit(read(services, [*texts, *readers(topic)], question("stance", topic))[:, 0].clip(FLOOR, 1 - FLOOR))
    stance = expit(leans[:-2] - leans[-2:].mean())
    anger = read(services, [*texts, PLACEBO], question("anger"), topic)
    beyond = ((anger[:-1] - anger[-1]) / (1 - anger[-1] + 1e-6)).clip(0)
    return stance, read(services, texts, question("agreement"), topic), beyond
