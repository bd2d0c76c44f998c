"""What the model makes of a text. It is asked once, and not for each reader."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from manyfolk.core.arrays import Floats
from manyfolk.core.errors import RunStopped
from manyfolk.gateway.asker import Asker
from manyfolk.gateway.question import ORDERS, PLACEBO, Question, Situation, fill
from manyfolk.minds.emotions import EMOTIONS
from manyfolk.minds.wording import Wording
from manyfolk.minds.words import WORDS
from manyfolk.models.protocol import Choice

_UNMOVED = 0.45
"""An emotion is how far the probability of feeling it passes this, or passes that for a bland text."""
_LEAST_IMPORTANCE = 0.2


@dataclass(frozen=True)
class Appraisal:
    subjects: Mapping[str, float]
    """How surely the text is about each, from 0 to 1."""
    emotions: Mapping[str, float]

    @property
    def importance(self) -> float:
        return max([_LEAST_IMPORTANCE, *self.subjects.values(), *self.emotions.values()])


def appraisal_questions() -> list[Question]:
    """For each subject, and then for each emotion."""
    felt = [_question(WORDS["feeling"], felt=WORDS["felt"][name]) for name in EMOTIONS]
    return [*map(_question, WORDS["subjects"].values()), *felt]


def roughness_question() -> Question:
    return _question(WORDS["roughness"])


def _question(asked: Mapping[str, Any], **values: str) -> Question:
    return Question((fill(asked["text"], values),), tuple(asked["options"]))


def urged_options(action: str) -> tuple[str, ...]:
    return (action[0].upper() + action[1:], *WORDS["urging"]["others"])


def prompts_about(text: str, questions: Sequence[Question]) -> list[Choice]:
    read = [Question(question.wordings, question.options, Situation((text,))) for question in questions]
    return [question.choice({}, WORDS["reader"], order) for question in read for order in range(ORDERS)]


class Appraiser:
    def __init__(self, asker: Asker, wording: Wording) -> None:
        self._asker, self._wording = asker, wording

    def appraise(self, text: str) -> Appraisal:
        questions, subjects = appraisal_questions(), WORDS["subjects"]
        found = self._read(text, questions)
        bland = np.maximum(self._read(PLACEBO, questions[len(subjects) :]), _UNMOVED)
        felt = ((found[len(subjects) :] - bland) / (1 - bland + 1e-6)).clip(0)
        sure = {name: _sureness(chance, asked) for (name, asked), chance in zip(subjects.items(), found, strict=False)}
        return Appraisal(sure, dict(zip(EMOTIONS, felt.tolist(), strict=True)))

    def urges(self, text: str, actions: Sequence[str]) -> list[float]:
        """How surely the text asks people to do each."""
        questions = [Question((WORDS["urging"]["text"],), urged_options(action)) for action in actions]
        return [_sureness(chance, WORDS["urging"]) for chance in self._read(text, questions)]

    def roughness(self, weather: str) -> float:
        """From 0 for a fine day to 1 for a dangerous one."""
        return float(self._answers(weather, [roughness_question()])[0] @ WORDS["roughness"]["weights"])

    def concerns(self, text: str, topic: str) -> float:
        asked = WORDS["topic"]["about"]
        return _sureness(self._read(text, [_question(asked, topic=topic)])[0], asked)

    def _read(self, text: str, questions: Sequence[Question]) -> Floats:
        """The probability of each question's first option."""
        return self._answers(text, questions)[:, 0]

    def _answers(self, text: str, questions: Sequence[Question]) -> Floats:
        answers = self._asker.choose(prompts_about(self._wording.of(text), questions), "appraising")
        if np.isnan(answers[:, 0]).any():
            raise RunStopped(f"The model would not appraise {text!r}. Reword it, or use another model.")
        return answers.reshape(len(questions), ORDERS, -1).mean(axis=1)


def _sureness(probability: float, asked: Mapping[str, Any]) -> float:
    return float(np.interp(probability, asked["sure"], (0, 1)))
