"""The census tables behind us-adults: adult citizens in each cell of `CENSUS`, flattened.

The source table calls a Hispanic adult Hispanic only if they are also white, and the rest Black or Other. Here, as in
the ANES and in the Census Bureau's counts of eligible voters, Hispanic means of any race.
"""

from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from atus import read_atus
from scipy.optimize import brentq
from surveys import encode, read_aligned, totals

from manyfolk.core.arrays import Floats
from manyfolk.people.raking import ipf
from manyfolk.people.us_summaries import CENSUS, cell_codes
from manyfolk.people.vocabulary import LEVELS

# Pew Research Center's figures for Hispanic eligible voters, from the American Community Survey.
# "Latino Voters and the 2014 Midterm Elections" (October 2014), in per cent, as quoted by the Washington Examiner:
HISPANIC_BY_STATE = {
    **{"NM": 40.1, "TX": 27.4, "CA": 26.9, "AZ": 20.3, "FL": 17.1, "NV": 15.9, "CO": 14.2, "NY": 13.2, "NJ": 12.8},
    **{"KS": 6.0, "AK": 4.8, "GA": 4.0, "NC": 3.1, "AR": 2.9, "LA": 2.8, "IA": 2.7, "MT": 2.5, "NH": 2.0, "SD": 1.8},
    **{"KY": 1.6, "WV": 0.9},
}
HISPANIC_ADULTS_2016 = 27_300_000
"""From "Looking Forward to 2016: The Changing Latino Electorate" (January 2016)."""
HISPANIC_SHARE_2020 = 0.133
"""From "Where Latinos have the most eligible voters in the 2020 election" (January 2020)."""
BLACK_AMONG_HISPANIC = 0.026
"""The weighted share among the Hispanic adults of the American Time Use Survey 2012-2016."""
MOST_RECODED = 0.9
"""The largest part of a Black or Other cell that may be Hispanic. It keeps every kind of person possible."""

WHITE, BLACK, HISPANIC, OTHER = (LEVELS["race"].index(race) for race in ("White", "Black", "Hispanic", "Other"))
_BY_STATE_AND_RACE = (len(LEVELS["state"]), len(LEVELS["race"]), -1)


@cache
def census_2016(folder: Path) -> Floats:
    acs = read_aligned(folder / "census" / "acs2018_citizen_adults.csv", keep=["count"])
    table = totals(encode(acs), CENSUS, acs["raw_count"].to_numpy()).reshape(_BY_STATE_AND_RACE)
    table = _with_all_hispanics(table)
    table[LEVELS["state"].index("DC")] = _district(folder, table.sum(axis=0).ravel()).reshape(table.shape[1:])
    return table.ravel()


@cache
def census_2020(folder: Path) -> Floats:
    """The same table with 2020's Hispanic share, gained from the White share. Its other margins stay."""
    table, cells = census_2016(folder), cell_codes(CENSUS)
    margins = {name: totals(cells, (name,), table) / table.sum() for name in CENSUS}
    margins["race"][WHITE] -= HISPANIC_SHARE_2020 - margins["race"][HISPANIC]
    margins["race"][HISPANIC] = HISPANIC_SHARE_2020
    return ipf(table, [(cells[name], shares) for name, shares in margins.items()]) * table.mean()


def _with_all_hispanics(table: Floats) -> Floats:
    """Moves non-white Hispanics to Hispanic. They get the education, ages and gender of their state's white ones."""
    recoded = table.copy()
    for state, wanted in enumerate(_hispanic_adults(table)):
        white_hispanic = table[state, HISPANIC]
        lacking = max(wanted - white_hispanic.sum(), 0)
        from_black = min(BLACK_AMONG_HISPANIC * wanted, lacking)
        for race, count in ((BLACK, from_black), (OTHER, lacking - from_black)):
            moved = _taken(table[state, race], white_hispanic, count)
            recoded[state, race] -= moved
            recoded[state, HISPANIC] += moved
    return recoded


def _hispanic_adults(table: Floats) -> Floats:
    """[state]. A state with no published share gets the median ratio of all Hispanics to white ones."""
    published = np.array([HISPANIC_BY_STATE.get(state, np.nan) for state in LEVELS["state"]]) / 100
    published *= table.sum(axis=(1, 2))
    white_hispanic, known = table[:, HISPANIC].sum(axis=1), ~np.isnan(published)
    adults = np.where(known, published, white_hispanic * np.median(published[known] / white_hispanic[known]))
    return adults * HISPANIC_ADULTS_2016 / adults.sum()


def _taken(cells: Floats, pattern: Floats, count: float) -> Floats:
    """`count` people out of the cells, in proportion to the pattern as far as each cell can spare them."""
    if not count:
        return np.zeros(len(cells))
    spare = MOST_RECODED * cells
    factor = brentq(lambda factor: np.minimum(factor * pattern, spare).sum() - count, 0, 1000)
    return np.minimum(factor * pattern, spare)


def _district(folder: Path, nation: Floats) -> Floats:
    """The source table lacks DC, so the nation's is fitted to DC's respondents in the ATUS."""
    residents = read_atus(folder).filter(state="DC")
    turnout = pl.read_csv(folder / "elections" / "turnout_by_state.csv").filter(year=2016, state="DC")
    codes, weights = encode(residents), residents["weight"].to_numpy()
    targets = [
        (cells, totals(codes, (name,), weights) / weights.sum()) for name, cells in cell_codes(CENSUS[1:]).items()
    ]
    fitted = ipf(nation, targets)
    return fitted / fitted.sum() * turnout["voting_eligible_population"].item()
