"""What a trip costs in money and in CO2."""

from dataclasses import dataclass

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.features.town.travel.trips import BUS

_LITRES_PER_KM, _WEAR_CENTS_PER_KM = 0.1, 6
# By mode: walk, bike, car, bus, taxi. UK Department for Energy Security and Net Zero, conversion factors 2024: the
# average car and the regular taxi for each vehicle, and the average local bus for each passenger.
_GRAMS_PER_KM = np.array([0, 0, 165.74, 107.72, 206.38])


@dataclass(frozen=True)
class Fares:
    """The cents of a bus ride and of a litre of fuel. Other prices are assumed."""

    bus: float = 200
    fuel: float = 90

    def cents(self, mode: Ints, metres: Floats) -> Floats:
        fixed = np.array([0, 0, 0, self.bus, 350])
        by_km = np.array([0, 0, _WEAR_CENTS_PER_KM + _LITRES_PER_KM * self.fuel, 0, 170])
        return fixed[mode] * (metres > 0) + by_km[mode] * metres / 1000

    def cents_and_grams(self, mode: Ints, party: Ints, ridden: Floats, empty: Floats) -> tuple[Ints, Floats]:
        """Each trip's cost in cents and in grams of CO2, from the metres ridden and those a taxi drove empty."""
        payers = np.where(mode == BUS, party, 1)
        cents = np.round(self.cents(mode, ridden) * payers).astype(np.int64)
        return cents, _GRAMS_PER_KM[mode] * (ridden + empty) / 1000 * payers
