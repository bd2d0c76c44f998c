"""One person of a run, as they were at a moment."""

from datetime import datetime, timedelta

import polars as pl
from pydantic import BaseModel, Field

from manyfolk.core.clock import moment
from manyfolk.engine.feature import features_of
from manyfolk.engine.results.run import FinishedRun
from manyfolk.engine.tables import MINDS
from manyfolk.interviews.person import Person

_MOST_MEMORIES = 6


class PortraitRow(BaseModel):
    """One line of a list, which tells either of a time or of another person."""

    text: str
    time: datetime | None = None
    person: int | None = None


class PortraitList(BaseModel):
    """A list that a feature adds to a portrait."""

    title: str
    rows: list[PortraitRow]


class Portrait(BaseModel):
    """What the app shows of one person."""

    person: int
    at: datetime
    persona: str
    mind: dict[str, float] = Field(description="Needs, emotions and attitudes, at the last whole hour.")
    memories: list[PortraitRow]
    lists: list[PortraitList]


def portrait(run: FinishedRun, number: int, arm: str | None, at: datetime | None) -> Portrait:
    """A person in the first replicate of an arm, at the moment `at` or else at the end."""
    person = Person(run, number, arm)
    end = moment(run.study.start, run.study.times[-1])
    now = min(at or end, end - timedelta(seconds=1))
    in_replicate = (pl.col("arm") == person.arm) & (pl.col("replicate") == 0)
    theirs_so_far = in_replicate & (pl.col("person") == number) & (pl.col("time") <= now)

    minds = run.table("minds", theirs_so_far).drop(*MINDS.columns)
    memories = run.table("memories", theirs_so_far, pl.col("importance") > 0).tail(_MOST_MEMORIES)
    lists = [
        PortraitList(title=title, rows=_rows(table))
        for feature in features_of(run.study)
        for title, table in feature.portrait(run, number, in_replicate, now).items()
    ]
    return Portrait(
        person=number,
        at=now,
        persona=person.persona,
        mind={} if minds.is_empty() else minds.row(-1, named=True),
        memories=_rows(memories.select("time", "text")),
        lists=lists,
    )


def _rows(table: pl.DataFrame) -> list[PortraitRow]:
    return [PortraitRow(**row) for row in table.to_dicts()]
