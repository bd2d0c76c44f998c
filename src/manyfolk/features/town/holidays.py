"""What a holiday does to a town. `tools/fit_responses.py` fits each to real traffic counts."""

import json
import re
from functools import cache
from importlib.resources import files
from typing import NamedTuple


class TimeOff(NamedTuple):
    """The share of people who live a day as they would a weekend's, and what else it takes from going out."""

    share: float
    staying_in: float
    """In log odds."""


def time_off(holiday: str | None, weekend: bool) -> TimeOff:
    """Few have a minor holiday off, and a major one is quieter than a weekend. An unknown one is a typical one."""
    if not holiday:
        return TimeOff(float(weekend), 0.0)
    known = _fitted()
    own = next((own for name, own in known.items() if _letters(holiday).startswith(_letters(name))), known["other"])
    return TimeOff(max(own.share, weekend), own.staying_in)


@cache
def _fitted() -> dict[str, TimeOff]:
    found = json.loads((files("manyfolk") / "data" / "responses.json").read_bytes())["holidays"]
    return {name: TimeOff(*own) for name, own in found.items()}


def _letters(name: str) -> str:
    return re.sub("[^a-z]|day", "", name.lower())
