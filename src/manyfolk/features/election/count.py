"""Turns shares and their errors into winners, seats and chances."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.randomness import generator

SIMULATIONS = 20_000
TAIL_DEGREES = 5
"""A few elections size the errors, so they follow Student's t: in some simulations all of them are larger."""


@dataclass(frozen=True)
class Count:
    """The last contest is the whole electorate."""

    winners: Ints
    """[simulation, contest]."""
    seats: Ints
    """[simulation, option]."""
    elected: Ints
    """[simulation], or -1 for nobody."""
    tipping: Ints
    """[simulation]: the contest that took the one elected past half the seats, or -1."""


def simulated(shares: Floats, errors: Mapping[Hashable, Floats], seed: int) -> Floats:
    """[simulation, contest, option]. Luck is keyed by the source of error, so arms and methods share theirs."""
    deviations = np.zeros((SIMULATIONS, *shares.shape), np.float32)
    for source, parts in errors.items():
        if parts.any():
            luck = generator(seed, "election", str(source)).standard_normal((len(parts), SIMULATIONS), np.float32)
            deviations += np.tensordot(luck.T, parts.astype(np.float32), 1)
    deviations *= np.sqrt(TAIL_DEGREES / generator(seed, "tails").chisquare(TAIL_DEGREES, (SIMULATIONS, 1, 1)))
    return shares.astype(np.float32) + deviations


def count(shares: Floats, seats: Ints, needs_majority: bool) -> Count:
    """`shares` is [simulation, contest, option]. Each contest's seats all go to its leader, and most seats wins."""
    winners, options = shares.argmax(axis=2), np.arange(shares.shape[2])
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
