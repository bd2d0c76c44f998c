"""Fits the summaries behind us-adults: census margins for each state, a national table, and conditionals.

Usage: python tools/fit_us_adults.py DATA_FOLDER
"""

import math
import sys
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse
from scipy.ndimage import gaussian_filter1d
from sklearn.linear_model import LogisticRegression
from surveys import CES_CREDIT, read_aligned, save_summaries

from manyfolk.core.arrays import Floats, Ints
from manyfolk.people.labels import match_levels
from manyfolk.people.raking import ipf, rake
from manyfolk.people.us_summaries import ADULT_AGE, CENSUS, STATE_MARGINS, cell_codes, joint_codes
from manyfolk.people.vocabulary import LEVELS

CREDITS = [
    "Margins and national table: US Census Bureau, American Community Survey 2014-2018, citizen adults, "
    "as tabulated by J. Lopez-Martin, J. Phillips and A. Gelman.",
    "Ages within bands: American Community Survey 2019, in the excerpts selected by NIST.",
    f"Conditionals, and the make-up of DC: the 2016 and 2020 {CES_CREDIT}",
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
DEGREES = ("No college degree", "College degree")
HAS_DEGREE = np.array([0, 0, 0, 1, 1])
"""For each of our levels of education, which of the two in CES 2016 it falls in."""
OLDEST = 94

Codes = dict[str, Ints]


def prior_sd(term: str) -> float:
    """How large a term's logit coefficients are expected to be. Small states are shrunk towards their region."""
    return 0.2 if term == "state" else 0.3 if " x " in term else 2.0


def encode(frame: pl.DataFrame) -> Codes:
    return {name: match_levels(frame[name], LEVELS[name], name) for name in LEVELS if name in frame.columns}


def totals(codes: Codes, axes: tuple[str, ...], weights: Floats) -> Floats:
    cells = math.prod(len(LEVELS[axis]) for axis in axes)
    return np.bincount(joint_codes(codes, axes), weights, cells).astype(float)


def margins_of(table: Floats, attributes: tuple[str, ...]) -> pl.DataFrame:
    cells = cell_codes(CENSUS)
    return pl.concat(
        pl.DataFrame({"attribute": name, "level": LEVELS[name], "target": totals(cells, (name,), table) / table.sum()})
        for name in attributes
    )


def census_table(folder: Path, ces2020: pl.DataFrame, ces2016: pl.DataFrame) -> Floats:
    """Adults in every cell. The ACS table lacks DC, so the national table is fitted to DC's survey respondents."""
    acs = read_aligned(folder / "census" / "acs2018_citizen_adults.csv", keep=["count"])
    table = totals(encode(acs), CENSUS, acs["raw_count"].to_numpy()).reshape(len(LEVELS["state"]), -1)

    raked = ces2020.with_columns(raw_weight=rake(ces2020, margins_of(table.ravel(), CENSUS[1:])))
    samples = [survey.filter(state="DC") for survey in (raked, ces2016)]
    targets = []
    for name, cells in cell_codes(CENSUS[1:]).items():
        counted = [totals(encode(s), (name,), s["raw_weight"].to_numpy()) for s in samples if name in s.columns]
        pooled = np.sum(counted, axis=0)
        targets.append((cells, pooled / pooled.sum()))
    turnout = pl.read_csv(folder / "elections" / "turnout_by_state.csv").filter(year=2016, state="DC")
    fitted = ipf(table.sum(axis=0), targets)
    table[LEVELS["state"].index("DC")] = fitted / fitted.sum() * turnout["voting_eligible_population"].item()
    return table


def indicators(codes: Codes, term: str) -> sparse.csr_array:
    """One column for each cell of a term. A row whose cell is unknown gets the shares of the rest."""
    axes = tuple(term.split(" x "))
    known = np.all([codes[axis] >= 0 for axis in axes], axis=0)
    cells = joint_codes({axis: codes[axis][known] for axis in axes}, axes)
    columns = np.zeros((len(known), math.prod(len(LEVELS[axis]) for axis in axes)))
    columns[known.nonzero()[0], cells] = 1
    columns[~known] = columns[known].mean(axis=0)
    return sparse.csr_array(columns)


def fit_conditional(answers: Ints, terms: list[str], codes: Codes, weights: Floats) -> dict[str, Floats]:
    """A multinomial logit with normal priors: for each term, coefficients[cell, level]."""
    # Under a penalty of 1, scaling a column by s gives its coefficient a prior with standard deviation s.
    blocks = {term: indicators(codes, term) * prior_sd(term) for term in terms}
    effective_weights = weights * weights.sum() / (weights**2).sum()
    model = LogisticRegression(solver="newton-cg", tol=1e-6, max_iter=200)
    model.fit(sparse.hstack(list(blocks.values()), format="csr"), answers, sample_weight=effective_weights)
    # Of two levels, only the second gets coefficients.
    slopes, intercept = (np.array([0 * x[0], x[0]]) if len(x) == 1 else x for x in (model.coef_, model.intercept_))
    pieces = np.split(slopes.T, np.cumsum([block.shape[1] for block in blocks.values()])[:-1])
    coefficients = {term: piece * prior_sd(term) for term, piece in zip(blocks, pieces, strict=True)}
    coefficients["gender"] += intercept  # Everyone has exactly one, so it can carry the intercept.
    return coefficients


def fit_on_2016(answers: Ints, terms: list[str], answered: pl.DataFrame, weights: Floats) -> dict[str, Floats]:
    """CES 2016 tells only who has a degree, so two levels of education stand for all five."""
    stand_ins = 3 * HAS_DEGREE
    codes = encode(answered) | {"education": np.where(answered["raw_education"] == "College degree", 3, 0)}
    coefficients = fit_conditional(answers, terms, codes, weights)
    for term in [term for term in coefficients if term.endswith("education")]:
        by_education = coefficients[term].reshape(-1, len(stand_ins), coefficients[term].shape[1])
        coefficients[term] = by_education[:, stand_ins].reshape(coefficients[term].shape)
    return coefficients


def margins_2016(table: Floats) -> pl.DataFrame:
    education = margins_of(table, ("education",))["target"].to_numpy()
    degrees = pl.DataFrame({"attribute": "degree", "level": DEGREES, "target": np.bincount(HAS_DEGREE, education)})
    return pl.concat([margins_of(table, ("state", "race", "age_group", "gender")), degrees])


def fit_before_2016_election(ces2016: pl.DataFrame, table: Floats) -> dict[str, dict[str, Floats]]:
    """Politics from the pre-election wave. The CES's own weights may be calibrated to results, so they are not used."""
    conditionals = {}
    for attribute, terms in TERMS_2016.items():
        answered = ces2016.drop_nulls(attribute).with_columns(degree="raw_education")
        conditionals[attribute] = fit_on_2016(
            encode(answered)[attribute], terms, answered, rake(answered, margins_2016(table))
        )
    return conditionals


def age_shares(folder: Path) -> Floats:
    pums = pl.read_csv(folder / "census" / "acs2019_pums_sample.csv.gz", columns=["age", "weight"])
    counts = np.bincount(pums["age"].clip(upper_bound=OLDEST) - ADULT_AGE, pums["weight"])
    return gaussian_filter1d(counts / counts.sum(), sigma=3)


def rounded(values: Floats, places: int) -> list[float]:
    return (values.round(places) + 0.0).tolist()


def rounded_logits(conditionals: dict[str, dict[str, Floats]]) -> dict[str, dict[str, list[float]]]:
    return {
        attribute: {term: rounded(values, 3) for term, values in terms.items()}
        for attribute, terms in conditionals.items()
    }


def main(folder: Path) -> None:
    ces2020 = read_aligned(folder / "surveys" / "ces2020.csv.gz")
    ces2016 = read_aligned(folder / "surveys" / "ces2016.csv.gz", keep=["weight", "education"])
    table = census_table(folder, ces2020, ces2016)

    conditionals = {}
    for attribute in ("income", "employment", "party"):
        # Each is raked afresh, since those who answer differ: party comes from the post-election wave alone.
        answered = ces2020.drop_nulls(attribute)
        weights = rake(answered, margins_of(table.ravel(), CENSUS))
        codes = encode(answered)
        conditionals[attribute] = fit_conditional(codes[attribute], TERMS[attribute], codes, weights)
    answered = ces2016.drop_nulls("ideology")
    conditionals["ideology"] = fit_on_2016(
        encode(answered)["ideology"], TERMS["ideology"], answered, answered["raw_weight"].to_numpy()
    )

    cells = cell_codes(CENSUS[1:])
    summaries = {
        "credits": CREDITS,
        "layout": "Tables are flattened, last axis fastest, with levels in the order of manyfolk.people.vocabulary.",
        "national_table": rounded(table.sum(axis=0) / table.sum(), 7),
        "states": {
            state: {"adults": round(row.sum())}
            | {" x ".join(axes): rounded(totals(cells, axes, row) / row.sum(), 5) for axes in STATE_MARGINS}
            for state, row in zip(LEVELS["state"], table, strict=True)
        },
        "age_shares": rounded(age_shares(folder), 5),
        "conditionals": rounded_logits(conditionals),
        "conditionals_before_2016_election": rounded_logits(fit_before_2016_election(ces2016, table.ravel())),
    }
    save_summaries(summaries, "us_adults.json")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
