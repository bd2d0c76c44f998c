"""One person of a finished run: what they heard, were asked and answered."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, cast

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags
from manyfolk.core.clock import moment
from manyfolk.core.errors import InputError
from manyfolk.engine.feature import features_of
from manyfolk.engine.results.run import FinishedRun
from manyfolk.features.survey.answers import answer_draws
from manyfolk.features.survey.interview import Interviewee
from manyfolk.features.survey.recollection import Recollection
from manyfolk.features.survey.script import DrawnAnswers, ScheduledQuestion
from manyfolk.features.survey.snapshots import state_codes
from manyfolk.features.survey.study import SurveyStudy
from manyfolk.predictors.methods import METHODS, RAW, leading_method
from manyfolk.predictors.similarity import Similarity
from manyfolk.stats.items import Item


@dataclass(frozen=True)
class Traced:
    """The trace of one person's answer to a closed item, from the prompts to the random draw."""

    item: Item
    time: int
    prompts: list[tuple[str, list[float] | None]]
    """The prompt for each wording and order, with the model's probabilities if it was asked that very prompt."""
    probabilities: dict[str, list[float]]
    """The probability of each option, by method."""
    by_surrogate: bool
    method: str
    """The leading method, whose probabilities the answer was drawn from."""
    draw: float
    answer: str | None


class Person:
    """One person in one replicate of a finished run."""

    def __init__(self, run: FinishedRun, number: int, arm: str | None = None, replicate: int = 0) -> None:
        folder = run.folder
        study = cast(SurveyStudy, run.study)
        self.study = study
        self.arm = run.checked_arm(arm, replicate)
        size = folder.about["population"]["size"]
        if not 0 <= number < size:
            raise InputError(f"This run's people are numbered from 0 to {size - 1}.")
        self.number = int(number)
        self._run = run
        self._folder = folder
        self._replicate = replicate
        self._script = study.script()
        people = folder.table("people")
        self._row = people[[number]]
        self._audience = self._script.audiences(people)[number]
        self.profile: dict[str, Any] = self._row.row(0, named=True)
        self._persona = run.persona
        self._states = self._own("states", pl.col("replicate") == replicate)
        self.persona = self._persona.text(self.profile)
        answers = self._own("answers", pl.col("replicate") == replicate).select("measure", "time", "answer")
        self._answers: dict[tuple[str, int], str | None]
        self._answers = {(item.measure, own.time): None for own in self._script.schedule for item in own.items}
        self._answers |= {(measure, time): answer for measure, time, answer in answers.iter_rows()}

    @property
    def texts(self) -> list[tuple[str, str]]:
        """The person's free-text answers, each with its measure. Only the first replicate has any."""
        written = self._own("texts", pl.col("text").is_not_null(), pl.lit(self._replicate == 0))
        return written.select("measure", "text").rows()

    @property
    def events(self) -> list[tuple[datetime, str]]:
        """The times and texts of what the person did, sent, paid and came to remember, in order."""
        own = (pl.col("arm") == self.arm) & (pl.col("replicate") == self._replicate)
        did = [rows for feature in features_of(self.study) for rows in feature.trace(self._run, self.number, own)]
        kept = self._own("memories", own).select("time", text="  " + pl.col("kind") + ": " + pl.col("text"))
        return pl.concat([*did, kept]).sort("time", maintain_order=True).rows()

    def interviewee(self, similarity: Similarity | None = None, at: datetime | None = None) -> Interviewee:
        """The person as they were at a moment, by default the end. With `similarity`, they can recall memories."""
        answers: dict[str, tuple[str, str]] = {}
        times = [moment(self.study.start, second) for second in self.study.times]
        now = min(at or times[-1], times[-1])
        told = [step.happens_in(self.arm) and times[number] <= now for number, step in self._script.tells.items()]
        asks = sum(bool(step.ask) and time <= now for step, time in zip(self.study.survey_steps, times, strict=False))
        for scheduled, person, heard in self._schedule():
            if scheduled.time >= asks:
                continue
            fill = self._script.situation(scheduled, heard).fill
            for item in scheduled.items:
                given = self._answers[item.measure, scheduled.time]
                code = item.options.index(given) if given else -1
                if answer := self._script.spoken(item, self.arm)[code]:
                    answers[item.measure] = (fill(self._script.remembered_as(scheduled, item, heard), person), answer)
                    # The answer to a filtered question already says how its filter was answered.
                    answers.pop(scheduled.only_if or "", None)
        memories = self._own("memories", pl.col("replicate") == self._replicate)
        recall = Recollection(memories, now, similarity, self.study.all_worlds) if similarity else None
        messages = self._script.texts(self._audience & np.array(told, bool))
        return Interviewee(self.persona, messages, list(answers.values()), recall)

    def trace(self) -> Iterator[Traced]:
        """Yields the trace of each closed item that the person was asked."""
        audits = self._folder.table("audits", pl.col("arm").fill_null(self.arm) == self.arm)
        own = self._own("probabilities", pl.col("replicate").fill_null(self._replicate) == self._replicate)
        by_traits = self._own("draws", pl.col("replicate") == self._replicate)
        for scheduled, person, heard in self._schedule():
            persona = self._persona.text(person)
            asked = self._folder.table("prompts", pl.col("persona") == persona).iter_rows(named=True)
            recorded = {row["question"]: (row["prompt"], row["probabilities"]) for row in asked}
            for item in scheduled.items:
                rows = own.filter(measure=item.measure, time=scheduled.time)
                found = {method: rows[method].to_list() for method in METHODS if rows[method].count()}
                if not found:
                    continue
                question = self._script.question(scheduled, item, heard)
                variants = question.variants if RAW in found else 0
                choices = [question.choice(person, persona, variant) for variant in range(variants)]
                prompts = [recorded.get(c.question, (f"{c.question}\n{c.persona}", None)) for c in choices]
                draw = by_traits.filter(measure=item.measure, time=scheduled.time)["draw"].to_numpy()
                if not len(draw):
                    draw = answer_draws(
                        np.array([self.number]), self.study.seed, item.measure, scheduled.time, self._replicate
                    )
                by_surrogate = not audits.filter(measure=item.measure, time=scheduled.time).is_empty()
                yield Traced(
                    item,
                    scheduled.time,
                    prompts,
                    found,
                    by_surrogate,
                    leading_method(found),
                    float(draw[0]),
                    self._answers[item.measure, scheduled.time],
                )

    def _own(self, table: str, *conditions: pl.Expr) -> pl.DataFrame:
        """The person's rows of a table, in this arm."""
        return self._folder.table(table, pl.col("person") == self.number, pl.col("arm") == self.arm, *conditions)

    def _schedule(self) -> Iterator[tuple[ScheduledQuestion, dict[str, Any], Flags]]:
        """Yields each scheduled question, the person's row at that time, and which messages they had heard."""
        drawn_answers: DrawnAnswers = {}
        for (measure, time), answer in self._answers.items():
            code = -1 if answer is None else self.study.items[measure].options.index(answer)
            drawn_answers[self.arm, measure, time] = np.full((self.study.replicates, 1), code)
        for name, time, codes in state_codes(self._states, self._script.schedule, 1):
            drawn_answers[self.arm, name, time] = np.tile(codes, (self.study.replicates, 1))
        for scheduled in self._script.schedule:
            rows = self._script.rows(self._row, scheduled, self.arm, self._replicate, drawn_answers)
            person = rows.row(0, named=True)
            yield scheduled, person, self._audience & self._script.told_in(self.arm, scheduled)
