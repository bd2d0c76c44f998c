"""Asks the model what a text is about, how it feels and what it warns of, once for all of its readers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from manyfolk.core.arrays import Floats
from manyfolk.core.errors import RunStopped
from manyfolk.minds.caution import Threat, caution_curve
from manyfolk.minds.emotions import EMOTIONS
from manyfolk.minds.parameters import MindParameters
from manyfolk.minds.wording import Wording
from manyfolk.minds.words import WORDS
from manyfolk.predictors.backends.protocol import Choice
from manyfolk.predictors.gateway import TextGateway
from manyfolk.predictors.question import ORDERS, PLACEBO, Question, Situation, fill


def _question(asked: Mapping[str, Any], **values: str) -> Question:
    return Question((fill(asked["text"], values),), tuple(asked["options"]))


SUBJECTS: Sequence[str] = WORDS["subject"]["names"]
TRAVEL_COSTS: str = WORDS["subject"]["travel_costs"]
SUBJECT, FEELING = _question(WORDS["subject"]), _question(WORDS["feeling"])
THREAT = [_question(asked) for asked in WORDS["threat"].values()]
"""The question behind each field of a `Threat`, whose first option is the one meant."""


@dataclass(frozen=True)
class Appraisal:
    """The model's reading of one text. Each score runs from 0 to 1."""

    subjects: Mapping[str, float] = field(default_factory=dict)
    """How surely the text is about each subject."""
    emotions: Mapping[str, float] = field(default_factory=dict)
    """How strongly it stirs each emotion."""


def topic_question(topic: str) -> Question:
    return _question(WORDS["topic"]["about"], topic=topic)


def urging_question(action: str) -> Question:
    return Question((WORDS["urging"]["text"],), (action[0].upper() + action[1:], *WORDS["urging"]["others"]))


def prompts_about(text: str, questions: Sequence[Question]) -> list[Choice]:
    """The prompts that ask each question about a text, in each order of its options."""
    read = [Question(question.wordings, question.options, Situation((text,))) for question in questions]
    return [question.choice({}, WORDS["reader"], order) for question in read for order in range(ORDERS)]


class Appraiser:
    """Asks the model questions about a text, and turns its probabilities into scores."""

    def __init__(self, gateway: TextGateway, wording: Wording, parameters: MindParameters) -> None:
        self._gateway, self._wording, self._parameters = gateway, wording, parameters

    def appraise(self, text: str) -> Appraisal:
        (about,) = self.answers(text, [SUBJECT])
        sure = {name: self._confidence(chance, "subject") for name, chance in zip(SUBJECTS, about, strict=False)}
        if sure["money"]:
            # A text has one subject, and for the price of fuel or of a ticket the model names money.
            sure["transport"] = max(sure["transport"], sure["money"] * self.concerns(text, TRAVEL_COSTS))
        return Appraisal(sure, self.emotions(text))

    def emotions(self, text: str) -> dict[str, float]:
        """The emotions that a text stirs beyond those of a bland one."""
        found, bland = (self.answers(own, [FEELING])[0][: len(EMOTIONS)] for own in (text, PLACEBO))
        bland = np.maximum(bland, self._parameters.emotion_threshold)
        felt = self._parameters.emotion_from_texts * ((found - bland) / (1 - bland + 1e-6)).clip(0)
        return dict(zip(EMOTIONS, felt.clip(max=1).tolist(), strict=True))

    def caution(self, text: str) -> float:
        """What a text takes from the log odds of going out."""
        if not (sure := self.threatens(text)):
            return 0.0
        return self._parameters.caution_weight * sure * caution_curve()(self.threat(text))

    def threatens(self, text: str) -> float:
        """How surely a text is about the weather or an emergency, from 0 to 1."""
        about = dict(zip(SUBJECTS, self.answers(text, [SUBJECT])[0], strict=False))
        return self._confidence(max(about["weather"], about["danger"]), "subject")

    def threat(self, text: str) -> Threat:
        return Threat(*(float(own[0]) for own in self.answers(text, THREAT)))

    def urges(self, text: str, actions: Sequence[str]) -> list[float]:
        """How surely the text asks people to take each of the actions, from 0 to 1."""
        return [self._confidence(own[0], "urging") for own in self.answers(text, list(map(urging_question, actions)))]

    def concerns(self, text: str, topic: str) -> float:
        """How surely the text is about the topic, from 0 to 1."""
        return self._confidence(self.answers(text, [topic_question(topic)])[0][0], "topic")

    def answers(self, text: str, questions: Sequence[Question]) -> list[Floats]:
        """For each question, its options' probabilities."""
        answers = self._gateway.choose(prompts_about(self._wording.of(text), questions), "appraising")
        if np.isnan(answers[:, 0]).any():
            raise RunStopped(f"The model would not appraise {text!r}. Reword it, or use another model.")
        means = answers.reshape(len(questions), ORDERS, -1).mean(axis=1)
        return [own[: len(question.options)] for own, question in zip(means, questions, strict=True)]

    def _confidence(self, probability: float, reading: str) -> float:
        """Rescales a probability to 0-1 between two thresholds, since any text moves a model a little."""
        return float(np.interp(probability, self._parameters.ramp(reading), (0, 1)))
