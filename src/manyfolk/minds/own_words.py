"""Describes a spotlight person's state of mind for their prompts, and has the model write their daily thought."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from manyfolk.core.arrays import Ints
from manyfolk.minds import emotions, needs
from manyfolk.minds.memory import NOTHING, retrieval_score
from manyfolk.minds.minds import Minds, as_memory
from manyfolk.minds.words import WORDS
from manyfolk.predictors.backends.protocol import Message, Missing, Prompt
from manyfolk.predictors.gateway import Gateway
from manyfolk.predictors.question import fill
from manyfolk.predictors.replies import tidy_reply

RECALLED = 3
"""The most memories that one prompt mentions."""
THOUGHT_TOKENS = 45


class OwnWords:
    """Builds the personal parts of spotlight people's prompts, and writes their daily thoughts."""

    def __init__(self, minds: Minds, gateway: Gateway) -> None:
        self._minds, self._gateway = minds, gateway

    def persona(self, people: pl.DataFrame, row: int) -> str:
        """The description of one person that the model reads."""
        return self._gateway.planner.persona.text(people.row(int(row), named=True))

    def in_mind(self, row: int, question: str, now: int) -> str:
        """Sentences on the weather, a person's strong needs and emotions, and their memories nearest the question."""
        columns, shared, parameters = self._minds.columns, self._minds.shared, self._minds.parameters
        felt = [name for name in needs.NEEDS if columns[name][row] > parameters.need_felt]
        felt += [name for name in emotions.EMOTIONS if columns[name][row] >= 2 * parameters.emotion_noticed]
        held = columns["remembered"][row] != NOTHING
        sentences = shared["sentences"][columns["remembered"][row, held]].tolist()
        if len(sentences) > RECALLED and self._minds.services:
            age, importance = now - columns["remembered_at"][row, held], columns["importance"][row, held]
            scores = retrieval_score(age, importance, self._minds.services.similarity(question, sentences))
            sentences = [sentences[place] for place in scores.argsort()[-RECALLED:]]
        return " ".join([*shared["weather"], *(WORDS["states"][name] for name in felt), *map(as_memory, sentences)])

    def reflect(self, people: pl.DataFrame, rows: Ints, days: Sequence[str], seeds: Ints, now: int) -> None:
        """Has the model write each person's thought about their day, as `days` describes it, and remembers it."""
        words = WORDS["reflection"]
        prompts = []
        for row, day, seed in zip(rows, days, seeds.tolist(), strict=True):
            told = {"persona": self.persona(people, row), "day": day, "mind": self.in_mind(row, words["cue"], now)}
            messages = Message("system", words["system"]), Message("user", fill(words["request"], told))
            prompts.append(Prompt(messages, words["lead"], THOUGHT_TOKENS, seed=seed))
        for row, prompt, reply in zip(rows, prompts, self._gateway.write(prompts, "reflecting"), strict=True):
            if not isinstance(reply, Missing):
                self._minds.think(
                    np.array([row]), tidy_reply(prompt, reply), self._minds.parameters.thought_importance, now
                )
