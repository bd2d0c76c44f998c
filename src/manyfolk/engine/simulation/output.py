"""What the simulated replicates recorded, before it is laid out as the run's tables."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import polars as pl

from manyfolk.engine.simulation.life import ReplicateKey
from manyfolk.engine.simulation.methods import WorldMethods
from manyfolk.store.parts import Parts


@dataclass(frozen=True)
class SimulationOutput:
    """The rows of every finished replicate, and the method behind each thing in them."""

    parts: Mapping[ReplicateKey, Parts]
    method: str
    """The leading method, by which every arm was simulated."""
    methods: WorldMethods
    broken: Mapping[str, Collection[int]]
    """By arm, the periods in which a world broke down in any replicate. No result rests on them."""

    def replicate(self, arm: str, number: int) -> Parts:
        """The rows of one replicate by the leading method."""
        return self.parts[ReplicateKey(arm, number, self.method)]

    def by_method(self, arm: str) -> dict[str, list[Parts]]:
        """The rows of each of an arm's replicates, by method."""
        found: dict[str, list[Parts]] = {}
        for key, parts in self.parts.items():
            if key.arm == arm:
                found.setdefault(key.method, []).append(parts)
        return found

    def unbroken(self, table: str, rows: pl.DataFrame, by_period: bool) -> pl.DataFrame:
        """Rows of `estimates`, `effects` or `series`, less those of a broken period or, with no periods, of its arm."""
        first = next(iter(self.parts)).arm
        for arm, periods in self.broken.items():
            own = (pl.col("arm") == arm) | (table == "effects" and arm == first)
            rows = rows.filter(~(own & (pl.col("time").is_in(list(periods)) | (not by_period))))
        return rows
