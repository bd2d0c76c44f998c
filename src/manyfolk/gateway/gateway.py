"""Every decision is a question to this gateway; nothing else talks to a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.gateway.asker import Asker
from manyfolk.gateway.design import VARIANT, Design
from manyfolk.gateway.question import Question
from manyfolk.gateway.surrogate import Audit, Surrogate, SurrogateSettings, rounds
from manyfolk.gateway.unlearnable import unlearnable_columns
from manyfolk.models.protocol import Choice, Missing, Prompt
from manyfolk.people.attributes import Attribute
from manyfolk.people.persona import Persona
from manyfolk.people.population import Population


@dataclass(frozen=True)
class Chosen:
    by_variant: Floats
    """[person, variant, option]. A person is NaN throughout if any of their prompts went unanswered."""
    audit: Audit | None
    """None when everyone was asked in full."""


class Planner:
    """Decides which prompts a question needs. It never looks at the cache, so neither do a run's prompts."""

    def __init__(self, population: Population, seed: int, surrogate: SurrogateSettings | None) -> None:
        self.persona = Persona.of(population.reference, population.describe)
        self.design = Design(population.reference, self.persona, seed)
        self.surrogate = None if unlearnable_columns(population) else surrogate
        """None if everyone is asked in full."""

    def merge(self, people: pl.DataFrame, question: Question) -> tuple[pl.DataFrame, Ints]:
        """The people who differ in something that the prompt says, and each person's row among them."""
        said = people.select(*self.persona.describe, *(name for name, _ in question.situation.columns))
        firsts = said.with_row_index("(row)").select(pl.first("(row)").over(said.columns)).to_series().to_numpy()
        is_first = firsts == np.arange(len(firsts), dtype=firsts.dtype)
        return said.filter(is_first), (np.cumsum(is_first, dtype=np.int32) - 1)[firsts]

    def needs_surrogate(self, kinds: pl.DataFrame, question: Question) -> bool:
        return self.surrogate is not None and kinds.height * question.variants > self.surrogate.prompts

    def choices(self, people: pl.DataFrame, question: Question) -> list[Choice]:
        """Each person's prompt for their own variant, or for every variant if they have none."""
        return [
            question.choice(person, self.persona.text(person), variant)
            for person in people.iter_rows(named=True)
            for variant in ([person[VARIANT]] if VARIANT in person else range(question.variants))
        ]

    def foresee(self, people: pl.DataFrame, question: Question) -> list[list[Choice]]:
        """The prompts of each round that might be needed. The first round always is."""
        kinds, _ = self.merge(people, question)
        if self.surrogate is None or not self.needs_surrogate(kinds, question):
            return [self.choices(kinds, question)]
        return [
            self.choices(pl.concat(both), question) for both in rounds(self.design, question, self.surrogate.prompts)
        ]


class Gateway:
    def __init__(self, asker: Asker, population: Population, seed: int, surrogate: SurrogateSettings | None) -> None:
        self.asker = asker
        self.planner = Planner(population, seed, surrogate)
        self._attributes = [Attribute.of(population.reference[name]) for name in population.describe]
        self._surrogates: dict[Question, Surrogate] = {}
        self.audits: list[tuple[str, Audit]] = []
        """Of each surrogate in turn, with its label."""

    def choose(self, people: pl.DataFrame, question: Question, label: str, alone: bool = False) -> Chosen:
        """`people` has the described attributes and the situation's columns.

        A few people are served by any surrogate that others needed, unless the answer must stand `alone`: histories
        are lived in any order.
        """
        kinds, rows = self.planner.merge(people, question)
        if self.planner.needs_surrogate(kinds, question) or (question in self._surrogates and not alone):
            surrogate = self.surrogate(question, label)
            return Chosen(surrogate.predict(kinds)[rows], surrogate.audit)
        answers = self._ask(question, label, kinds).reshape(kinds.height, question.variants, -1).astype(np.float32)
        # Keeping only one order of a person's answers would leave the order's pull in them.
        answers[np.isnan(answers).any(axis=(1, 2))] = np.nan
        return Chosen(answers[rows], None)

    def write(self, prompts: Sequence[Prompt], label: str) -> list[str | Missing]:
        return self.asker.write(prompts, label)

    def surrogate(self, question: Question, label: str) -> Surrogate:
        if question not in self._surrogates:
            assert self.planner.surrogate
            ask, design = partial(self._ask, question, label), self.planner.design
            self._surrogates[question] = Surrogate(question, self._attributes, design, ask, self.planner.surrogate)
            self.audits.append((label, self._surrogates[question].audit))
        return self._surrogates[question]

    def _ask(self, question: Question, label: str, people: pl.DataFrame) -> Floats:
        return self.asker.choose(self.planner.choices(people, question), label)
