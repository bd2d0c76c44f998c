"""What the simulated replicates recorded, before it is laid out as the run's tables."""

from collections.abc import Mapping
from dataclasses import dataclass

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
