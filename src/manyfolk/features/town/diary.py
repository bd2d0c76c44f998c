"""Records what each person does through the day, and measures each day when it ends."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.clock import moments
from manyfolk.core.grouping import grouped
from manyfolk.engine.simulation.life import Life
from manyfolk.features.town.activity import OUT
from manyfolk.features.town.base_rates.checks import TIME_USE
from manyfolk.features.town.base_rates.routines import ACTIVITIES, SLEEP
from manyfolk.features.town.settings import TALLIES

TRAVEL = "travel"


class Diary:
    """Everyone's episodes of activity and travel, which become the table `episodes` and the daily measures."""

    def __init__(self, life: Life, points: Floats, prompted: Sequence[str]) -> None:
        self._life, self._points, self._prompted = life, points, prompted
        self.doings = (*ACTIVITIES, *prompted, TRAVEL)
        self.travelling = len(self.doings) - 1
        life.worded["activity"] = ("doing", self.doings)
        life.columns["doing"] = np.full(life.size, SLEEP, np.int8)
        life.columns["since"] = np.full(life.size, life.second)
        life.columns["minutes"] = np.zeros((life.size, len(self.doings) + 1), np.float32)
        life.columns["tallies"] = np.zeros((life.size, len(TALLIES)), np.float32)
        self._episodes: list[tuple[Ints, Ints, Ints, Ints]] = []

    def begin_day(self) -> None:
        """Starts a new episode for everyone, of whatever they are already doing."""
        everyone = np.arange(self._life.size)
        self.switch(everyone, np.full(len(everyone), self._life.second), self._life.columns["doing"])

    def switch(self, rows: Ints, seconds: Ints, doing: Ints | int, place: Ints | None = None) -> None:
        """Ends these people's episodes at the given seconds, and begins new ones."""
        columns = self._life.columns
        self._account(rows, seconds)
        columns["doing"][rows] = doing
        if place is not None:
            columns["place"][rows] = place
        at_home = (columns["place"][rows] == columns["home"][rows]) & (columns["doing"][rows] != self.travelling)
        columns["company"][rows] = np.where(at_home, columns["housemates"][rows] > 0, OUT)
        place = columns["place"][rows].astype(np.int32)
        self._episodes.append((rows.astype(np.int32), seconds.astype(np.int32), columns["doing"][rows], place))

    def end_day(self) -> None:
        """Records the day's episodes and measures, and clears the totals for the next day."""
        life, columns = self._life, self._life.columns
        self._account(np.arange(life.size), np.full(life.size, life.second))
        rows, seconds, doing, place = map(np.concatenate, zip(*self._episodes, strict=True))
        self._episodes.clear()
        # Each person's episodes were noted in order of time. Of two that begin at once, the later stands.
        order = grouped(rows, life.size)[0]
        rows, seconds, doing, place = rows[order], seconds[order], doing[order], place[order]
        lasting = np.append((rows[1:] != rows[:-1]) | (seconds[1:] != seconds[:-1]), True)
        episodes = {
            "person": life.ids[rows[lasting]],
            "start": moments(life.start, seconds[lasting]),
            "activity": pl.Series(self.doings, dtype=pl.Categorical).gather(doing[lasting]),
            "place": pl.Series(place[lasting]).set(pl.Series(doing[lasting] == self.travelling), None),
        }
        life.add_rows("episodes", pl.DataFrame(episodes))

        minutes = columns["minutes"]
        for name, code in {**TIME_USE, "travelling": self.travelling, "at_home": -1}.items():
            life.measure(name, minutes[:, code])
        for name, tally in zip(TALLIES, columns["tallies"].T, strict=True):
            life.measure(name, tally)
        self._measure_range(rows, place)
        for code, name in enumerate(self._prompted, len(ACTIVITIES)):
            life.measure(name, minutes[:, code] > 0)
        minutes[:] = 0
        columns["tallies"][:] = 0

    def _account(self, rows: Ints, seconds: Ints) -> None:
        """Adds the minutes of these people's present episodes to their totals. The last column is time at home."""
        columns = self._life.columns
        minutes = (seconds - columns["since"][rows]) / 60
        columns["minutes"][rows, columns["doing"][rows]] += minutes
        columns["minutes"][rows, -1] += minutes * (columns["company"][rows] != OUT)
        columns["since"][rows] = seconds

    def _measure_range(self, rows: Ints, places: Ints) -> None:
        """Measures how many places each person visited, and their root mean square distance from their middle."""
        visits = _without_repeats(np.sort(_without_repeats(rows.astype(np.int64) * len(self._points) + places)))
        rows, places = np.divmod(visits, len(self._points))
        visited, points = np.bincount(rows), self._points[places]
        variance = sum(
            np.bincount(rows, axis**2) / visited - (np.bincount(rows, axis) / visited) ** 2 for axis in points.T
        )
        self._life.measure("places", visited)
        self._life.measure("gyration_km", np.sqrt(np.clip(variance, 0, None)).round() / 1000)


def _without_repeats(values: Ints) -> Ints:
    return values[np.append(True, values[1:] != values[:-1])]
