"""What held-out respondents did, as sums that can be reweighted to any people."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.features.town.base_rates.routines import DAY_TYPES, LEISURE, SLEEP, WORK
from manyfolk.features.town.base_rates.strata import by_stratum, cell_sums
from manyfolk.stats.moments import Moments

TIME_USE = {"asleep": SLEEP, "working": WORK, "leisure": LEISURE}
"""The measures, in minutes a day, that diaries check."""
CHECKED = (*TIME_USE, "trips", "trip_km", "departure_hour")
"""The measures that diaries or the travel survey check."""


def moment_sums(values: Floats, weights: Floats, strata: Ints, day_types: Ints, whole: Floats | None = None) -> Floats:
    """[day type, *strata.SHAPE, sum]: the sum of squared weights, then weighted sums of the values' powers 0 to 4.

    `whole` is the full weight of a respondent who is split over several rows.
    """
    squares = weights * (weights if whole is None else whole) / weights.mean() ** 2
    columns = np.column_stack(
        [squares, *(weights / weights.mean() * values.astype(float) ** power for power in range(5))]
    )
    return np.array([cell_sums(strata[day_types == t], columns[day_types == t]) for t in range(len(DAY_TYPES))])


@dataclass(frozen=True)
class Checks:
    """Summaries of the held-out respondents' days, with which a simulated town is compared."""

    sums: dict[str, Floats]
    """The `moment_sums` of each measure."""
    activities: Floats
    """[slot, activity]: the share of respondents doing each activity, on weekdays."""
    departures: Floats | None = None
    """[day type, hour since dawn]: the share of trips that begin in each hour."""
    modes: Floats | None = None
    """The share of trips by each mode."""
    median_km: Floats | None = None

    @classmethod
    def from_summary(cls, summary: dict[str, Any]) -> "Checks":
        sums = {name: np.array(values) for name, values in summary["sums"].items()}
        return cls(sums, *(np.array(summary[name]) for name in ("activities", "departures", "modes", "median_km")))

    def moments(self, measure: str, day_type: int, shares: Floats) -> Moments | None:
        """A measure's mean and variance among the respondents, reweighted to these shares of each stratum."""
        if measure not in self.sums or not self.sums[measure][day_type, ..., 1].any():
            return None
        cells = self.sums[measure][day_type]
        sums = by_stratum(cells, borrowed=1e-4)
        first, second, third, fourth = shares @ (sums[:, 2:] / sums[:, 1:2])
        size = min(
            1 / (np.square(shares) @ (sums[:, 0] / sums[:, 1] ** 2)), cells[..., 1].sum() ** 2 / cells[..., 0].sum()
        )
        size = float(size)
        variance = max(second - first**2, 0)
        kurtosis = fourth - 4 * third * first + 6 * second * first**2 - 3 * first**4
        return Moments(
            first, variance, np.sqrt(variance / size), np.sqrt(max(kurtosis - variance**2, 0) / size), round(size)
        )
