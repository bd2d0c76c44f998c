"""Getting about: on foot, by bicycle, car, bus and taxi."""

from manyfolk.worlds.town.travel.travel import Travel
from manyfolk.worlds.town.travel.trips import BIKE, BUS, CAR, FAILURES, MODES, TAXI, WALK, Arrivals, Trips

__all__ = ["BIKE", "BUS", "CAR", "FAILURES", "MODES", "TAXI", "WALK", "Arrivals", "Travel", "Trips"]
