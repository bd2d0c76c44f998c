"""The sizes and correlations of a forecast's errors. For the presidency they are fitted to earlier elections alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from scipy.optimize import minimize

from manyfolk.core.arrays import Floats
from manyfolk.features.election.poll import ALL_POLLS, ONE_POLL, Poll
from manyfolk.features.election.presidential import STATES, PastElection
from manyfolk.features.election.returns import Returns
from manyfolk.features.election.settings import COLLEGE_YEARS, DEMOCRATIC, REPUBLICAN
from manyfolk.people.states import REGION_OF_STATE
from manyfolk.people.us_summaries import CENSUS, cell_codes, state_table

POINT = 0.04
"""One point of an even two-way share, in log odds."""
NO_POLL = 10.0
"""The assumed error, in points, for a race or a region that no poll covers."""
MINOR_PARTIES = 0.7
"""The assumed error in the log of the minor parties' share."""
PRIOR_ELECTIONS = 2
"""How many earlier elections an assumed error counts as, when it is pooled with observed ones."""


@dataclass(frozen=True)
class ForecastErrors:
    """A forecast's errors, as standard deviations in log odds."""

    parts: Floats
    """Independent components [part, region, option] of the error. The last region is for people who have none."""
    overall: float
    stray: float
    """How far one region, district or group strays from the overall error."""


def assumed(overall: float, stray: float, regions: int, options: int) -> ForecastErrors:
    """Errors of assumed sizes, in points.

    Each option errs independently, both everywhere at once and in each region.
    """
    places = np.vstack([np.full(regions + 1, overall), np.eye(regions, regions + 1) * stray]) * POINT
    parts = np.einsum("pr,qo->pqro", places, np.eye(options) / np.sqrt(2))
    return ForecastErrors(parts.reshape(-1, regions + 1, options), overall * POINT, stray * POINT)


def two_party_logits(votes: Floats) -> Floats:
    """The log odds of Democratic against Republican, from votes [..., party] in that order."""
    return np.log(votes[..., 0] / votes[..., 1])


def swings(earlier: Sequence[PastElection]) -> Floats:
    """The change in two-party log odds [pair of elections, state] from each election to the next."""
    return np.diff([two_party_logits(past.states.votes) for past in earlier], axis=0)


def toward_democrats(options: Sequence[str]) -> Floats:
    """The change in each option's logit that moves the two-party log odds by 1."""
    return np.array([{DEMOCRATIC: 0.5, REPUBLICAN: -0.5}.get(option, 0.0) for option in options])


def presidential(
    earlier: Sequence[PastElection], expected: Returns, poll: Poll | None, given: float | None
) -> ForecastErrors:
    """The errors for all states, sized from earlier elections. `given` replaces the national error, in points."""
    nation = np.array([past.states.overall for past in earlier])
    if poll:
        pairs = [(past.poll, shares) for past, shares in zip(earlier, nation, strict=True) if past.poll]
        national = _typical(ALL_POLLS * POINT, [np.log(p / (1 - p)) - two_party_logits(s) for p, s in pairs])
    else:
        national = _typical(ONE_POLL * POINT, np.diff(two_party_logits(nation)))
    national = given * POINT if given else national
    if poll:
        national = poll.error(national / POINT, expected.overall) * POINT
    minor = _typical(MINOR_PARTIES, [np.log(after[2] / before[2]) for before, after in pairwise(nation)])

    states = np.linalg.cholesky(state_covariance(swings(earlier))).T
    # The national error is the whole of the nation's, so the states' own cancel out.
    states -= np.average(states, axis=1, weights=expected.votes.sum(axis=1))[:, None]
    places = np.vstack([np.full(len(STATES) + 1, national), np.pad(states, [(0, 0), (0, 1)])])
    direction = toward_democrats(expected.options)
    others = np.eye(len(direction))[direction == 0, None] * np.full((len(STATES) + 1, 1), minor)
    stray = float(np.sqrt(np.square(states).sum(axis=0).mean()))
    return ForecastErrors(np.concatenate([places[:, :, None] * direction, others]), national, stray)


def state_covariance(observed: Floats) -> Floats:
    """The covariance of states' swings about the nation's, by maximum likelihood over the three `_kernels`."""
    kernels = _kernels()

    def deviance(log_variances: Floats) -> float:
        # The 1 leaves each election's common swing free.
        covariance = np.tensordot(np.exp(log_variances), kernels, 1) + 1
        squares = np.sum(observed.T * np.linalg.solve(covariance, observed.T))
        return float(len(observed) * np.linalg.slogdet(covariance)[1] + squares)

    best = minimize(deviance, np.full(len(kernels), -6.0), bounds=[(-9, 0)] * len(kernels))
    return np.tensordot(np.exp(best.x), kernels, 1)


def _typical(prior: float, earlier: Sequence[float] | Floats) -> float:
    """The root mean square of earlier errors, pooled with an assumed one."""
    return float(np.sqrt((PRIOR_ELECTIONS * prior**2 + np.square(earlier).sum()) / (PRIOR_ELECTIONS + len(earlier))))


@cache
def _kernels() -> Floats:
    """Three similarity matrices of the states: same census region, similar demographics, and identity."""
    cells = cell_codes(CENSUS[1:])
    # Black, Hispanic, with a degree, and aged sixty or more.
    kinds = np.array([cells["race"] == 1, cells["race"] == 2, cells["education"] >= 3, cells["age_group"] >= 4])
    tables = [state_table(state, COLLEGE_YEARS[0]) for state in STATES]
    make_up = np.array([kinds @ table / table.sum() for table in tables])
    make_up = (make_up - make_up.mean(axis=0)) / make_up.std(axis=0)
    regions = np.array([REGION_OF_STATE[state] for state in STATES])
    return np.array([regions[:, None] == regions, make_up @ make_up.T / len(kinds), np.eye(len(STATES))])
