"""What a trip costs in money and in CO2."""

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.features.town.travel.trips import BUS

# By mode: walk, bike, car, bus, taxi. Prices are assumed.
_FARE_CENTS = np.array([0, 0, 0, 200, 350])
_CENTS_PER_KM = np.array([0, 0, 15, 0, 170])
# UK Department for Energy Security and Net Zero, conversion factors 2024: the average car and the regular taxi for
# each vehicle, and the average local bus for each passenger.
_GRAMS_PER_KM = np.array([0, 0, 165.74, 107.72, 206.38])


def cents_and_grams(mode: Ints, party: Ints, ridden: Floats, empty: Floats) -> tuple[Ints, Floats]:
    """Each trip's cost in cents and in grams of CO2, from the metres ridden and those a taxi drove empty."""
    payers = np.where(mode == BUS, party, 1)
    cents = (_FARE_CENTS[mode] * (ridden > 0) + _CENTS_PER_KM[mode] * ridden / 1000) * payers
    return np.round(cents).astype(np.int64), _GRAMS_PER_KM[mode] * (ridden + empty) / 1000 * payers
