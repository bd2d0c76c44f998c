"""Filters a run's people by who they are and what they answered. Only shares and a few people leave the server."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import cast

import numpy as np
import polars as pl
from pydantic import BaseModel, Field

from manyfolk.core.errors import InputError, suggest
from manyfolk.core.randomness import by_weight
from manyfolk.engine.results.run import FinishedRun
from manyfolk.features.survey.study import SurveyStudy
from manyfolk.people.attributes import Attribute
from manyfolk.study.recorded import open_run

_MOST_LEVELS, _MOST_ANSWERS, _SHOWN = 60, 24, 8
_UNKNOWN = "(none given)"


class Level(BaseModel):
    name: str
    share: float
    overall: float


class Distribution(BaseModel):
    name: str
    question: str | None
    levels: list[Level]


class Someone(BaseModel):
    person: int
    persona: str


class Found(BaseModel):
    who: str = Field(description="The filters on attributes, as a SQL condition.")
    count: int
    share: float
    distributions: list[Distribution]
    people: list[Someone]


class Explorer:
    """One arm's people as codes, with their latest answers in the first replicate."""

    def __init__(self, run: FinishedRun, arm: str | None) -> None:
        folder, study, self._people = run.folder, cast(SurveyStudy, run.study), run.table("people")
        self._persona = run.persona
        self._weights = self._people["weight"].to_numpy()
        self._order = by_weight(np.arange(self._people.height), self._weights, study.seed, "interviewees")
        lived = (pl.col("arm") == run.checked_arm(arm)) & (pl.col("replicate") == 0)
        latest = (
            folder.table("answers", lived, pl.col("person") == 0)
            .group_by("measure", maintain_order=True)
            .agg(pl.max("time"))
        )
        self._columns: dict[str, tuple[str | None, Attribute, np.ndarray]] = {}
        for measure, time in latest.head(_MOST_ANSWERS).rows():
            item, answers = (
                study.items[measure],
                folder.table("answers", lived, pl.col("measure") == measure, pl.col("time") == time),
            )
            coded = Attribute("answer", item.options)
            name = f"{measure}_answer" if measure in self._people.columns else measure
            self._columns[name] = item.wordings[0], coded, coded.codes(answers).astype(np.int8)
        for column in self._people.drop("person", "weight"):
            if 1 < (coded := Attribute.banded(column)).missing <= _MOST_LEVELS:
                self._columns[column.name] = None, coded, coded.codes(self._people).astype(np.int8)
        self._overall = {name: self._shares(name, slice(None)) for name in self._columns}

    def find(self, filters: Mapping[str, str]) -> Found:
        chosen = np.ones(len(self._weights), bool)
        for name, level in filters.items():
            if name not in self._columns:
                raise InputError(f"People have no {name!r}. {suggest(name, self._columns)}")
            _, coded, codes = self._columns[name]
            if level not in (levels := (*coded.levels, _UNKNOWN)):
                raise InputError(f"{name} is never {level!r}. {suggest(level, levels)}")
            chosen &= codes == levels.index(level)
        rows, distributions = np.flatnonzero(chosen), []
        for name, (question, coded, _) in self._columns.items():
            shares = zip((*coded.levels, _UNKNOWN), self._shares(name, rows), self._overall[name], strict=True)
            found = [Level(name=level, share=share, overall=overall) for level, share, overall in shares if overall]
            distributions.append(Distribution(name=name, question=question, levels=found))
        shown = self._order[chosen[self._order]][:_SHOWN].tolist()
        return Found(
            who=" and ".join(
                _condition(self._columns[name][1], level)
                for name, level in filters.items()
                if self._columns[name][0] is None
            ),
            count=len(rows),
            share=self._weights[rows].sum() / self._weights.sum(),
            distributions=distributions,
            people=[
                Someone(person=row, persona=self._persona.text(self._people.row(row, named=True))) for row in shown
            ],
        )

    def _shares(self, name: str, rows: np.ndarray | slice) -> np.ndarray:
        _, coded, codes = self._columns[name]
        sums = np.bincount(codes[rows], self._weights[rows], coded.missing + 1)
        return sums / max(sums.sum(), 1e-300)


def _condition(attribute: Attribute, level: str) -> str:
    column = '"' + attribute.name.replace('"', '""') + '"'
    if level not in attribute.levels:
        return f"{column} is null"
    if attribute.breaks is None:
        return f"{column} = '" + level.replace("'", "''") + "'"
    place = attribute.levels.index(level)
    ends = zip((">=", "<"), [None, *attribute.breaks.tolist(), None][place:], strict=False)
    return " and ".join(f"{column} {sign} {end!r}" for sign, end in ends if end is not None)


@lru_cache(maxsize=4)
def explorer(path: Path, started: str, arm: str | None) -> Explorer:
    """`started` tells a run from an earlier one in the same folder."""
    return Explorer(open_run(path), arm)
