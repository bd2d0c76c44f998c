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

_MOST_LEVELS = 60
_MOST_QUESTIONS = 24
_PEOPLE_SHOWN = 8
_UNKNOWN = "(none given)"


class LevelShare(BaseModel):
    """One level's share among the filtered people, and `overall` among everyone."""

    name: str
    share: float
    overall: float


class ColumnShares(BaseModel):
    """The shares of the levels of one attribute, or of the answers to one question."""

    name: str
    question: str | None
    levels: list[LevelShare]


class ShownPerson(BaseModel):
    """One of the few filtered people whom the app lists."""

    person: int
    persona: str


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
        self._columns = dict(islice(self._answer_columns(run, run.checked_arm(arm)), _MOST_QUESTIONS))
        for values in self._people.drop("person", "weight"):
            attribute = Attribute.banded(values)
            if 1 < len(attribute.levels) <= _MOST_LEVELS:
                self._columns[values.name] = _CodedColumn(attribute, attribute.codes(self._people).astype(np.int8))
        self._overall = {name: self._shares(column, slice(None)) for name, column in self._columns.items()}

    def find(self, filters: Mapping[str, str]) -> FilteredPeople:
        """The people who have the given level of each named attribute or answer."""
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
        shown = self._order[passes[self._order]][:_PEOPLE_SHOWN].tolist()
        return FilteredPeople(
            who=" and ".join(conditions),
            count=len(rows),
            share=self._weights[rows].sum() / self._weights.sum(),
            distributions=[self._distribution(name, rows) for name in self._columns],
            people=[
                ShownPerson(person=row, persona=self._persona.text(self._people.row(row, named=True))) for row in shown
            ],
        )

    def _answer_columns(self, run: FinishedRun, arm: str) -> Iterator[tuple[str, _CodedColumn]]:
        in_replicate = (pl.col("arm") == arm) & (pl.col("replicate") == 0)
        for feature in features_of(run.study):
            for latest in feature.latest_answers(run, in_replicate):
                attribute = Attribute("answer", latest.options)
                codes = attribute.codes(latest.answers.to_frame("answer")).astype(np.int8)
                name = f"{latest.name}_answer" if latest.name in self._people.columns else latest.name
                yield name, _CodedColumn(attribute, codes, latest.question)

    def _distribution(self, name: str, rows: np.ndarray) -> ColumnShares:
        column = self._columns[name]
        shares = zip(column.levels, self._shares(column, rows), self._overall[name], strict=True)
        levels = [LevelShare(name=level, share=share, overall=overall) for level, share, overall in shares if overall]
        return ColumnShares(name=name, question=column.question, levels=levels)

    def _shares(self, column: _CodedColumn, rows: np.ndarray | slice) -> np.ndarray:
        sums = np.bincount(column.codes[rows], self._weights[rows], len(column.levels))
        return sums / max(sums.sum(), 1e-300)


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
