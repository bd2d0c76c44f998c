"""Fits the summaries behind us-adults: census margins for each state, a national table, and conditionals.

There are two sets. The usual one describes 2020, and the other serves forecasts of the 2016 and 2020 elections.

Usage: python tools/fit_us_adults.py DATA_FOLDER
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from census import census_2016, census_2020
from logits import fit_conditional, fit_on_2016
from scipy.ndimage import gaussian_filter1d
from surveys import CES_CREDIT, encode, rounded, save_summaries, totals, two_party_votes
from weighting import weighted_atus, weighted_ces2016, weighted_ces2020

from manyfolk.core.arrays import Floats
from manyfolk.people.us_summaries import CENSUS, STATE_MARGINS, cell_codes
from manyfolk.people.vocabulary import ADULT_AGE, LEVELS

CREDITS = [
    "Margins and national table: US Census Bureau, American Community Survey 2014-2018, citizen adults, "
    "as tabulated by J. Lopez-Martin, J. Phillips and A. Gelman.",
    "Hispanic shares of eligible voters: Pew Research Center, 2014, 2016 and 2020.",
    "Ages within bands: American Community Survey 2019, in the excerpts selected by NIST.",
    f"Conditionals: the 2016 and 2020 {CES_CREDIT}",
    "Party mix: American National Election Studies, 2020 Time Series, for research use with citation; "
    "before the 2016 election, Gallup's average for 2015.",
    "Employment, the make-up of DC, and income before the 2016 election: US Bureau of Labor Statistics, "
    "American Time Use Survey 2012-2016.",
    "Reasons for not working, before the 2016 election: General Social Survey 2008 and 2010, NORC.",
    "States' politics: presidential returns of 2012 and 2016, as compiled by FiveThirtyEight.",
    "Size of DC: voting-eligible population in 2016, M. McDonald, University of Florida Election Lab.",
]
DEMOGRAPHICS = ["gender", "race", "age_group", "education", "region", "state"]
TERMS = {
    "income": [*DEMOGRAPHICS, "age_group x education", "race x education", "age_group x gender"],
    "employment": [*DEMOGRAPHICS, "income", "age_group x gender", "age_group x education", "age_group x income"],
    "party": [
        *DEMOGRAPHICS,
        *("income", "employment", "race x education", "race x gender", "race x age_group", "race x region"),
        *("gender x education", "age_group x education"),
    ],
    "ideology": [*DEMOGRAPHICS, "income", "party", "party x race", "party x education", "party x age_group"],
}
TERMS_2016 = {"party": [term for term in TERMS["party"] if term != "employment"], "ideology": TERMS["ideology"]}
"""The CES 2016 extract lacks employment."""
OLDEST = 94

Conditionals = dict[str, dict[str, Floats]]


def state_leans(folder: Path, year: int) -> Floats:
    """[state]: the log odds of a Democratic vote for president."""
    votes = two_party_votes(folder, year)
    return np.log(votes[:, 0] / votes[:, 1])


def fit_on(survey: pl.DataFrame, attribute: str, leans: Floats | None = None) -> dict[str, Floats]:
    answered = survey.drop_nulls(attribute)
    codes = encode(answered)
    return fit_conditional(codes[attribute], TERMS[attribute], codes, answered["weight"].to_numpy(), leans)


def fit_politics_2016(ces2016: pl.DataFrame, leans: Floats) -> Conditionals:
    conditionals = {}
    for attribute, terms in TERMS_2016.items():
        answered = ces2016.drop_nulls(attribute)
        conditionals[attribute] = fit_on_2016(encode(answered)[attribute], terms, answered, leans)
    return conditionals


def age_shares(folder: Path) -> Floats:
    pums = pl.read_csv(folder / "census" / "acs2019_pums_sample.csv.gz", columns=["age", "weight"])
    counts = np.bincount(pums["age"].clip(upper_bound=OLDEST) - ADULT_AGE, pums["weight"])
    return gaussian_filter1d(counts / counts.sum(), sigma=3)


def summarise(census: Floats, conditionals: Conditionals) -> dict[str, Any]:
    cells, table = cell_codes(CENSUS[1:]), census.reshape(len(LEVELS["state"]), -1)
    return {
        "national_table": rounded(table.sum(axis=0) / table.sum(), 7),
        "states": {
            state: {"adults": round(row.sum())}
            | {" x ".join(axes): rounded(totals(cells, axes, row) / row.sum(), 5) for axes in STATE_MARGINS}
            for state, row in zip(LEVELS["state"], table, strict=True)
        },
        "conditionals": {
            attribute: {term: rounded(values, 3) for term, values in terms.items()}
            for attribute, terms in conditionals.items()
        },
    }


def main(folder: Path) -> None:
    atus, ces2020 = weighted_atus(folder, census_2016(folder)), weighted_ces2020(folder)
    early = {attribute: fit_on(atus, attribute) for attribute in ("income", "employment")}
    early |= fit_politics_2016(weighted_ces2016(folder), state_leans(folder, 2012))
    usual = {attribute: fit_on(ces2020, attribute) for attribute in ("income", "employment")}
    usual["party"] = fit_on(ces2020, "party", state_leans(folder, 2016))
    usual["ideology"] = early["ideology"]  # The CES 2020 extract lacks it.
    summaries = {
        "credits": CREDITS,
        "layout": "Tables are flattened, last axis fastest, with levels in the order of manyfolk.people.vocabulary.",
        "age_shares": rounded(age_shares(folder), 5),
        "usual": summarise(census_2020(folder), usual),
        "before_2016_election": summarise(census_2016(folder), early),
    }
    save_summaries(summaries, "us_adults.json")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
