"""What the scripts that make the package's data share: the source files, in the labels of us-adults."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.people.align import align
from manyfolk.people.files import read_table
from manyfolk.people.labels import match_levels
from manyfolk.people.us_summaries import joint_codes
from manyfolk.people.vocabulary import LEVELS, level_column

PACKAGE_DATA = Path(__file__).parents[1] / "src" / "manyfolk" / "data"
CES_CREDIT = (
    "Cooperative Election Study (S. Ansolabehere, B. Schaffner and colleagues; fielded by YouGov), "
    "Harvard Dataverse, CC0."
)
DEGREES = ("No college degree", "College degree")
"""The two levels of education in the CES 2016 extract."""
HAS_DEGREE = np.array([0, 0, 0, 1, 1])
"""For each of our levels of education, which of those two it falls in."""

Codes = dict[str, Ints]


def read_aligned(path: Path, keep: Sequence[str] = ()) -> pl.DataFrame:
    """The attributes of us-adults that a file gives, and the columns in `keep` under the name `raw_NAME`."""
    raw = read_table(path, key=())
    longest = max(map(len, LEVELS.values()))
    levels = pl.DataFrame(level_column(name).extend_constant(None, longest - len(LEVELS[name])) for name in LEVELS)
    return align(raw, levels, list(LEVELS))[0].with_columns(raw[name].alias(f"raw_{name}") for name in keep)


def encode(frame: pl.DataFrame) -> Codes:
    """Each row's level of each attribute that the frame has, or -1 where it is unknown."""
    return {name: match_levels(frame[name], LEVELS[name], name) for name in LEVELS if name in frame.columns}


def totals(codes: Codes, axes: tuple[str, ...], weights: Floats) -> Floats:
    """The weight in each cell of a flattened table with these axes."""
    cells = math.prod(len(LEVELS[axis]) for axis in axes)
    return np.bincount(joint_codes(codes, axes), weights, cells).astype(float)


def two_party_votes(folder: Path, year: int) -> Ints:
    """[state, party]: the votes for president, Democratic first."""
    returns = pl.read_csv(folder / "elections" / "president_by_state.csv").filter(year=year)
    return returns.sort(pl.col("state").cast(pl.Enum(LEVELS["state"]))).select("dem_votes", "rep_votes").to_numpy()


def rounded(values: Floats, places: int) -> list[float]:
    return (values.round(places) + 0.0).tolist()


def save_summaries(summaries: Mapping[str, object], name: str) -> None:
    """As JSON, with each innermost list on one line."""
    text = re.sub(r"\[[-\d.e,\s]+\]", lambda row: "".join(row[0].split()), json.dumps(summaries, indent=1))
    (PACKAGE_DATA / name).write_text(text + "\n", encoding="utf-8")
