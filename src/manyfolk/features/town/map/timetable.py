"""When each bus runs from each stop to the next."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags, Floats, Ints
from manyfolk.features.town.map.geometry import lengths

HOP = np.dtype(
    [
        *((name, np.int64) for name in ("leaves", "arrives", "start", "end", "run", "service")),
        ("metres", np.float64),
        ("boards", np.bool_),
        ("alights", np.bool_),
        ("connects", np.bool_),
    ],
    align=True,
)
CHANGE_SECONDS = 60.0
_LONGEST_HEADWAY = 3600


@dataclass(frozen=True)
class Timetable:
    """A town's bus timetable, as hops from one stop to the next.

    `hops` are `HOP` records, whose seconds count from the midnight that begins their service day. Where a hop
    `connects`, its bus goes on as another run or another waits for it, so a change takes no time.

    A run is one vehicle's journey. Its service runs on `weekdays[service]` between the two day numbers of
    `spans[service]`, except as `exceptions` (day, service, runs) say. Day 0 is the map's `start`.
    """

    stops: Floats
    hops: np.ndarray
    weekdays: Flags
    spans: Ints
    exceptions: Ints

    @property
    def dated_services(self) -> Ints:
        """The numbers of the services that run on any day at all."""
        return np.union1d(np.flatnonzero(self.weekdays.any(axis=1)), self.exceptions[self.exceptions[:, 2] == 1, 1])

    def hops_on(self, day: int, weekday: int) -> np.ndarray:
        """The hops of the services that run on this day of the run, which is this day of the week."""
        running = self.weekdays[:, weekday] & (self.spans[:, 0] <= day) & (day <= self.spans[:, 1])
        changed = self.exceptions[self.exceptions[:, 0] == day]
        running[changed[:, 1]] = changed[:, 2]
        return self.hops[running[self.hops["service"]]]


def hops_between(calls: pl.DataFrame, stops: Floats) -> np.ndarray:
    """`HOP` records, from rows of run, service, stop, arrives, leaves, boards, alights and connects, in order."""
    pairs = calls.with_columns(
        pl.col("arrives", "alights", "connects").shift(-1), start="stop", end=pl.col("stop").shift(-1)
    )
    pairs = pairs.filter(pl.col("run") == pl.col("run").shift(-1))
    pairs = pairs.with_columns(metres=lengths(stops[pairs["end"]] - stops[pairs["start"]]))
    hops = np.zeros(len(pairs), dtype=HOP)
    for name in HOP.names or ():
        hops[name] = pairs[name]
    return hops


def at_frequency(hops: np.ndarray, frequency: float) -> np.ndarray:
    """A day's hops with `frequency` runs for each, evenly spaced among those that call at the same stops."""
    table = pl.DataFrame({name: hops[name] for name in ("run", "leaves", "start", "end")}).with_row_index("hop")
    runs = table.group_by("run", maintain_order=True).agg("hop", "start", "end", pl.col("leaves").first())
    parts = [hops[:0]]
    for number, line in enumerate(runs.sort("leaves", maintain_order=True).partition_by("start", "end")):
        starts = line["leaves"].to_numpy()
        headway = min(np.median(np.diff(starts)), _LONGEST_HEADWAY) if len(starts) > 1 else _LONGEST_HEADWAY
        # Lines are thinned out of step, so that one with a single run keeps it as often as it should.
        offset = (number * 0.618 % 1) * (1 / frequency - 1) if frequency < 1 else 0
        for place in np.arange(offset, len(starts) - 1e-9, 1 / frequency):
            before = int(place + 1e-9)
            gap = starts[before + 1] - starts[before] if before + 1 < len(starts) else headway
            run = hops[line["hop"][before].to_numpy()]
            run["run"] = len(parts)
            for name in ("leaves", "arrives"):
                run[name] += round((place - before) * gap)
            parts.append(run)
    return np.concatenate(parts, dtype=HOP)
