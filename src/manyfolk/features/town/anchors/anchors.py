"""A town's base rates, together."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from manyfolk.features.town.anchors.checks import Checks
from manyfolk.features.town.anchors.outings import Outings
from manyfolk.features.town.anchors.routines import Routines


@dataclass(frozen=True)
class Anchors:
    routines: Routines
    outings: Outings
    checks: Checks
    diaries: int
    """How many shaped the routines."""
    slots_per_draw: int = 1


@cache
def us_anchors() -> Anchors:
    """As `tools/fit_daily_life.py` summarises the American Time Use Survey and the National Household Travel Survey."""
    found = json.loads((files("manyfolk") / "data" / "us_daily_life.json").read_text("utf-8"))
    parts = Routines.from_summary(found["routines"]), Outings.from_summary(found["outings"])
    return Anchors(*parts, Checks.from_summary(found["held_out"]), found["diaries"])
