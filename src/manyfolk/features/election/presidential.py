"""US presidential elections since 2008, as `tools/fit_elections.py` summarises them."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats
from manyfolk.core.resources import read_toml
from manyfolk.features.election.returns import Returns
from manyfolk.features.election.settings import OTHER, PARTIES, VOTE, Candidate
from manyfolk.people.align import standard_codes
from manyfolk.people.vocabulary import LEVELS

STATES = LEVELS["state"]
DISTRICTS = {"ME-1": "ME", "ME-2": "ME", "NE-1": "NE", "NE-2": "NE", "NE-3": "NE"}
BATTLEGROUNDS = ("AZ", "CO", "FL", "GA", "IA", "MI", "MN", "NV", "NH", "NC", "OH", "PA", "TX", "VA", "WI")
"""The fifteen battleground states that ElectionSim scores."""


@cache
def _summaries() -> dict[str, Any]:
    return json.loads((files("manyfolk") / "data" / "us_elections.json").read_text(encoding="utf-8"))


@dataclass(frozen=True)
class PastElection:
    """One presidential election's returns and final polls."""

    year: int
    returns: Returns
    """The votes in the states and the districts."""
    poll: float | None
    """The Democratic share of the two-party vote, in the last national polls."""

    @property
    def states(self) -> Returns:
        return self.returns.within(STATES)


def official(year: int) -> PastElection:
    """The official result of one year. A forecast sees only `elections_before`, and its own year is for scoring."""
    found = _summaries()["elections"][str(year)]
    shares = np.array([found[party] for party in PARTIES[:2]]).T
    votes = np.column_stack([shares, 1 - shares.sum(axis=1)]) * np.array(found["votes"])[:, None]
    turnout = np.array([*found["turnout"], *[np.nan] * len(DISTRICTS)])
    return PastElection(year, Returns((*STATES, *DISTRICTS), PARTIES, votes, turnout), found.get("poll"))


def elections_before(year: int) -> list[PastElection]:
    return [official(int(past)) for past in _summaries()["elections"] if int(past) < year]


def electors(year: int) -> dict[str, int]:
    """The electoral votes of each state and district. Maine and Nebraska keep two, and each district has one."""
    apportioned = dict(zip(STATES, _summaries()["electors"][str((year - 2) // 10 * 10)], strict=True))
    return apportioned | dict.fromkeys(DISTRICTS.values(), 2) | dict.fromkeys(DISTRICTS, 1)


def nominees(year: int) -> dict[str, Candidate]:
    races = read_toml(__package__, "nominees.toml")
    return {party: Candidate(**nominee) for party, nominee in races[str(year)].items()}


def survey_for(year: int, measure: str) -> dict[str, Any]:
    """The regression from the latest survey that was over before that year's election day."""
    usable = [fit for fit in _summaries()["regressions"] if fit["measure"] == measure and fit["usable_from"] <= year]
    return max(usable, key=lambda fit: fit["usable_from"])


def leanings(people: pl.DataFrame, year: int, measure: str, options: tuple[str, ...]) -> Floats:
    """People's logits [person, option] by the shipped surveys, up to a constant for each option.

    An unknown attribute counts as average.
    """
    codes = {name: standard_codes(people, name) for name in LEVELS}
    columns = (
        [PARTIES.index(option if option in PARTIES else OTHER) for option in options] if measure == VOTE else [0, 1]
    )
    logits = np.zeros((people.height, len(options)), np.float32)
    for term, coefficients in survey_for(year, measure)["terms"].items():
        names = term.split(" x ")
        table = np.array(coefficients, np.float32)[:, columns].reshape(*(len(LEVELS[name]) for name in names), -1)
        logits += np.pad(table, [*[(0, 1)] * len(names), (0, 0)])[tuple(codes[name] for name in names)]
    return logits
