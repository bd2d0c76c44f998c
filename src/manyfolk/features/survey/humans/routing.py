"""Reads the humans' answers in the questionnaire's order, each among those whom its logic would have asked."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags, Floats, Ints
from manyfolk.core.errors import InputError
from manyfolk.features.survey.humans.answer_columns import AnswerColumn, read_answers
from manyfolk.features.survey.humans.humans import Coded
from manyfolk.features.survey.humans.parts import columns_of
from manyfolk.features.survey.humans.pilot import Pilot
from manyfolk.features.survey.humans.preferences import read_picks
from manyfolk.features.survey.logic import answer_columns, beside, factor_columns, names_read
from manyfolk.features.survey.script import ScheduledQuestion
from manyfolk.people.align import align
from manyfolk.people.attributes import Attribute
from manyfolk.people.cleaning import note_left_out
from manyfolk.people.conditions import select
from manyfolk.people.files import SurveyFile
from manyfolk.people.labels import same_name
from manyfolk.stats.items import Item
from manyfolk.stats.preferences import preference_scores

_MOST_LEVELS = 12


class Routing:
    """The answers of a file's respondents. `people` has the simulated people's attributes."""

    def __init__(
        self, file: SurveyFile, pilot: Pilot, people: pl.DataFrame, arms: Ints | None, notes: list[str]
    ) -> None:
        self._file, self._pilot, self._people, self._arms, self._notes = file, pilot, people, arms, notes
        self.answers: dict[str, Floats] = {}
        """Each measure's answers as shares [human, option], with NaN for no answer."""
        self._favourites: dict[str, Ints] = {}

    def read(
        self, schedule: Sequence[ScheduledQuestion], columns: Mapping[str, AnswerColumn], given: Mapping[str, Coded]
    ) -> None:
        items = {item.measure: item for scheduled in schedule for item in scheduled.items}
        routed = self._routed_columns([own for own in schedule if own.has_logic], columns, given)
        for scheduled in {own.name: own for own in schedule}.values():
            own = {item.measure: columns[item.measure] for item in scheduled.items if item.measure in columns}
            is_ranked = scheduled.question.is_preference and scheduled.name in given
            if not (own or is_ranked):
                continue
            asked = self.base(scheduled)
            file = self._file if asked.all() else self._file[pl.Series(np.flatnonzero(asked))]
            if is_ranked:
                found = {scheduled.name: self._preferences(scheduled, given[scheduled.name], file, asked)}
            else:
                # A blank in a question that some are routed past is no sign of having left the survey.
                skippable = routed - {column.column for column in own.values()}
                file = replace(
                    file,
                    rows=file.rows.drop(skippable, strict=False),
                    written=file.written.drop(skippable, strict=False),
                )
                found = read_answers(own, items, file, self._notes)
            for measure, answers in found.items():
                self.answers[measure] = np.full((len(asked), answers.shape[1]), np.nan)
                self.answers[measure][asked] = answers
                part = items[measure].part
                if part and (box := scheduled.logic.carried.get(part.name)) and box[0].measure in self.answers:
                    self.answers[measure][~scheduled.logic.shows(self.chosen(box[0]))] = np.nan
                if measure in own and not part:
                    strays = self._file.rows[own[measure].column].is_not_null().to_numpy() & ~asked
                    note_left_out(self._notes, measure, int(strays.sum()), "its logic would not have asked them")

    def chosen(self, item: Item) -> Ints:
        """The index of each respondent's answer to an item that has been read, or -1."""
        if item.measure in self._favourites:
            return self._favourites[item.measure]
        answers = self.answers[item.measure]
        return np.where(np.isnan(answers[:, 0]), -1, np.nan_to_num(answers).argmax(axis=1))

    def pipes(self, scheduled: ScheduledQuestion) -> list[pl.Series]:
        """The earlier answers that a question pipes, as far as the file has them."""
        return [
            pl.Series(name, [*item.options, None], pl.Categorical).gather(self.chosen(item))
            for name, (item, _) in scheduled.logic.piped.items()
            if item.measure in self.answers
        ]

    def base(self, scheduled: ScheduledQuestion) -> Flags:
        """Who would have been asked. Where the file lacks something that decides it, whoever answered was."""
        logic, asked = scheduled.logic, np.ones(self._file.rows.height, bool)
        for column in self.pipes(scheduled):
            asked &= column.is_not_null().to_numpy() | (column.name not in scheduled.own_pipes)
        boxes = [item for item, _ in logic.carried.values()]
        if boxes and all(box.measure in self.answers for box in boxes):
            asked &= np.any([logic.shows(self.chosen(box)) for box in boxes], axis=0)
        if logic.condition and (table := self._read_by(scheduled)) is not None:
            asked &= select(table, logic.condition, ("questions", scheduled.name, "if"), "respondents")
        if not asked.any():
            message = (
                "None of the respondents would have been asked this. Check its logic, or take it out of `answers`."
            )
            raise InputError(message, ("humans", "answers", scheduled.name))
        return asked

    def _routed_columns(
        self, questions: Sequence[ScheduledQuestion], columns: Mapping[str, AnswerColumn], given: Mapping[str, Coded]
    ) -> set[str]:
        names = self._file.rows.columns
        found = {columns[item.measure].column for own in questions for item in own.items if item.measure in columns}
        for start in (given[own.name].column if own.name in given else own.name for own in questions):
            found |= {same_name(start, names) or "", *columns_of(start, names)}
        return found

    def _read_by(self, scheduled: ScheduledQuestion) -> pl.DataFrame | None:
        """What a condition reads, in the people's own labels, or None if the file lacks any of it."""
        logic, rows, named = scheduled.logic, self._pilot.file, names_read(scheduled.question)
        measures = [item.measure for item, _ in logic.read]
        hidden = {name.casefold() for name in measures}
        attributes = [name for name in self._people.columns if name.casefold() in named - hidden]
        columns = align(rows, self._people, [name for name in attributes if name != "person"])[0].get_columns()
        for item, _ in logic.read:
            if item.measure in self.answers:
                values = self.answers[item.measure] @ np.array(item.values) if item.values else None
                columns += answer_columns(item, self.chosen(item), values if values is None else values.round(9))
        factors = [name[1:-1] for name in logic.factors]
        for name, levels in zip(factors, logic.factors.values(), strict=True):
            if own := same_name(name, rows.columns):
                spelt = [cell and same_name(cell, levels) for cell in rows[own].cast(pl.String)]
                columns += factor_columns(name, pl.Series(spelt, dtype=pl.String))
        if lacking := [
            name for name in (*attributes, *measures, *factors) if name not in [own.name for own in columns]
        ]:
            self._notes.append(
                f"For {scheduled.name}, the humans' file has no {lacking[0]}, so all who answered are its base."
            )
            return None
        return beside(self._pilot.table.select("person"), columns)

    def _preferences(self, scheduled: ScheduledQuestion, coded: Coded, file: SurveyFile, asked: Flags) -> Floats:
        table = self._pilot.table.filter(asked)
        picks = read_picks(scheduled.name, scheduled.question, coded, file)
        self._favourites[scheduled.name] = np.full(len(asked), -1)
        self._favourites[scheduled.name][asked] = picks.favourites(table.height)
        if not len(picks.picked):
            return np.full((table.height, len(scheduled.question.options)), np.nan)
        attributes = [Attribute.banded(column) for column in table.drop("person", "weight")]
        codes = [own.codes(table) for own in attributes if own.missing <= _MOST_LEVELS]
        codes += [] if self._arms is None else [self._arms[asked]]
        levels = np.column_stack([np.empty((table.height, 0)), *(own[:, None] == np.unique(own) for own in codes)])
        scores = preference_scores(picks, levels, table["weight"].to_numpy())
        why = "the answer is blank, or gives two options one place"
        note_left_out(self._notes, scheduled.name, int(np.isnan(scores[:, 0]).sum()), why)
        return scores
