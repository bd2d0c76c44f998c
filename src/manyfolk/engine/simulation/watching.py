"""Hourly records of people's minds, for the app. They cover the first replicate, and a sample of many people."""

import math

import polars as pl

from manyfolk.engine.simulation.life import Life
from manyfolk.minds.emotions import EMOTIONS
from manyfolk.minds.needs import NEEDS

_WATCHED = 10_000


def watched_every(people: int) -> int:
    """The step between the numbers of the people who are recorded, which keeps them to 10,000."""
    return math.ceil(people / _WATCHED)


def minds_of(life: Life) -> pl.DataFrame:
    """The rows of the table `minds` for this moment."""
    some = slice(None, None, watched_every(life.size))
    levels = {name: life.columns[name][some].round(2) for name in (*NEEDS, *EMOTIONS, *life.minds.topics)}
    return pl.DataFrame({"person": life.ids[some], "time": life.now, **levels})
