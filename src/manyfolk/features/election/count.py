"""Turns shares and their errors into winners, seats and chances."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.randomness import generator

SIMULATIONS = 20_000
TAIL_DEGREES = 5
"""The degrees of freedom of the errors' Student's t. Few elections size the errors, so their tails are heavy."""


@dataclass(frozen=True)
class Count:
    """The outcome of each simulated election. The last contest is the whole electorate."""

    winners: Ints
    """The option that leads [simulation, contest]."""
    seats: Ints
    """The seats won [simulation, option]."""
    elected: Ints
    """The option elected in each simulation, or -1 for nobody."""
    tipping: Ints
    """In each simulation, the contest that took the winner past half the seats, or -1."""


def simulated(shares: Floats, errors: Mapping[Hashable, Floats], seed: int) -> Floats:
    """Simulated shares [simulation, contest, option].

    Draws are keyed by source of error, so arms and methods share them.
    """
    deviations = np.zeros((SIMULATIONS, *shares.shape), np.float32)
    for source, parts in errors.items():
        if parts.any():
            normals = generator(seed, "election", str(source)).standard_normal((len(parts), SIMULATIONS), np.float32)
            deviations += np.tensordot(normals.T, parts.astype(np.float32), 1)
    deviations *= np.sqrt(TAIL_DEGREES / generator(seed, "tails").chisquare(TAIL_DEGREES, (SIMULATIONS, 1, 1)))
    return shares.astype(np.float32) + deviations


def count(shares: Floats, seats: Ints, needs_majority: bool) -> Count:
    """Counts shares [simulation, contest, option]. Each contest's seats all go to its leader, and most seats wins."""
    winners = shares.argmax(axis=2)
    options = np.arange(shares.shape[2])
    won = np.stack([(winners == option) @ seats for option in options], axis=1)
    first, most = won.argmax(axis=1), won.max(axis=1)
    has_majority = most > seats.sum() / 2
    decided = has_majority if needs_majority else (won == most[:, None]).sum(axis=1) == 1

    theirs = (options == first[:, None])[:, None]
    leads = np.where(theirs, shares, -1).max(axis=2) - np.where(theirs, -1, shares).max(axis=2)
    safest_first = np.argsort(-leads, axis=1, kind="stable")
    passing = (np.cumsum(seats[safest_first], axis=1) > seats.sum() / 2).argmax(axis=1)
    tipping = safest_first[np.arange(len(shares)), passing]
    return Count(winners, won, np.where(decided, first, -1), np.where(has_majority, tipping, -1))
