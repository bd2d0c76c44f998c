"""A few people's days, episode by episode."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from manyfolk.features.town.report.day import ShownDay
from manyfolk.store.tables import Row

_UNNAMED = {
    "home": "a friend's home",
    "work": "a workplace",
    "school": "a school",
    "shop": "a shop",
    "food": "a restaurant",
    "leisure": "a venue",
    "park": "a park",
    "service": "an office",
    "worship": "a place of worship",
    "exit": "the road out of town",
}


@dataclass(frozen=True)
class ShownDiary:
    person: int
    persona: str
    episodes: list[Row]
    plans: list[Row]
    thoughts: list[str]


def diaries(day: ShownDay) -> Iterator[ShownDiary]:
    """Up to three spotlight people's, or else that of someone who goes to work and to one other place."""
    folder, arm = day.results.folder, pl.col("arm") == day.arms[-1]
    plans = day.table("plans", "time", arm)
    counts = (
        day.episodes.filter(arm)
        .group_by("person")
        .agg(**{n: (pl.col("activity") == n).sum() for n in ("travel", "work")})
    )
    typical = counts.cast(pl.Int64).sort((pl.col("travel") - 3).abs() + (pl.col("work") - 2).abs(), "person")["person"][
        :1
    ]
    unnamed = pl.col("kind").replace(_UNNAMED) + (" on " + pl.col("street")).fill_null("")
    for number in plans["person"].unique().sort()[:3] if plans.height else typical:
        own = pl.col("person") == number
        at_home = pl.col("place") == folder.table("residents", own)["home"].item()
        rides = day.table("trips", "depart", own, arm).select("mode", "metres", "failure", start="depart")
        episodes = day.table("episodes", "start", own, arm).join(
            day.places, on="place", how="left", maintain_order="left"
        )
        episodes = episodes.join(rides, on="start", how="left", maintain_order="left")
        episodes = episodes.with_columns(
            where=pl.when(at_home).then(pl.lit("home")).otherwise(pl.coalesce("name", unnamed))
        )
        thoughts = day.table("memories", "time", own, arm, pl.col("kind") == "thought")["text"].to_list()[-1:]
        profile = folder.table("people", own).row(0, named=True)
        yield ShownDiary(
            number, day.results.run.persona.text(profile), episodes.to_dicts(), plans.filter(own).to_dicts(), thoughts
        )
