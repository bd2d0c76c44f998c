"""Part of the network, with the study's posts spreading over it; the feed; and the series of every arm."""

from datetime import datetime
from typing import Any

import numpy as np
import polars as pl
from pydantic import BaseModel, Field
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.clock import DAWN
from manyfolk.core.errors import InputError
from manyfolk.core.randomness import generator
from manyfolk.engine.results.run import FinishedRun
from manyfolk.engine.results.worlds import WorldResults
from manyfolk.features.social.keys import stories_of
from manyfolk.report.page import sections_of

_DRAWN, _POSTS = 700, 3000


class Post(BaseModel):
    minute: int
    person: int
    repost: bool
    words: int


class Network(BaseModel):
    people: list[int]
    points: list[list[float]]
    ties: list[list[int]] = Field(description="Pairs of places in `people`.")
    heard: list[int | None] = Field(description="The minute when each first got or made one of the study's posts.")
    feed: list[Post]
    texts: list[str]
    stories: int = Field(description="So many of the first texts are the study's posts.")


class Society(BaseModel):
    began: datetime
    minutes: int
    network: Network | None
    charts: list[dict[str, Any]] = Field(description="Each has a `title`, and a Plotly `figure`.")


def society(run: FinishedRun, arm: str | None) -> Society:
    if "living" not in run.about:
        raise InputError("This run has no worlds.")
    lived = WorldResults(run)
    charts = [chart for section in sections_of(run) for chart in section.charts()]
    return Society(
        began=lived.when(DAWN),
        minutes=(lived.calendar.end - DAWN) // 60,
        network=_network(lived, run.checked_arm(arm)) if lived.about["social"] else None,
        charts=[{"title": chart.title, "figure": chart.figure} for chart in charts],
    )


def _network(lived: WorldResults, arm: str) -> Network:
    """The people nearest to the first story's author, or else to the best connected."""
    folder, own = lived.folder, (pl.col("arm") == arm) & (pl.col("replicate") == 0)
    size, stories = folder.about["population"]["size"], len(stories_of(lived.study))
    minute = (pl.col("time") - lived.when(DAWN)).dt.total_minutes()
    told = folder.table("messages", own, pl.col("words") < stories).with_columns(minute=minute)
    ends = folder.table("ties").select("source", "target").to_numpy()
    knows = sparse.csr_array((np.ones(len(ends), np.int8), tuple(ends.T)), (size, size))
    first = told["sender"][0] if told.height else np.bincount(ends.ravel(), minlength=1).argmax()
    people: Ints = breadth_first_order(knows, first, directed=False, return_predecessors=False)[:_DRAWN]
    ties = np.column_stack(knows[people][:, people].nonzero())
    got = pl.concat(
        [told.select("minute", person="sender"), told.filter("delivered").select("minute", person="recipient")]
    )
    heard = dict(got.group_by("person").agg(pl.min("minute")).rows())
    posts = folder.table(
        "messages", own, pl.col("recipient").is_null(), pl.col("delivered"), pl.col("sender").is_in(people)
    )
    posts = posts.gather_every(posts.height // _POSTS + 1).select(
        "words", minute=minute, person="sender", repost=pl.col("kind") == "repost"
    )
    return Network(
        people=people.tolist(),
        points=_laid_out(len(people), ties).round(3).tolist(),
        ties=ties.tolist(),
        heard=[heard.get(person) for person in people.tolist()],
        feed=[Post(**row) for row in posts.to_dicts()],
        texts=folder.table("words", own)["text"].to_list(),
        stories=stories,
    )


def _laid_out(size: int, ties: Ints, steps: int = 150) -> Floats:
    """Everyone repels, and ties pull, the less for those who have many. Points are complex numbers on the way."""
    points = (generator("layout").normal(size=(size, 2)) @ [1, 1j]).astype(np.complex64)
    one, other = np.concatenate([ties, ties[:, ::-1]]).T
    pulls = 6 / np.sqrt(np.bincount(one, minlength=size)[one] * np.bincount(one, minlength=size)[other])
    for step in range(steps):
        gaps = points[:, None] - points
        force = (gaps / (gaps.real**2 + gaps.imag**2 + 1e-4)).sum(axis=1) / size - 0.1 * points
        np.add.at(force, one, pulls * (points[other] - points[one]))
        points += force / (np.abs(force) + 1) * (0.6 * (1 - step / steps) + 0.01)
    found = np.column_stack([points.real, points.imag])
    return (found - found.min(axis=0)) / np.ptp(found, axis=0).clip(1e-9)
