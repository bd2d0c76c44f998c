"""Asks the model what a text is about and which emotions it stirs, once for all of its readers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from manyfolk.core.arrays import Floats
from manyfolk.core.errors import RunStopped
from manyfolk.minds.emotions import EMOTIONS
from manyfolk.minds.parameters import MindParameters
from manyfolk.minds.wording import Wording
from manyfolk.minds.words import WORDS
from manyfolk.predictors.backends.protocol import Choice
from manyfolk.predictors.gateway import TextGateway
from manyfolk.predictors.question import ORDERS, PLACEBO, Question, Situation, fill


@dataclass(frozen=True)
class Appraisal:
    """The model's reading of one text: its subjects and the emotions that it stirs."""

    subjects: Mapping[str, float]
    """For each subject, how surely the text is about it, from 0 to 1."""
    emotions: Mapping[str, float]
    """For each emotion, how strongly the text stirs it, from 0 to 1."""


def appraisal_questions() -> list[Question]:
    """The questions that appraise a text: one for each subject, and then one for each emotion."""
    felt = [_question(WORDS["feeling"], felt=WORDS["felt"][name]) for name in EMOTIONS]
    return [*map(_question, WORDS["subjects"].values()), *felt]


def roughness_question() -> Question:
    """The question that rates a day's weather as fine, bad or dangerous."""
    return _question(WORDS["roughness"])


def _question(asked: Mapping[str, Any], **values: str) -> Question:
    return Question((fill(asked["text"], values),), tuple(asked["options"]))


def urged_options(action: str) -> tuple[str, ...]:
    """The options of a question about an urged action: the action first, and then its alternatives."""
    return (action[0].upper() + action[1:], *WORDS["urging"]["others"])


def prompts_about(text: str, questions: Sequence[Question]) -> list[Choice]:
    """The prompts that ask each question about a text, in each order of its options."""
    read = [Question(question.wordings, question.options, Situation((text,))) for question in questions]
    return [question.choice({}, WORDS["reader"], order) for question in read for order in range(ORDERS)]


class Appraiser:
    """Asks the model questions about a text, and turns its probabilities into scores from 0 to 1."""

    def __init__(self, gateway: TextGateway, wording: Wording, parameters: MindParameters) -> None:
        self._gateway, self._wording, self._parameters = gateway, wording, parameters

    def appraise(self, text: str) -> Appraisal:
        """Scores a text's subjects, and the emotions that it stirs beyond those of a bland text."""
        questions = appraisal_questions()
        subjects = WORDS["subjects"]
        found = self._read(text, questions)
        bland = np.maximum(self._read(PLACEBO, questions[len(subjects) :]), self._parameters.emotion_threshold)
        felt = ((found[len(subjects) :] - bland) / (1 - bland + 1e-6)).clip(0)
        felt = (self._parameters.emotion_from_texts * felt).clip(max=1)
        sure = {name: self._confidence(chance, name) for name, chance in zip(subjects, found, strict=False)}
        return Appraisal(sure, dict(zip(EMOTIONS, felt.tolist(), strict=True)))

    def urges(self, text: str, actions: Sequence[str]) -> list[float]:
        """How surely the text asks people to take each of the actions, from 0 to 1."""
        questions = [Question((WORDS["urging"]["text"],), urged_options(action)) for action in actions]
        return [self._confidence(chance, "urging") for chance in self._read(text, questions)]

    def roughness(self, weather: str) -> float:
        """How rough the described weather is, from 0 for a fine day to 1 for a dangerous one."""
        return float(self._answers(weather, [roughness_question()])[0] @ [0, self._parameters.bad_weather, 1])

    def concerns(self, text: str, topic: str) -> float:
        """How surely the text is about the topic, from 0 to 1."""
        asked = WORDS["topic"]["about"]
        return self._confidence(self._read(text, [_question(asked, topic=topic)])[0], "topic")

    def _read(self, text: str, questions: Sequence[Question]) -> Floats:
        """The probability of each question's first option."""
        return self._answers(text, questions)[:, 0]

    def _answers(self, text: str, questions: Sequence[Question]) -> Floats:
        answers = self._gateway.choose(prompts_about(self._wording.of(text), questions), "appraising")
        if np.isnan(answers[:, 0]).any():
            raise RunStopped(f"The model would not appraise {text!r}. Reword it, or use another model.")
        return answers.reshape(len(questions), ORDERS, -1).mean(axis=1)

    def _confidence(self, probability: float, reading: str) -> float:
        """Rescales a probability to 0-1 between two thresholds, since any text moves a model a little."""
        return float(np.interp(probability, self._parameters.ramp(reading), (0, 1)))
