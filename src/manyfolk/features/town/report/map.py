"""What the page's script needs to draw the day on a map, in whole metres."""

import math
from typing import Any

import polars as pl

from manyfolk.features.town.map.outline import outline
from manyfolk.features.town.report.day import ShownDay

_DRAWN = 2000


def ground(day: ShownDay) -> dict[str, Any]:
    """The map's streets, areas and bounds, with the colours of the activities."""
    return outline(day.places, [day.results.folder.table("shapes")]) | palette(day.colours)


def palette(colours: dict[str, str]) -> dict[str, Any]:
    """The activities' colours as a list, and the index of travel in it."""
    return {"colours": list(colours.values()), "travel": [*colours].index("travel")}


def tracks(day: ShownDay, arm: str) -> list[list[int]]:
    """For each of a sample of people: the minute, activity, x and y of each episode, one after another."""
    episodes = day.episodes.filter(arm=arm)
    people = episodes["person"].unique().sort()
    episodes = episodes.filter(pl.col("person").is_in(people.gather_every(math.ceil(len(people) / _DRAWN)).implode()))
    return [own.to_numpy().ravel().tolist() for own in placed(day, episodes).partition_by("person", include_key=False)]


def placed(day: ShownDay, episodes: pl.DataFrame) -> pl.DataFrame:
    """The episodes as rows of person, minute, activity, x and y. A trip is placed where it began."""
    episodes = episodes.join(day.places, on="place", how="left", maintain_order="left")
    activity = pl.col("activity").cast(pl.Enum(list(day.colours))).to_physical()
    where = pl.col("x", "y").forward_fill().backward_fill().over("person")
    return episodes.select("person", "minute", activity, where).fill_null(0).cast(pl.Int64)
