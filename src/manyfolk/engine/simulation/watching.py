"""Hourly glimpses of minds, for a replay. They are of the first replicate, and of a sample of a large population."""

import math

import polars as pl

from manyfolk.engine.simulation.life import Life
from manyfolk.minds.emotions import EMOTIONS
from manyfolk.minds.needs import NEEDS

_WATCHED = 10_000


def watched_every(people: int) -> int:
    """Those are watched whose number is a multiple of this."""
    return math.ceil(people / _WATCHED)


def minds_of(life: Life) -> pl.DataFrame:
    """Rows of `minds`."""
    some = slice(None, None, watched_every(life.size))
    levels = {name: life.columns[name][some].round(2) for name in (*NEEDS, *EMOTIONS, *life.minds.topics)}
    return pl.DataFrame({"person": life.ids[some], "time": life.now, **levels})
