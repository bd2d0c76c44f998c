"""One person of a run, as they were at a moment."""

from datetime import datetime, timedelta

import polars as pl
from pydantic import BaseModel, Field

from manyfolk.core.clock import DAWN, day_of, moment
from manyfolk.engine.results.run import FinishedRun
from manyfolk.engine.tables import MINDS
from manyfolk.interviews.person import Person

_LATEST = 6


class Entry(BaseModel):
    time: datetime
    text: str


class Tie(BaseModel):
    person: int
    kind: str


class Portrait(BaseModel):
    person: int
    persona: str
    mind: dict[str, float] = Field(description="Needs, emotions and attitudes, at the last whole hour.")
    plan: list[Entry] = Field(description="A spotlight person's own, or else what they do that day.")
    memories: list[Entry]
    messages: list[Entry]
    ties: int
    closest: list[Tie]


def portrait(run: FinishedRun, number: int, arm: str | None, at: datetime | None) -> Portrait:
    folder, person = run.folder, Person(run, number, arm)
    start, end = person.study.start, moment(person.study.start, person.study.times[-1])
    now = min(at or end, end - timedelta(seconds=1))
    dawn = moment(start, DAWN) + timedelta(days=day_of(int((now - moment(start, 0)).total_seconds())))
    lived, own, past = (
        (pl.col("arm") == person.arm) & (pl.col("replicate") == 0),
        pl.col("person") == number,
        pl.col("time") <= now,
    )

    def entries(rows: pl.DataFrame, text: pl.Expr | str) -> list[Entry]:
        return [Entry(**row) for row in rows.select("time", text=text).to_dicts()]

    planned = folder.table("plans", lived, own, past, pl.col("time") >= dawn, pl.col("missing").is_null())
    planned = planned.filter(pl.col("time") == pl.max("time")).with_columns(
        pl.col("time").dt.combine(pl.col("start").str.to_time("%H:%M"))
    )
    done = folder.table("episodes", lived, own, pl.col("start").is_between(dawn, dawn + timedelta(days=1), "left"))
    spoken = pl.col("kind").is_in(["message", "talk", "post", "repost"])
    said = folder.table(
        "messages",
        lived,
        past,
        spoken,
        (pl.col("sender") == number) | (pl.col("recipient") == number),
        pl.col("delivered"),
    )
    said = said.tail(_LATEST).join(folder.table("words", lived), "words", maintain_order="left")
    with_whom = (
        pl.when(pl.col("sender") == number)
        .then(pl.format(" to {}", "recipient"))
        .otherwise(pl.format(" from {}", "sender"))
    )
    ties = folder.table("ties", (pl.col("source") == number) | (pl.col("target") == number))
    closest = (
        ties.sort("strength", descending=True)
        .head(_LATEST)
        .select("kind", person=pl.col("source") + pl.col("target") - number)
    )
    return Portrait(
        person=number,
        persona=person.persona,
        mind=next(iter(folder.table("minds", lived, own, past).tail(1).drop(*MINDS.columns).to_dicts()), {}),
        plan=entries(planned, "text") or entries(done.rename({"start": "time"}), "activity"),
        memories=entries(folder.table("memories", lived, own, past, pl.col("importance") > 0).tail(_LATEST), "text"),
        messages=entries(said, pl.format("{}{}: {}", "kind", with_whom.fill_null(""), "text")),
        ties=ties.height,
        closest=[Tie(**row) for row in closest.to_dicts()],
    )
