"""A town's base rates: how real people spend their days, fitted to time-use diaries and a travel survey."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from manyfolk.features.town.base_rates.checks import Checks
from manyfolk.features.town.base_rates.outings import Outings
from manyfolk.features.town.base_rates.routines import Routines


@dataclass(frozen=True)
class BaseRates:
    """The routines and outings that people follow before any cue shifts them, and the data that check a run."""

    routines: Routines
    outings: Outings
    checks: Checks
    diaries: int
    """The number of diaries to which the routines were fitted."""
    slots_per_draw: int = 1
    """The number of half hours for which a person keeps one random draw of their activity."""


@cache
def us_base_rates() -> BaseRates:
    """The base rates of US adults.

    `tools/fit_daily_life.py` fits them to the American Time Use Survey and the National Household Travel Survey.
    """
    found = json.loads((files("manyfolk") / "data" / "us_daily_life.json").read_text("utf-8"))
    parts = Routines.from_summary(found["routines"]), Outings.from_summary(found["outings"])
    return BaseRates(*parts, Checks.from_summary(found["held_out"]), found["diaries"])
