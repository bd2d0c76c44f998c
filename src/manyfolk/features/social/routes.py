"""The app's route for the social world: part of the network, the spread of the study's posts over it, and its feed."""

from datetime import datetime

import numpy as np
import polars as pl
from fastapi import APIRouter
from pydantic import BaseModel, Field
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.clock import DAWN, moment
from manyfolk.core.errors import InputError
from manyfolk.core.randomness import generator
from manyfolk.engine.results.run import FinishedRun, ServedRuns
from manyfolk.features.social.keys import stories_of
from manyfolk.features.social.settings import NAME

_MOST_PEOPLE = 700
_MOST_POSTS = 3000
_LAYOUT_STEPS = 150


class ShownPost(BaseModel):
    """A post or repost in the feed that the app shows."""

    minute: int
    person: int
    repost: bool
    words: int = Field(description="The place of its text in `texts`.")


class ShownNetwork(BaseModel):
    """The part of the network that the app draws, in the first replicate. Minutes count from `began`."""

    began: datetime
    minutes: int
    people: list[int]
    points: list[list[float]] = Field(description="Each person's x and y in the picture, from 0 to 1.")
    ties: list[list[int]] = Field(description="Pairs of places in `people`.")
    heard: list[int | None] = Field(description="The minute when each first got or made one of the study's posts.")
    everyone: int = Field(description="How many people the arm has.")
    reach: list[tuple[int, int]] = Field(description="Minutes, each with how many of them all had heard by then.")
    feed: list[ShownPost]
    texts: list[str]
    stories: int = Field(description="How many of `texts` are the study's posts, which come first.")


def social_routes(runs: ServedRuns) -> APIRouter:
    routes = APIRouter()

    @routes.get("/runs/{name}/network")
    def get_network(name: str, arm: str | None = None) -> ShownNetwork:
        return _shown_network(runs.finished(name), arm)

    return routes


def _shown_network(run: FinishedRun, arm: str | None) -> ShownNetwork:
    """Every arm shows the same people, so that arms can be compared."""
    if NAME not in run.study.all_worlds.blocks:
        raise InputError("This run has no social world.")
    in_replicate = (pl.col("arm") == run.checked_arm(arm)) & (pl.col("replicate") == 0)
    began = moment(run.study.start, DAWN)
    minute = (pl.col("time") - began).dt.total_minutes()
    stories = len(stories_of(run.study))
    story_messages = run.table("messages", in_replicate, pl.col("words") < stories).with_columns(minute=minute)

    people, ties = _drawn_people(run, stories)
    first_heard = _first_heard(story_messages)
    minutes_heard, counts = np.unique(list(first_heard.values()), return_counts=True)
    is_post = pl.col("recipient").is_null() & pl.col("delivered")
    posts = run.table("messages", in_replicate, is_post, pl.col("sender").is_in(people))
    feed = posts.gather_every(posts.height // _MOST_POSTS + 1).select(
        "words", minute=minute, person="sender", repost=pl.col("kind") == "repost"
    )
    return ShownNetwork(
        began=began,
        minutes=(run.study.times[-1] - DAWN) // 60,
        people=people.tolist(),
        points=_force_layout(len(people), ties).round(3).tolist(),
        ties=ties.tolist(),
        heard=[first_heard.get(person) for person in people.tolist()],
        everyone=run.about["population"]["size"],
        reach=list(zip(minutes_heard.tolist(), counts.cumsum().tolist(), strict=True)),
        feed=[ShownPost(**row) for row in feed.to_dicts()],
        texts=run.table("words", in_replicate)["text"].to_list(),
        stories=stories,
    )


def _drawn_people(run: FinishedRun, stories: int) -> tuple[Ints, Ints]:
    """The people to draw, and their ties as pairs of places in that list.

    If there are too many, they are those nearest to the best connected author of the study's posts, or else of anyone.
    """
    size = run.about["population"]["size"]
    ends = run.table("ties").select("source", "target").to_numpy()
    adjacency = sparse.csr_array((np.ones(len(ends), np.int8), tuple(ends.T)), (size, size))
    people = np.arange(size)
    if size > _MOST_PEOPLE:
        is_story = (pl.col("replicate") == 0) & (pl.col("words") < stories) & (pl.col("kind") == "post")
        degrees = np.bincount(ends.ravel(), minlength=size)
        authors = [author for author in run.table("messages", is_story)["sender"].unique().sort() if degrees[author]]
        centre = max(authors, key=lambda author: degrees[author], default=int(degrees.argmax()))
        people = breadth_first_order(adjacency, centre, directed=False, return_predecessors=False)[:_MOST_PEOPLE]
    return people, np.column_stack(adjacency[people][:, people].nonzero())


def _first_heard(messages: pl.DataFrame) -> dict[int, int]:
    """The minute when each person first sent or received one of these messages."""
    sent = messages.select("minute", person="sender")
    received = messages.filter("delivered", pl.col("recipient").is_not_null()).select("minute", person="recipient")
    return dict(pl.concat([sent, received]).group_by("person").agg(pl.min("minute")).rows())


def _force_layout(size: int, ties: Ints) -> Floats:
    """Each person's x and y from 0 to 1. People repel each other, and ties pull, less so on those who have many."""
    # A point is one complex number until the end.
    points = (generator("layout").normal(size=(size, 2)) @ [1, 1j]).astype(np.complex64)
    one, other = np.concatenate([ties, ties[:, ::-1]]).T
    degrees = np.bincount(one, minlength=size)
    pulls = 6 / np.sqrt(degrees[one] * degrees[other])
    for step in range(_LAYOUT_STEPS):
        gaps = points[:, None] - points
        force = (gaps / (gaps.real**2 + gaps.imag**2 + 1e-4)).sum(axis=1) / size - 0.1 * points
        np.add.at(force, one, pulls * (points[other] - points[one]))
        points += force / (np.abs(force) + 1) * (0.6 * (1 - step / _LAYOUT_STEPS) + 0.01)
    places = np.column_stack([points.real, points.imag])
    return (places - places.min(axis=0)) / np.ptp(places, axis=0).clip(1e-9)
