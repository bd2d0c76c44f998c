"""The fitted summaries behind us-adults, which `tools/fit_us_adults.py` makes."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.people.raking import ipf
from manyfolk.people.vocabulary import LEVELS

CENSUS = ("state", "race", "education", "age_group", "gender")
"""The axes of the census table."""
CHAIN = ("income", "employment", "party", "ideology")
"""The attributes that are drawn in turn, each given the census attributes and those before it."""
STATE_MARGINS = (("race", "education"), ("age_group",), ("gender",))
SURVEY_YEAR = 2020
"""The year of the surveys behind the usual people. A forecast for that year, or an earlier one, cannot use them."""
CES = "the Cooperative Election Study"
EARLIER_POLITICS_NOTE = f"Party and ideology are as {CES} found them before the 2016 election."


@cache
def _summaries() -> dict[str, Any]:
    return json.loads((files("manyfolk") / "data" / "us_adults.json").read_text(encoding="utf-8"))


def needs_earlier_politics(year: int | None) -> bool:
    """Whether a study of that year needs party and ideology from surveys before `SURVEY_YEAR`."""
    return year is not None and year <= SURVEY_YEAR


def _summaries_for(year: int | None) -> dict[str, Any]:
    """The census tables and conditionals that a study of that year may use."""
    return _summaries()["before_2016_election" if needs_earlier_politics(year) else "usual"]


def cell_codes(attributes: tuple[str, ...]) -> dict[str, Ints]:
    """The levels of each cell, in a flattened table with these axes."""
    shape = [len(LEVELS[attribute]) for attribute in attributes]
    return dict(zip(attributes, np.indices(shape).reshape(len(shape), -1), strict=True))


def joint_codes(codes: Mapping[str, Ints], attributes: tuple[str, ...]) -> Ints:
    """Each row's cell, in a flattened table with these axes."""
    return np.asarray(np.ravel_multi_index([codes[a] for a in attributes], [len(LEVELS[a]) for a in attributes]))


@cache
def state_table(state: str, year: int | None = None) -> Floats:
    """A state's adults in each cell of the other census axes: the nation's table, fitted to the state's margins."""
    about, cells = _summaries_for(year)["states"][state], cell_codes(CENSUS[1:])
    margins = {axes: np.array(about[" x ".join(axes)]) for axes in STATE_MARGINS}
    targets = [(joint_codes(cells, axes), shares / shares.sum()) for axes, shares in margins.items()]
    fitted = ipf(np.array(_summaries_for(year)["national_table"]), targets)
    return fitted / fitted.sum() * about["adults"]


def chances(attribute: str, codes: Mapping[str, Ints], year: int | None) -> Floats:
    """For each row, the probability of each level of an attribute of the chain: a multinomial logit."""
    conditionals = _summaries_for(year)["conditionals"]
    logits = np.zeros((len(codes["state"]), len(LEVELS[attribute])))
    for term, coefficients in conditionals[attribute].items():
        logits += np.array(coefficients)[joint_codes(codes, tuple(term.split(" x ")))]
    odds = np.exp(logits, out=logits)
    return odds / odds.sum(axis=1, keepdims=True)


def age_shares() -> Floats:
    """The relative number of adults in each year of age, from `ADULT_AGE` up."""
    return np.array(_summaries()["age_shares"])
