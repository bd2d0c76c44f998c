"""The questions with known answers on which the shipped calibration is fitted and scored."""

import gzip
import json
import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats
from manyfolk.predictors.calibrated.axes import US_AXES
from manyfolk.predictors.calibrated.known import KnownQuestion, slopes_of

WRITTEN = "model-labelled"
EARLIEST_YEAR = 2005
"""Opinion has moved since the older surveys, none of which comes with its respondents."""
_VOTES = re.compile(
    r"\b(vot(e|es|ed|er|ers|ing)|ballots?|elections?|candidates?|nominees?|primary|caucus"
    r"|Trump|Biden|Clinton|Obama|Harris|Pence|Romney|McCain)\b",
    re.IGNORECASE,
)
_PARTY = {"Democrat": 1, "Independent": 0, "Republican": -1}
_SCORES: Mapping[str, Mapping[str, float]] = {
    "party": _PARTY,
    "independence": {level: 1 - abs(score) for level, score in _PARTY.items()},
    "ideology": {"Liberal": 1, "Moderate": 0, "Conservative": -1},
    "age": {"18-29": 24, "18-34": 26, "30-44": 37, "30-49": 39.5, "35-54": 44.5, "45-60": 52.5, "50-64": 57}
    | {"55-69": 62, "60+": 70, "65+": 73, "70+": 76},
    "Female": {"Woman": 1, "Man": 0},
    "education": {"High school or less": 0, "Some college": 1, "College graduate": 2, "Postgraduate": 3}
    | {"College graduate or more": 2.4},
    "income": {"Low": -1, "Middle": 0, "High": 1},
    "Other": {"Asian": 1, "Other": 1, "White": 0, "Black": 0, "Hispanic": 0},
}
"""The respondents' levels on the axes. Any other axis is one level against the rest."""
_WRITTEN_GAPS = {"party": ("party", 2), "age": ("age", -49), "gender": ("Female", 1), "race": ("Black", 1.05)}
_WRITTEN_GAPS |= {"education": ("education", 2.4)}
"""For each gap in the written questions, its axis and how far apart on it the two groups lie."""

Row = dict[str, Any]


def is_about_votes(question: KnownQuestion) -> bool:
    """Whether a question could carry an election's result into a forecast of it."""
    return bool(_VOTES.search(" ".join([question.text, *question.options])))


def real_rows(folder: Path) -> list[Row]:
    with gzip.open(folder / "questions" / "questions.jsonl.gz") as lines:
        return [row for row in map(json.loads, lines) if row["year"] >= EARLIEST_YEAR]


@cache
def respondents(folder: Path, name: str) -> pl.DataFrame:
    return pl.read_parquet(folder / "questions" / "micro" / name)


def real_question(folder: Path, row: Row) -> KnownQuestion:
    """A row's question, with its political gaps as they would have been in 2020."""
    shares = np.array(row["shares"])
    slopes, sizes = np.full((len(US_AXES), len(shares)), np.nan), np.zeros(len(US_AXES))
    if "micro" in row:
        people, weight = respondents(folder, row["micro"]), row.get("weight_column", "weight")
        answered = (people[row["id"]].is_not_null() & (people[weight].fill_null(0) > 0)).to_numpy()
        answers = np.eye(len(shares))[people[row["id"]].to_numpy()[answered].astype(int)]
        slopes, sizes = slopes_of(
            positions_in(folder, row["micro"])[answered], answers, people[weight].to_numpy()[answered]
        )
    source, slopes = row["source"].split()[0], slopes / polarisation(folder, row["year"])[:, None]
    return KnownQuestion(row["text"], tuple(row["options"]), source, shares / shares.sum(), row["n"], slopes, sizes)


def polarisation(folder: Path, year: int) -> Floats:
    """[axis]: how large gaps were in a year, against 2020. Those by party and ideology have grown."""
    political = np.array([axis.name in ("party", "ideology") for axis in US_AXES])
    return np.exp(political * _yearly_growth(folder) * min(year - 2020, 0))


@cache
def _yearly_growth(folder: Path) -> float:
    """The growth in the log of the parties' gap, on the questions that the GSS asked in both of two years."""
    years = (2008, 2024)
    files = [f"GSS_{year}.parquet" for year in years]
    both = set.intersection(*(set(respondents(folder, name).columns) for name in files))
    repeated = [row["id"] for row in real_rows(folder) if row["id"] in both and row["source"].startswith("GSS")]
    sizes = []
    for name in files:
        people = respondents(folder, name).with_columns(side=positions_in(folder, name)[:, 0]).drop_nans("side")
        correlations = people.select(pl.corr("side", own).alias(own) for own in repeated).to_numpy()
        sizes.append(np.sqrt(np.nanmean(correlations.astype(float) ** 2)))
    return float(np.log(sizes[1] / sizes[0]) / np.ptp(years))


def written_questions() -> Iterator[KnownQuestion]:
    """Questions that a language model wrote for manyfolk, with its own estimates of the answers."""
    names = [axis.name for axis in US_AXES]
    for file in sorted((Path(__file__).parent / "written_questions").glob("*.jsonl")):
        for row in map(json.loads, file.read_text("utf-8").splitlines()):
            slopes = np.full((len(names), len(row["options"])), np.nan)
            for gap, (axis, distance) in _WRITTEN_GAPS.items():
                slopes[names.index(axis)] = np.array(row[gap]) / 100 / distance
            sizes = np.where(np.isnan(slopes[:, 0]), 0, np.inf)
            shares = np.array(row["shares"]) / 100
            yield KnownQuestion(row["text"], tuple(row["options"]), WRITTEN, shares, np.inf, slopes, sizes, real=False)


@cache
def positions_in(folder: Path, name: str) -> Floats:
    people = respondents(folder, name)
    found = np.full((people.height, len(US_AXES)), np.nan)
    for column, axis in zip(found.T, US_AXES, strict=True):
        if (attribute := axis.attribute.removesuffix("_group")) not in people.columns:
            continue
        levels = people[attribute].cast(pl.String)
        if axis.name in _SCORES:
            column[:] = [np.nan if level is None else _SCORES[axis.name][level] for level in levels]
        else:
            column[:] = (levels == axis.name).cast(pl.Float64).to_numpy()
    return found
