"""Work that is done person by person, or trip by trip, and so may be split among processes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeVar

Result = TypeVar("Result")
Workers = int | str
"""The number of worker processes to start on this machine, or a cluster's address."""


@dataclass(frozen=True)
class Shards:
    """Runs split work in this process alone. A subclass in `engine/cluster` spreads it over workers."""

    count: int = 1

    def slices(self, size: int, least: int = 1) -> list[slice]:
        """Splits `size` rows among the shards. Each gets at least `least`, since fewer are not worth sending."""
        count = max(1, min(self.count, size // least))
        return [slice(*ends) for ends in pairwise(size * number // count for number in range(count + 1))]

    def map(self, work: Callable[[Any], Result], shares: Sequence[Any]) -> list[Result]:
        """Applies `work` to each share. `work` may be copied and run twice, so it must have no side effects."""
        return [work(share) for share in shares]
