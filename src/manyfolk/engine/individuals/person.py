"""One person of a finished run: what they heard, were asked and answered."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags
from manyfolk.core.clock import moment
from manyfolk.core.errors import InputError
from manyfolk.engine.living.snapshots import state_codes
from manyfolk.engine.plan import script_of
from manyfolk.engine.surveys.answers import answer_draws
from manyfolk.gateway.similarity import Similarity
from manyfolk.methods.election.settings import TURNOUT, VOTE
from manyfolk.methods.interview import Interviewee
from manyfolk.methods.questions import Item
from manyfolk.methods.recollection import Recollection
from manyfolk.methods.script import Asking, History
from manyfolk.store.run_folder import RunFolder
from manyfolk.study.recorded import checked_arm, recorded_persona, recorded_study
from manyfolk.validity.methods import leading_method


@dataclass(frozen=True)
class Traced:
    """One closed item, from prompt to answer."""

    item: Item
    time: int
    prompts: list[tuple[str, list[float] | None]]
    """Each wording and order, with the model's own probabilities if it was asked this very prompt."""
    probabilities: dict[str, list[float]]
    by_surrogate: bool
    lived: str
    draw: float
    answer: str | None


class Person:
    def __init__(self, folder: RunFolder, number: int, arm: str | None = None, replicate: int = 0) -> None:
        self.study = study = recorded_study(folder)
        self.arm = checked_arm(study, arm, replicate)
        if not 0 <= number < (size := folder.about["population"]["size"]):
            raise InputError(f"This run's people are numbered from 0 to {size - 1}.")
        self.number, self._folder, self._replicate = int(number), folder, replicate
        self._script = script_of(study)
        people = folder.table("people")
        self._row, self._audience = people[[number]], self._script.audiences(people)[number]
        self.profile: dict[str, Any] = self._row.row(0, named=True)
        self._persona = recorded_persona(folder)
        self._states = self._own("states", pl.col("replicate") == replicate)
        self.persona = self._persona.text(self.profile)
        answers = self._own("answers", pl.col("replicate") == replicate).select("measure", "time", "answer")
        self._answers: dict[tuple[str, int], str | None]
        self._answers = {(item.measure, own.time): None for own in self._script.askings for item in own.items}
        self._answers |= {(measure, time): answer for measure, time, answer in answers.iter_rows()}

    @property
    def texts(self) -> list[tuple[str, str]]:
        """Their free-text answers, which only the first replicate has."""
        written = self._own("texts", pl.col("text").is_not_null(), pl.lit(self._replicate == 0))
        return written.select("measure", "text").rows()

    @property
    def life(self) -> list[tuple[datetime, str]]:
        """What they did, sent, paid and came to remember, in order."""
        own = pl.col("replicate") == self._replicate
        where = (" at place " + pl.col("place").cast(pl.String)).fill_null("")
        did = self._own("episodes", own).select(time="start", text=pl.col("activity") + where)
        kept = self._own("memories", own).select("time", text="  " + pl.col("kind") + ": " + pl.col("text"))
        return pl.concat([did, kept, *self._dealings()]).sort("time", maintain_order=True).rows()

    def interviewee(self, similarity: Similarity | None = None, at: datetime | None = None) -> Interviewee:
        """As they were at a moment, by default the end. With `similarity`, they can recall their life."""
        answers, times = {}, [moment(self.study.start, second) for second in self.study.times]
        now = min(at or times[-1], times[-1])
        told = [step.happens_in(self.arm) and times[number] <= now for number, step in self._script.tells.items()]
        asks = sum(bool(step.ask) and time <= now for step, time in zip(self.study.steps, times, strict=False))
        for asking, person, heard in (found for found in self._askings() if found[0].time < asks):
            fill = self._script.situation(asking, heard).fill
            for item in asking.items:
                given = self._answers[item.measure, asking.time]
                if answer := self._script.spoken(item, self.arm)[item.options.index(given) if given else -1]:
                    wordings = (
                        self._script.question(asking, item, heard).wordings if item.measure == VOTE else item.wordings
                    )
                    answers[item.measure] = (fill(wordings[0], person), answer)
        if self.study.election and VOTE in answers:
            answers.pop(TURNOUT, None)  # The vote already says whether they turned out.
        memories = self._own("memories", pl.col("replicate") == self._replicate)
        recall = Recollection(memories, now, similarity, self.study.worlds) if similarity else None
        messages = self._script.texts(self._audience & np.array(told, bool))
        return Interviewee(self.persona, messages, list(answers.values()), recall)

    def trace(self) -> Iterator[Traced]:
        audits = self._folder.table("audits", pl.col("arm").fill_null(self.arm) == self.arm)
        own = self._own("probabilities", pl.col("replicate").fill_null(self._replicate) == self._replicate)
        by_traits = self._own("draws", pl.col("replicate") == self._replicate)
        for asking, person, heard in self._askings():
            persona = self._persona.text(person)
            asked = self._folder.table("prompts", pl.col("persona") == persona).iter_rows(named=True)
            recorded = {row["question"]: (row["prompt"], row["probabilities"]) for row in asked}
            for item in asking.items:
                rows = own.filter(measure=item.measure, time=asking.time)
                methods = ("raw", "corrected", "anchored", "baseline")
                found = {method: rows[method].to_list() for method in methods if rows[method].count()}
                if not found:
                    continue
                question = self._script.question(asking, item, heard)
                choices = [
                    question.choice(person, persona, v)
                    for v in range(question.variants if self._folder.about["model"] else 0)
                ]
                prompts = [recorded.get(c.question, (f"{c.question}\n{c.persona}", None)) for c in choices]
                draw = by_traits.filter(measure=item.measure, time=asking.time)["draw"].to_numpy()
                if not len(draw):
                    draw = answer_draws(
                        np.array([self.number]), self.study.seed, item.measure, asking.time, self._replicate
                    )
                by_surrogate = not audits.filter(measure=item.measure, time=asking.time).is_empty()
                lived = leading_method(found)
                yield Traced(
                    item,
                    asking.time,
                    prompts,
                    found,
                    by_surrogate,
                    lived,
                    float(draw[0]),
                    self._answers[item.measure, asking.time],
                )

    def _dealings(self) -> Iterator[pl.DataFrame]:
        """What they sent, and what they paid or were paid."""
        lived, account = (pl.col("arm") == self.arm) & (pl.col("replicate") == self._replicate), f"person {self.number}"
        sent = self._folder.table("messages", lived, pl.col("sender") == self.number, pl.col("kind") != "read")
        to = (" to person " + pl.col("recipient").cast(pl.String)).fill_null("")
        sent = sent.join(self._folder.table("words", lived), "words", maintain_order="left")
        yield sent.select("time", text=pl.format("  {}{}: {}", "kind", to, "text"))
        paid = self._folder.table("ledger", lived, (pl.col("payer") == account) | (pl.col("payee") == account))
        cents = pl.when(pl.col("payer") == account).then(-pl.col("cents")).otherwise("cents")
        yield paid.select("time", text=pl.format("  {}: {} cents", "kind", cents))

    def _own(self, table: str, *conditions: pl.Expr) -> pl.DataFrame:
        return self._folder.table(table, pl.col("person") == self.number, pl.col("arm") == self.arm, *conditions)

    def _askings(self) -> Iterator[tuple[Asking, dict[str, Any], Flags]]:
        history: History = {}
        for (measure, time), answer in self._answers.items():
            code = -1 if answer is None else self.study.items[measure].options.index(answer)
            history[self.arm, measure, time] = np.full((self.study.replicates, 1), code)
        for name, time, codes in state_codes(self._states, self._script.askings, 1):
            history[self.arm, name, time] = np.tile(codes, (self.study.replicates, 1))
        for asking in self._script.askings:
            person = self._script.rows(self._row, asking, self.arm, self._replicate, history).row(0, named=True)
            yield asking, person, self._audience & self._script.told_in(self.arm, asking)
