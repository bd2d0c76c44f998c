"""When people go out, where to, how far and by what mode."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from manyfolk.core.arrays import Floats

PERIOD_STARTS = (7, 9, 12, 15, 18, 21)
"""The hours at which each period after the first begins."""
BAND_STARTS = (1000, 3000, 8000)
"""Likewise for distance, in metres of road."""
NEAR_OR_FAR = np.array([[1, 1, 0, 0], [0, 0, 1, 1]])
"""[near or far, band]: the model is asked only which of the two."""
DETOUR = 1.3
"""Road over straight-line distance."""
DESTINATIONS = ("home", "school", "shop", "food", "leisure", "park", "service", "worship")
"""The kinds of place to choose from. Here a home is someone else's."""


@dataclass(frozen=True)
class Outings:
    out: Floats
    """[day type, activity, period]: the log odds of going out for it."""
    by_kind: Floats
    """[day type, employment, age]: added to those."""
    spread: Floats
    """The standard deviation of what a person and a day add."""
    kinds: Floats
    """[activity, destination]."""
    far: Floats
    """[activity, band]."""
    modes: Floats
    """[has a car, band, mode], for trips from home."""
    purposes: Floats
    """[activity]: shares of the trips from home."""
    households: Floats
    """[adults - 1]: shares of households."""
    cars: Floats
    """[adults - 1]: the share that have one."""

    @classmethod
    def from_summary(cls, summary: dict[str, Any]) -> "Outings":
        return cls(**{name: np.array(values, np.float32) for name, values in summary.items()})

    def summary(self) -> dict[str, Any]:
        return {field.name: np.round(getattr(self, field.name).astype(float), 4).tolist() for field in fields(self)}
