"""Weights the surveys that the package's data is fitted on, so that their respondents stand for adult citizens.

`weighted_ces2016` and `weighted_atus` serve forecasts of 2016, so none of their targets but the census table may date
from after that election. No weight depends on a vote in 2020, which studies are validated against.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl
from atus import read_atus
from census import census_2016, census_2020
from surveys import DEGREES, HAS_DEGREE, Codes, encode, read_aligned, two_party_votes

from manyfolk.core.arrays import Floats, Ints
from manyfolk.people.raking import Target, ipf
from manyfolk.people.states import REGION_OF_STATE
from manyfolk.people.us_summaries import CENSUS, cell_codes
from manyfolk.people.vocabulary import LEVELS

CENSUS_MARGINS = (
    ("state",),
    ("race", "education"),
    ("race", "age_group"),
    ("race", "gender"),
    ("race", "region"),
    ("education", "age_group"),
    ("education", "gender"),
    ("age_group", "gender"),
)
PARTY_MARGINS = tuple(("side", name) for name in CENSUS[1:])
WORK_MARGINS = tuple(("work", name) for name in CENSUS[1:])
# Gallup's averages for 2015 (J. M. Jones, "Democratic, Republican Identification Near Historical Lows", January 2016).
LEANING_2015 = np.array([0.45, 0.13, 0.42])
"""Democrats, neither and Republicans, where independents count as the party that they lean to."""
PARTISANS_2015 = np.array([0.29, 0.26])
"""Democrats and Republicans. Only their ratio is used, since far more people say "independent" by telephone."""
LARGEST_WEIGHT = 15
"""As a multiple of the mean."""

_SIDE = np.array([0, 1, 2, 1])
"""For each party: Democrat, neither or Republican. The ANES counts other parties and the unsure as independent."""
_WORK = np.array([0, 1, 2, 3, 3, 3, 3, 3])
"""For each level of employment: full-time, part-time, unemployed, or outside the labour force."""
_REGION = np.array([LEVELS["region"].index(REGION_OF_STATE[state]) for state in LEVELS["state"]])
_SIZES = {name: len(levels) for name, levels in LEVELS.items()} | {"side": 3, "work": 4, "nominee": 2}


def weighted_atus(folder: Path, census: Floats) -> pl.DataFrame:
    atus = read_atus(folder)
    return _raked(atus, _targets(_codes(atus), _census_codes(), census, CENSUS_MARGINS))


def weighted_anes(folder: Path, census: Floats) -> pl.DataFrame:
    anes = read_aligned(folder / "surveys" / "anes2020.csv.gz", keep=["weight"]).rename({"raw_weight": "weight"})
    anes = anes.drop_nulls([*CENSUS, "party"])
    return _raked(anes, _targets(_codes(anes), _census_codes(), census, [(name,) for name in CENSUS[1:]]))


def weighted_ces2016(folder: Path, keep: Sequence[str] = ()) -> pl.DataFrame:
    """The pre-election wave. The CES's own weights may be calibrated to results, so they are not used."""
    ces = read_aligned(folder / "surveys" / "ces2016.csv.gz", keep=["education", "party7", *keep])
    codes, cells = _codes(ces), _census_codes()
    codes["education"] = (ces["raw_education"] == DEGREES[1]).to_numpy().astype(int)
    cells["education"] = HAS_DEGREE[cells["education"]]
    party = pl.col("raw_party7").cast(pl.String)
    leaning = (
        pl.when(party.str.contains("Democrat")).then(0).when(party.str.contains("Republican")).then(2).otherwise(1)
    )
    targets = _targets(codes, cells, census_2016(folder), CENSUS_MARGINS)
    targets.append((ces.select(leaning).to_series().to_numpy(), LEANING_2015))
    partisans = ces["party"].cast(pl.String).replace_strict({"Democrat": 0, "Republican": 1}, default=-1)
    targets.append((partisans.to_numpy(), PARTISANS_2015 / PARTISANS_2015.sum()))
    return _raked(ces.with_columns(weight=1.0), targets)


def weighted_ces2020(folder: Path, keep: Sequence[str] = ()) -> pl.DataFrame:
    """The respondents whose party is known, raked to the census, the ATUS's employment and the ANES's party mix.

    The ANES is too small to give each state's politics, so the recalled vote of 2016 is raked to the states' results.
    """
    ces = read_aligned(folder / "surveys" / "ces2020.csv.gz", keep=["vote_2016", *keep]).drop_nulls("party")
    codes, census = _codes(ces), census_2020(folder)
    targets = [_recalled_vote(ces, folder)]
    for survey, margins in (
        (weighted_anes(folder, census), PARTY_MARGINS),
        (weighted_atus(folder, census), WORK_MARGINS),
    ):
        targets += _targets(codes, _codes(survey), survey["weight"].to_numpy(), margins)
    targets += _targets(codes, _census_codes(), census, CENSUS_MARGINS)
    return _raked(ces.with_columns(weight=1.0), targets)


def _recalled_vote(ces: pl.DataFrame, folder: Path) -> Target:
    """Each state's two-party vote of 2016, among those who recall voting for either nominee."""
    votes = two_party_votes(folder, 2016)
    nominees = {"Hillary Clinton": 0, "Donald Trump": 1}
    recalled = ces["raw_vote_2016"].cast(pl.String).replace_strict(nominees, default=-1).to_numpy()
    return _cells(encode(ces) | {"nominee": recalled}, ("state", "nominee")), votes.ravel() / votes.sum()


def _codes(survey: pl.DataFrame) -> Codes:
    codes = encode(survey)
    for broad, narrow, level_of in (("side", "party", _SIDE), ("work", "employment", _WORK)):
        if narrow in codes:
            codes[broad] = np.where(codes[narrow] >= 0, level_of[codes[narrow]], -1)
    return codes


def _census_codes() -> Codes:
    cells = cell_codes(CENSUS)
    return cells | {"region": _REGION[cells["state"]]}


def _cells(codes: Codes, axes: tuple[str, ...]) -> Ints:
    """Each row's cell in a table with these axes, or -1 where a level is unknown."""
    levels = np.array([codes[axis] for axis in axes])
    cells = np.ravel_multi_index(levels.clip(0), [_SIZES[axis] for axis in axes])
    return np.where((levels >= 0).all(axis=0), cells, -1)


def _targets(codes: Codes, reference: Codes, weights: Floats, margins: Sequence[tuple[str, ...]]) -> list[Target]:
    """For each margin, the respondents' cells and the shares that the weighted reference has in them."""
    targets = []
    for axes in margins:
        sums = np.bincount(_cells(reference, axes), weights, np.prod([_SIZES[axis] for axis in axes]))
        targets.append((_cells(codes, axes), sums / sums.sum()))
    return targets


def _raked(survey: pl.DataFrame, targets: Sequence[Target]) -> pl.DataFrame:
    return survey.with_columns(weight=ipf(survey["weight"].to_numpy(), targets, cap=LARGEST_WEIGHT))
