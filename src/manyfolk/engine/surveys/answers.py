"""Draws each person's answer from their probabilities, and records both."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.randomness import pick, uniform
from manyfolk.engine.plan import Plan
from manyfolk.engine.surveys.traits import Traits
from manyfolk.methods.election.settings import TURNOUT, VOTE
from manyfolk.methods.questions import Item
from manyfolk.methods.script import Asking, History
from manyfolk.store.tables import SCHEMAS, TableWriter, conformed
from manyfolk.validity.copula import Copula, draws_from
from manyfolk.validity.methods import leading_method
from manyfolk.validity.redraws import Redraws

ANSWER_TABLES = ("answers", "probabilities")
Frames = Iterator[tuple[str, pl.DataFrame]]


def answer_draws(people: Ints, seed: int, measure: str, time: int, replicate: int) -> Floats:
    """For an item with no traits. The arm is no part of the key, so arms share their luck."""
    return uniform(people, seed, "answer", measure, time, replicate)


def answer_tables_in(sql: str) -> list[str]:
    words = re.findall(r"\w+", sql.casefold())
    return [table for table in ANSWER_TABLES if table in words]


@dataclass(frozen=True)
class Predicted:
    """One item at one time."""

    asking: Asking
    item: Item
    probabilities: Mapping[str, Mapping[str, Floats]]
    """By method and arm: [row, option]."""
    redraws: Callable[[str, str], Redraws]
    """Takes a method and an arm."""

    @property
    def method(self) -> str:
        return leading_method(self.probabilities)


class Answers:
    """Everything that a study's people have answered so far."""

    def __init__(self, plan: Plan, history: History, tables: TableWriter) -> None:
        self._plan, self.history, self._tables = plan, history, tables
        self._people = plan.people["person"].to_numpy()
        self.traits = Traits(plan)
        self._scores: dict[tuple[str, int], Floats | None] = {}
        self.methods: dict[tuple[str, int], str] = {}
        """For each measure and time, the method from which its answers were drawn."""
        self._queried = any(answer_tables_in(measure.sql or "") for measure in plan.study.measures.values())
        self._kept: list[Predicted] = []

    def record(self, predicted: Predicted) -> None:
        """With no method, nobody answers."""
        asking, item = predicted.asking, predicted.item
        if not predicted.probabilities:
            nobody = np.full((self._plan.study.replicates, len(self._people)), -1, np.int8)
            self.history |= {(arm, item.measure, asking.time): nobody for arm in self._plan.study.arms}
            return
        leading = predicted.probabilities[predicted.method]
        first = leading[self._plan.study.arms[0]][: len(self._people)]
        self._scores[item.measure, asking.time] = self.traits.learn(asking, item, first)
        self.methods[item.measure, asking.time] = predicted.method
        for table, frame in self._answers(asking, item, leading, self.history):
            self._tables.add(table, frame)
        for frame in self._probabilities(asking, item, predicted.probabilities):
            self._tables.add("probabilities", frame)
        if self._queried:
            self._kept.append(predicted)

    def draws(
        self, asking: Asking, item: Item, probabilities: Floats, replicate: int, copula: Copula | None = None
    ) -> Floats:
        """[person]: the uniform numbers that pick a recorded item's answers from [person, option]."""
        if (scores := self._scores[item.measure, asking.time]) is None:
            return answer_draws(self._people, self._plan.study.seed, item.measure, asking.time, replicate)
        return draws_from(self.traits.latents(asking, item, replicate, copula), scores, probabilities)

    def redrawn(self, number: int, table: str, fresh_luck: bool) -> pl.DataFrame:
        """One of `ANSWER_TABLES`, as it might equally have come out."""
        arms, frames, history = self._plan.study.arms, [pl.DataFrame(schema=SCHEMAS[table])], History()
        copula, luck = self.traits.perturbed(number), (number + 1) * self._plan.study.replicates * fresh_luck
        for own in self._kept:
            methods = [own.method] if table == "answers" else own.probabilities
            found = {m: {arm: own.redraws(m, arm).probabilities(number) for arm in arms} for m in methods}
            if table == "answers":
                drawn = self._answers(own.asking, own.item, found[own.method], history, copula, luck)
                frames += [conformed(table, frame) for name, frame in drawn if name == table]
            else:
                frames += [conformed(table, frame) for frame in self._probabilities(own.asking, own.item, found)]
        return pl.concat(frames)

    def _answers(
        self,
        asking: Asking,
        item: Item,
        by_arm: Mapping[str, Floats],
        history: History,
        copula: Copula | None = None,
        luck: int = 0,
    ) -> Frames:
        """Fills in `history` too. `luck` is added to the replicates' numbers."""
        options, copies = pl.Series([*item.options, None], dtype=pl.String), self._plan.copies(asking)
        for arm, probabilities in by_arm.items():
            drawn = history[arm, item.measure, asking.time] = np.empty(
                (self._plan.study.replicates, len(self._people)), np.int8
            )
            for replicate, own in enumerate(drawn):
                chances = np.split(probabilities, copies)[replicate % copies]
                draws = self.draws(asking, item, chances, replicate + luck, copula)
                own[:] = pick(chances, draws)
                # Where turnout is unknown, everyone says whom they would vote for.
                if asking.on_ballot and item.measure == VOTE and (TURNOUT, asking.time) in self.methods:
                    own[history[arm, TURNOUT, asking.time][replicate] != 0] = -1
                rows = self._labelled(asking, item, arm).with_columns(replicate=replicate)
                yield "answers", rows.with_columns(answer=options.gather(own))
                if self._scores[item.measure, asking.time] is not None:
                    yield "draws", rows.with_columns(draw=draws)

    def _probabilities(
        self, asking: Asking, item: Item, by_method: Mapping[str, Mapping[str, Floats]]
    ) -> Iterator[pl.DataFrame]:
        copies = self._plan.copies(asking)
        for arm in self._plan.study.arms:
            for copy in range(copies):
                parts = {method: np.split(by_arm[arm], copies)[copy] for method, by_arm in by_method.items()}
                rows = self._labelled(asking, item, arm).with_columns(replicate=copy if asking.columns else None)
                for place, option in enumerate(item.options):
                    shares = [pl.Series(method, part[:, place], nan_to_null=True) for method, part in parts.items()]
                    yield rows.with_columns(*shares, option=pl.lit(option))

    def _labelled(self, asking: Asking, item: Item, arm: str) -> pl.DataFrame:
        return self._plan.people.select("person", measure=pl.lit(item.measure), arm=pl.lit(arm), time=asking.time)
