"""Filters a run's people by who they are and what they answered. Only shares and a few people leave the server."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl
from pydantic import BaseModel, Field

from manyfolk.core.errors import InputError, suggest
from manyfolk.core.randomness import by_weight
from manyfolk.engine.feature import features_of
from manyfolk.engine.results.run import FinishedRun
from manyfolk.people.attributes import Attribute
from manyfolk.study.recorded import open_run
from manyfolk.web.estimates import Figure, latest_estimates

_MOST_LEVELS = 60
_MOST_QUESTIONS = 24
_PEOPLE_SHOWN = 8
_ANSWERS_SHOWN = 3
_UNKNOWN = "(none given)"
_CHANGE_LEVELS = ("the same answers", "a changed answer")


class LevelShare(BaseModel):
    """One level's share among the filtered people, and `overall` among everyone.

    An answer's shares are of those who answered, and those of "(none given)" are of them all.
    """

    name: str
    share: float
    overall: float
    estimate: Figure | None = Field(default=None, description="The run's own figure for these people, if it has one.")


class ColumnShares(BaseModel):
    """The shares of the levels of one attribute, or of the answers to one question."""

    name: str
    question: str | None
    levels: list[LevelShare]


class ShownPerson(BaseModel):
    """One of the few filtered people whom the app lists."""

    person: int
    persona: str
    answers: dict[str, str]


class FilteredPeople(BaseModel):
    """What the app shows of the people who pass its filters."""

    who: str = Field(description="The filters on attributes, as a SQL condition.")
    count: int
    share: float
    distributions: list[ColumnShares]
    people: list[ShownPerson]


@dataclass(frozen=True)
class _CodedColumn:
    """An attribute, or the answers to a question, as each person's place among its `levels`."""

    attribute: Attribute
    codes: np.ndarray
    question: str | None = None
    measure: str | None = None

    @property
    def levels(self) -> tuple[str, ...]:
        return (*self.attribute.levels, _UNKNOWN)


class Explorer:
    """One arm's people, with their latest answers in the first replicate, coded so that filters are quick."""

    def __init__(self, run: FinishedRun, arm: str | None) -> None:
        self._people = run.table("people")
        self._persona = run.persona
        self._weights = self._people["weight"].to_numpy()
        self._order = by_weight(np.arange(self._people.height), self._weights, run.study.seed, "interviewees")
        arm, first_arm = run.checked_arm(arm), run.study.arms[0]
        self._answers = dict(islice(self._answer_columns(run, arm), _MOST_QUESTIONS))
        self._columns = dict(self._answers)
        if self._answers and arm != first_arm:
            self._columns[f"against {first_arm}"] = self._changes_from(run, first_arm)
        measures = [column.measure for column in self._answers.values()]
        estimates = latest_estimates(run, pl.col("arm") == arm, pl.col("measure").is_in(measures))
        self._estimates = {(row["subgroup"], row["measure"], row["option"]): row for row in estimates.to_dicts()}
        for values in self._people.drop("person", "weight"):
            attribute = Attribute.banded(values)
            if 1 < len(attribute.levels) <= _MOST_LEVELS:
                self._columns[values.name] = _CodedColumn(attribute, attribute.codes(self._people).astype(np.int8))
        self._overall = {name: self._shares(column, slice(None)) for name, column in self._columns.items()}

    def find(self, filters: Mapping[str, str], skip: int = 0) -> FilteredPeople:
        """The people who have the given level of each named attribute or answer. `skip` are left out of the list."""
        passes = np.ones(len(self._weights), bool)
        conditions = []
        for name, level in filters.items():
            if name not in self._columns:
                raise InputError(f"People have no {name!r}. {suggest(name, self._columns)}")
            column = self._columns[name]
            if level not in column.levels:
                raise InputError(f"{name} is never {level!r}. {suggest(level, column.levels)}")
            passes &= column.codes == column.levels.index(level)
            if column.question is None:
                conditions.append(_sql_condition(column.attribute, level))
        rows = np.flatnonzero(passes)
        shown = self._order[passes[self._order]][skip : skip + _PEOPLE_SHOWN].tolist()
        subgroup = " and ".join(f"{name}={level}" for name, level in filters.items()) or "all"
        return FilteredPeople(
            who=" and ".join(conditions),
            count=len(rows),
            share=self._weights[rows].sum() / self._weights.sum(),
            distributions=[self._distribution(name, rows, subgroup) for name in self._columns],
            people=[self._shown_person(row) for row in shown],
        )

    def _shown_person(self, row: int) -> ShownPerson:
        first_answers = islice(self._answers.items(), _ANSWERS_SHOWN)
        answers = {name: column.levels[column.codes[row]] for name, column in first_answers}
        return ShownPerson(person=row, persona=self._persona.text(self._people.row(row, named=True)), answers=answers)

    def _changes_from(self, run: FinishedRun, other_arm: str) -> _CodedColumn:
        """Who answers otherwise than in another arm. Arms share their random draws, so that is the arm's doing."""
        changed = np.zeros(self._people.height, bool)
        for name, column in islice(self._answer_columns(run, other_arm), _MOST_QUESTIONS):
            if name in self._answers:
                changed |= column.codes != self._answers[name].codes
        question = f"Each person's answers, beside their own in {other_arm}."
        return _CodedColumn(Attribute("change", _CHANGE_LEVELS), changed.astype(np.int8), question)

    def _answer_columns(self, run: FinishedRun, arm: str) -> Iterator[tuple[str, _CodedColumn]]:
        in_replicate = (pl.col("arm") == arm) & (pl.col("replicate") == 0)
        for feature in features_of(run.study):
            for latest in feature.latest_answers(run, in_replicate):
                attribute = Attribute("answer", latest.options)
                codes = attribute.codes(latest.answers.to_frame("answer")).astype(np.int8)
                name = f"{latest.name}_answer" if latest.name in self._people.columns else latest.name
                yield name, _CodedColumn(attribute, codes, latest.question, latest.name)

    def _distribution(self, name: str, rows: np.ndarray, subgroup: str) -> ColumnShares:
        column = self._columns[name]
        shares = zip(column.levels, self._shares(column, rows), self._overall[name], strict=True)
        levels = [LevelShare(name=level, share=share, overall=overall) for level, share, overall in shares if overall]
        for level in levels:
            if estimate := self._estimates.get((subgroup, column.measure, level.name)):
                level.estimate = Figure(**estimate)
        return ColumnShares(name=name, question=column.question, levels=levels)

    def _shares(self, column: _CodedColumn, rows: np.ndarray | slice) -> np.ndarray:
        sums = np.bincount(column.codes[rows], self._weights[rows], len(column.levels))
        shares = sums / max(sums.sum(), 1e-300)
        if column.question:
            shares[:-1] /= max(shares[:-1].sum(), 1e-300)
        return shares


def _sql_condition(attribute: Attribute, level: str) -> str:
    column = '"' + attribute.name.replace('"', '""') + '"'
    if level not in attribute.levels:
        return f"{column} is null"
    if attribute.breaks is None:
        return f"{column} = '" + level.replace("'", "''") + "'"
    band = attribute.levels.index(level)
    breaks = attribute.breaks.tolist()
    bounds = []
    if band > 0:
        bounds.append(f"{column} >= {breaks[band - 1]!r}")
    if band < len(breaks):
        bounds.append(f"{column} < {breaks[band]!r}")
    return " and ".join(bounds)


@lru_cache(maxsize=4)
def explorer(path: Path, started: str, arm: str | None) -> Explorer:
    """The cached explorer of one arm of a run. `started` tells the run from an earlier one in the same folder."""
    return Explorer(open_run(path), arm)
