"""How far a feeling or a memory moves a decision: the model says which way, and a parameter bounds how far."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.errors import RunStopped
from manyfolk.minds.wording import Wording
from manyfolk.people.align import standard_codes
from manyfolk.people.population import Population
from manyfolk.people.vocabulary import LEVELS
from manyfolk.predictors.gateway import Gateway
from manyfolk.predictors.question import Question, Situation
from manyfolk.stats.logits import centred_logits

STAGES = pl.DataFrame(
    {
        "age_group": ["18-29", "18-29", "40-49", "40-49", "60-69", "70+"],
        "employment": ["Full-time", "Student", "Full-time", "Other", "Full-time", "Retired"],
    }
).with_columns(person=pl.int_range(pl.len()), weight=1.0)
"""Six typical profiles. Feelings change all day, so the model is asked about them for these and not for everyone."""
STAGE_POPULATION = Population(STAGES, ("age_group", "employment"), STAGES, "stages of life")


@dataclass(frozen=True)
class Decision:
    """A choice that people make in a world, with the kinds of cue that can influence it."""

    name: str
    text: str
    options: tuple[str, ...]
    states: tuple[str, ...] = ()
    """The needs and emotions that bear on the decision."""
    memories: tuple[str, ...] = ()
    """The remembered sentences that bear on the decision."""
    subjects: tuple[str, ...] = ()
    """The subjects that a text or a topic must have to bear on the decision."""
    intentions: tuple[str, ...] = ()
    """For each option, the verb for doing it, of which such a text may make people intend more or less, or ""."""
    exposure: tuple[float, ...] = ()
    """For each option, the multiple of a text's caution that it loses."""
    paraphrase: str = ""

    def question(self, preface: str = "", situation: Situation | None = None) -> Question:
        """The decision as a question for the model, with the preface before each of its wordings."""
        wordings = tuple(f"{preface} {text}".strip() for text in (self.text, self.paraphrase) if text)
        return Question(wordings, self.options, situation or Situation())


def bounded(shifts: Floats) -> Floats:
    """Changes in log odds [..., option], scaled so that no two options part by more than 1.

    A model is sure of far more than real people are, so only a shift's direction and its rough strength count.
    """
    spans = np.ptp(shifts, axis=-1, keepdims=True).clip(1e-9)
    return shifts * np.tanh(spans / 2) / spans


def stages_of(people: pl.DataFrame) -> Ints:
    """Each person's row of `STAGES`. An unknown age counts as middle age, and unknown employment as working."""
    age_group, employment = (
        np.array([*LEVELS[name], "unknown"])[standard_codes(people, name)] for name in ("age_group", "employment")
    )
    age = np.select([age_group == "18-29", np.isin(age_group, ["60-69", "70+"])], [0, 2], 1)
    idle = ~np.isin(employment, ["Full-time", "Part-time", "unknown"])
    return (2 * age + idle).astype(np.int8)


class Responses:
    """Asks the model how cues change people's decisions, and caches its answers for one set of profiles."""

    def __init__(self, gateway: Gateway, people: pl.DataFrame, wording: Wording) -> None:
        self._gateway, self._people, self._wording = gateway, people, wording
        self._by_stage = gateway.for_people(STAGE_POPULATION, seed=0, surrogate=None)
        self._stages = stages_of(people)
        self.of_stages = lru_cache(maxsize=None)(self._of_stages)
        self.of_people = lru_cache(maxsize=16)(self._of_people)

    def state_shift(self, decision: Decision, rows: Ints, state: str, otherwise: str) -> Floats:
        """[row, option]: the `bounded` change when the preface is `state` and not `otherwise`, by stage of life."""
        with_it, without = (self.of_stages(decision.question(preface), decision.name) for preface in (state, otherwise))
        return bounded(centred_logits(with_it) - centred_logits(without))[self._stages[rows]]

    def of_one(self, decision: Decision, prefaces: Mapping[int, str]) -> Floats:
        """[person, option]: the probabilities of a few people, each asked directly with a preface of their own."""
        questions = {row: decision.question(preface) for row, preface in prefaces.items()}
        choices = [
            choice
            for row, asked in questions.items()
            for choice in self._gateway.planner.choices(self._people[[row]], asked)[:2]
        ]
        answers = self._gateway.choose(choices, decision.name).reshape(len(prefaces), 2, -1).mean(axis=1)
        return _answered(answers, decision.text)

    def _of_stages(self, question: Question, label: str) -> Floats:
        chosen = self._by_stage.predict(STAGES, question, label)
        return _answered(self._wording.average(chosen.by_variant), question.wordings[0])

    def _of_people(self, question: Question, label: str) -> Floats:
        chosen = self._gateway.predict(self._people, question, label, alone=True)
        return _answered(self._wording.average(chosen.by_variant), question.wordings[0])


def _answered(probabilities: Floats, asked: str) -> Floats:
    """Returns the probabilities, or stops the run if any is missing, since people cannot skip a decision."""
    if np.isnan(probabilities).any():
        raise RunStopped(f"The model left {asked!r} unanswered for some people. Use another model.")
    return probabilities
