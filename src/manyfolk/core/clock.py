"""Simulated time. Second 0 is the midnight that begins the study's `start`."""

import re
from datetime import date, datetime, time, timedelta
from typing import Annotated, Any

import numpy as np
import polars as pl
from pydantic import BeforeValidator

from manyfolk.core.arrays import Ints

HOUR, DAY = 3600, 86_400
TICK = 600
"""The length of one step, in seconds."""
DAWN = 4 * HOUR
"""A day runs from four to four, as in time-use diaries, and a study begins at that hour."""
_UNITS = {"minute": 60, "min": 60, "hour": HOUR, "h": HOUR, "day": DAY, "week": 7 * DAY}
_PART = re.compile(rf"(\d{{1,12}}(?:\.\d+)?) ?({'|'.join(_UNITS)})s?\b")
_MONTHS = re.compile(r"(\d{1,12}) ?(month|year)s?\b")
_LONGEST = 3660 * DAY


def _duration(value: Any) -> str:
    text = " ".join(str(value).casefold().split())
    if not _PART.search(text) or _PART.sub("", text).replace("and", "").strip(" ,"):
        raise ValueError("Give a length of time with its unit, such as 2 days, 6 hours or 30 minutes.")
    if not 0 < seconds_in(text) <= _LONGEST or seconds_in(text) % TICK:
        raise ValueError("Time passes in steps of 10 minutes. Give a multiple of that, up to ten years.")
    return text


def _span(value: Any) -> str:
    text = " ".join(str(value).casefold().split())
    if re.search(r"\.\d+ ?(month|year)", text):
        raise ValueError("Give whole months or years, such as 18 months.")
    rest = _MONTHS.sub("", text).replace("and", "").strip(" ,")
    if rest or not months_in(text):
        _duration(rest)
    return text


Duration = Annotated[str, BeforeValidator(_duration)]
Span = Annotated[str, BeforeValidator(_span)]
"""A duration that may also have calendar months and years."""


def months_in(span: str) -> int:
    """The calendar months in a span such as "1 year and 6 months"."""
    return sum(int(number) * (12 if unit == "year" else 1) for number, unit in _MONTHS.findall(span))


def seconds_in(duration: str) -> int:
    """The seconds in a duration such as "2 days", not counting any months or years in it."""
    return round(sum(float(number) * _UNITS[unit] for number, unit in _PART.findall(duration)))


def day_of(second: int) -> int:
    return (second - DAWN) // DAY


def moment(start: date, second: int) -> datetime:
    """The date and time of a simulated second."""
    return datetime.combine(start, time()) + timedelta(seconds=second)


def moments(start: date, seconds: Ints) -> pl.Series:
    """The date and time of each of several simulated seconds."""
    return pl.Series(np.datetime64(start, "us") + seconds.astype("timedelta64[s]"))
