"""Trips as they set out and as they end."""

from typing import NamedTuple

from manyfolk.core.arrays import Floats, Ints

MODES = ("walk", "bike", "car", "bus", "taxi")
WALK, BIKE, CAR, BUS, TAXI = range(5)

FAILURES = (
    "",
    "there was no open way to get there",
    "no bus went there in time",
    "no taxi came",
    "the road ahead was closed, with no way round",
    "the traffic was at a standstill",
)
ARRIVED, UNREACHABLE, NO_BUS, NO_TAXI, CUT_OFF, GRIDLOCK = range(6)


class Trips(NamedTuple):
    """Trips that are about to depart. No two under way may share an id. A party travels together, in one vehicle."""

    id: Ints
    origin: Ints
    destination: Ints
    second: Ints
    mode: Ints
    party: Ints


class Arrivals(NamedTuple):
    """Trips that ended, in order of second and id. Cents and grams of CO2 are the whole party's.

    `failure` indexes `FAILURES`, and is 0 for a trip that got there. `place` is where the party now is: the
    destination, the origin if they never left, or else the place nearest to where they stopped.
    """

    id: Ints
    second: Ints
    place: Ints
    metres: Floats
    cents: Ints
    grams: Floats
    failure: Ints
