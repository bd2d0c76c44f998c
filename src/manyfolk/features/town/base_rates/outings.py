"""When people go out, where to, how far and by what mode."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from manyfolk.core.arrays import Floats

PERIOD_STARTS = (7, 9, 12, 15, 18, 21)
"""The hours at which each period after the first begins."""
BAND_STARTS = (1000, 2000, 3000, 5000, 8000, 13_000, 21_000, 40_000)
"""The metres of road at which each distance band after the first begins."""
BAND_METRES = (600, 1500, 2500, 4000, 6400, 10_000, 16_500, 28_000, 55_000)
"""A typical trip of each band."""
NEAR_OR_FAR = np.array([np.less(BAND_METRES, 3000), np.greater(BAND_METRES, 3000)], int)
"""[near or far, band]: which bands count as near and which as far, since the model is asked only that."""
DETOUR = 1.3
"""The usual ratio of road distance to straight-line distance."""
DESTINATIONS = ("home", "school", "shop", "food", "leisure", "park", "service", "worship")
"""The kinds of place to choose from. Here a home is someone else's."""


@dataclass(frozen=True)
class Outings:
    """The base rates of going out: when, where to, how far and by what mode, with households and their cars."""

    out: Floats
    """[day type, activity, period]: the log odds of going out for an activity."""
    by_kind: Floats
    """[day type, employment, age]: what each kind of person adds to the log odds of going out."""
    spread: Floats
    """The standard deviation of what a person and a day add to the log odds of going out."""
    kinds: Floats
    """[activity, destination]: the share of an activity's outings that go to each kind of place."""
    far: Floats
    """[activity, band]: the share of an activity's outings in each distance band."""
    modes: Floats
    """[has a car, band, mode]: each mode's share of the trips from home."""
    purposes: Floats
    """[activity]: each activity's share of the trips from home."""
    households: Floats
    """[adults - 1]: the share of households with each number of adults."""
    cars: Floats
    """[adults - 1]: the share of such households that have a car."""

    def for_modes(self, wanted: Floats) -> "Outings":
        """The outings of a town with these shares of trips by mode. Where more people walk, trips are shorter."""
        with_car = self.households @ self.cars
        modes, factors = np.tensordot([1 - with_car, with_car], self.modes, 1), np.ones(len(wanted))
        for _ in range(50):
            joint = self.far[:, :, None] * modes * factors + 1e-12
            joint /= joint.sum(axis=(1, 2), keepdims=True)
            factors *= wanted / (self.purposes @ joint.sum(axis=1))
        return replace(self, far=joint.sum(axis=2).astype(np.float32))

    @classmethod
    def from_summary(cls, summary: dict[str, Any]) -> "Outings":
        return cls(**{name: np.array(values, np.float32) for name, values in summary.items()})

    def summary(self) -> dict[str, Any]:
        return {field.name: np.round(getattr(self, field.name).astype(float), 4).tolist() for field in fields(self)}
