"""Draws each person's answer from their probabilities, and records both."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags, Floats, Ints
from manyfolk.core.randomness import pick, uniform
from manyfolk.features.survey.choices import preference_rows
from manyfolk.features.survey.plan import SurveyPlan
from manyfolk.features.survey.script import DrawnAnswers, ScheduledQuestion
from manyfolk.features.survey.tables import ANSWERS, PROBABILITIES
from manyfolk.features.survey.traits import Traits
from manyfolk.predictors.calibrated.relatedness import Meaning
from manyfolk.predictors.methods import leading_method
from manyfolk.stats.copula import Copula, draws_from
from manyfolk.stats.items import Item
from manyfolk.stats.redraws import Redraws
from manyfolk.store.tables import Rows, TableWriter

ANSWER_TABLES = ("answers", "probabilities")
_FEWEST_TO_SPREAD = 30


def answer_draws(people: Ints, seed: int, measure: str, time: int, replicate: int) -> Floats:
    """The uniform draws that pick answers to an item with no traits. They are the same in every arm."""
    return uniform(people, seed, "answer", measure, time, replicate)


def _even_among(draws: Floats, asked: Flags) -> Floats:
    """Spreads the draws of those who are asked evenly again. The traits that led them to the question skew them."""
    if asked.sum() < _FEWEST_TO_SPREAD:
        return draws
    spread = draws.copy()
    spread[asked] = (draws[asked].argsort().argsort() + 0.5) / asked.sum()
    return spread


def answer_tables_in(sql: str) -> list[str]:
    """The names in `ANSWER_TABLES` that a query mentions."""
    words = re.findall(r"\w+", sql.casefold())
    return [table for table in ANSWER_TABLES if table in words]


@dataclass(frozen=True)
class Predicted:
    """Every method's answer probabilities for one item at one time."""

    scheduled: ScheduledQuestion
    item: Item
    probabilities: Mapping[str, Mapping[str, Floats]]
    """The probabilities [row, option], by method and arm."""
    redraws: Callable[[str, str], Redraws]
    """A function from a method and an arm to the redraws that express that estimate's uncertainty."""
    meaning: Meaning | None = None
    """What predicts the answers' correlation with those to other items, where no humans show it."""
    asked: Mapping[str, Flags] = field(default_factory=dict)
    """For a question with logic: the rows that are asked it, by arm."""

    @property
    def method(self) -> str:
        return leading_method(self.probabilities)


class SurveyAnswers:
    """Draws and records people's answers, and keeps those that they have given so far."""

    def __init__(self, plan: SurveyPlan, drawn_answers: DrawnAnswers, tables: TableWriter) -> None:
        self._plan, self.drawn_answers, self._tables = plan, drawn_answers, tables
        self._people = plan.people["person"].to_numpy()
        self.traits = Traits(plan)
        self._scores: dict[tuple[str, int], Floats | None] = {}
        self.methods: dict[tuple[str, int], str] = {}
        """For each measure and time, the method from which its answers were drawn."""
        self._queried = any(answer_tables_in(measure.sql or "") for measure in plan.study.measures.values())
        self._kept: list[Predicted] = []

    def record(self, predicted: Predicted) -> None:
        """Draws everyone's answer to an item, and writes its tables. If no method predicted it, nobody answers."""
        scheduled, item = predicted.scheduled, predicted.item
        if not predicted.probabilities:
            nobody = np.full((self._plan.study.replicates, len(self._people)), -1, np.int8)
            self.drawn_answers |= {(arm, item.measure, scheduled.time): nobody for arm in self._plan.study.arms}
            return
        leading = predicted.probabilities[predicted.method]
        first = leading[self._plan.study.arms[0]][: len(self._people)]
        self._scores[item.measure, scheduled.time] = self.traits.learn(scheduled, item, first, predicted.meaning)
        self.methods[item.measure, scheduled.time] = predicted.method
        for table, frame in self._answers(predicted, leading, self.drawn_answers):
            self._tables.add(table, frame)
        if scheduled.question.is_preference:
            for table, frame in preference_rows(self._plan, scheduled, item, leading, self.drawn_answers):
                self._tables.add(table, frame)
        for frame in self._probabilities(predicted, predicted.probabilities):
            self._tables.add("probabilities", frame)
        if self._queried:
            self._kept.append(predicted)

    def draws(
        self,
        scheduled: ScheduledQuestion,
        item: Item,
        probabilities: Floats,
        replicate: int,
        copula: Copula | None = None,
    ) -> Floats:
        """The uniform draws [person] that pick a recorded item's answers from its probabilities [person, option]."""
        if (scores := self._scores[item.measure, scheduled.time]) is None:
            return answer_draws(self._people, self._plan.study.seed, item.measure, scheduled.time, replicate)
        return draws_from(self.traits.latents(scheduled, item, replicate, copula), scores, probabilities)

    def redrawn(self, number: int, table: str, fresh_draws: bool) -> pl.DataFrame:
        """One of `ANSWER_TABLES`, with its probabilities drawn again from their uncertainty."""
        declared = ANSWERS if table == "answers" else PROBABILITIES
        arms = self._plan.study.arms
        frames = [declared.empty()]
        drawn_answers = DrawnAnswers()
        copula = self.traits.perturbed(number)
        replicate_offset = (number + 1) * self._plan.study.replicates if fresh_draws else 0
        for own in self._kept:
            methods = [own.method] if table == "answers" else own.probabilities
            found = {m: {arm: own.redraws(m, arm).probabilities(number) for arm in arms} for m in methods}
            if table == "answers":
                drawn = self._answers(own, found[own.method], drawn_answers, copula, replicate_offset)
                frames += [declared.conformed(frame) for name, frame in drawn if name == table]
            else:
                frames += [declared.conformed(frame) for frame in self._probabilities(own, found)]
        return pl.concat(frames)

    def _answers(
        self,
        predicted: Predicted,
        by_arm: Mapping[str, Floats],
        drawn_answers: DrawnAnswers,
        copula: Copula | None = None,
        replicate_offset: int = 0,
    ) -> Rows:
        """Yields the rows of `answers` and `draws`, and fills in `drawn_answers`.

        `replicate_offset` is added to each replicate's number, to get other random draws.
        """
        scheduled, item = predicted.scheduled, predicted.item
        options = pl.Series([*item.options, None], dtype=pl.String)
        copies = self._plan.copies(scheduled)
        for arm, probabilities in by_arm.items():
            drawn = np.empty((self._plan.study.replicates, len(self._people)), np.int8)
            drawn_answers[arm, item.measure, scheduled.time] = drawn
            for replicate, own in enumerate(drawn):
                chances = np.split(probabilities, copies)[replicate % copies]
                draws = self.draws(scheduled, item, chances, replicate + replicate_offset, copula)
                asked = np.split(predicted.asked[arm], copies)[replicate % copies] if predicted.asked else True
                if scheduled.logic.earlier and self._scores[item.measure, scheduled.time] is not None:
                    draws = _even_among(draws, np.asarray(asked))
                own[:] = np.where(asked, pick(chances, draws), -1)
                # If nobody could answer the question that it depends on, everyone answers this one.
                if scheduled.only_if and (scheduled.only_if, scheduled.time) in self.methods:
                    own[drawn_answers[arm, scheduled.only_if, scheduled.time][replicate] != 0] = -1
                rows = self._labelled(scheduled, item, arm).with_columns(replicate=replicate)
                yield "answers", rows.with_columns(answer=options.gather(own))
                if self._scores[item.measure, scheduled.time] is not None:
                    yield "draws", rows.with_columns(draw=draws)

    def _probabilities(
        self, predicted: Predicted, by_method: Mapping[str, Mapping[str, Floats]]
    ) -> Iterator[pl.DataFrame]:
        scheduled, item = predicted.scheduled, predicted.item
        copies = self._plan.copies(scheduled)
        for arm in self._plan.study.arms:
            for copy in range(copies):
                parts = {method: np.split(by_arm[arm], copies)[copy] for method, by_arm in by_method.items()}
                if predicted.asked:
                    asked = np.split(predicted.asked[arm], copies)[copy][:, None]
                    parts = {method: np.where(asked, part, np.nan) for method, part in parts.items()}
                rows = self._labelled(scheduled, item, arm).with_columns(replicate=copy if scheduled.varies else None)
                for place, option in enumerate(item.options):
                    shares = [pl.Series(method, part[:, place], nan_to_null=True) for method, part in parts.items()]
                    yield rows.with_columns(*shares, option=pl.lit(option))

    def _labelled(self, scheduled: ScheduledQuestion, item: Item, arm: str) -> pl.DataFrame:
        return self._plan.people.select("person", measure=pl.lit(item.measure), arm=pl.lit(arm), time=scheduled.time)
