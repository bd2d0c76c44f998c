"""Work that is done person by person, or trip by trip, and so may be split among processes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeVar

Result = TypeVar("Result")
Workers = int | str
"""How many to start here, or a cluster's address."""


@dataclass(frozen=True)
class Shards:
    """One, which is this process. `engine/cluster` has the kind that uses others."""

    count: int = 1

    def slices(self, size: int, least: int = 1) -> list[slice]:
        """Of `size` rows, with at least `least` in each: fewer would not pay for their journey."""
        count = max(1, min(self.count, size // least))
        return [slice(*ends) for ends in pairwise(size * number // count for number in range(count + 1))]

    def map(self, work: Callable[[Any], Result], shares: Sequence[Any]) -> list[Result]:
        """`work` may be copied, and run twice, so all that it does must be in its result."""
        return [work(share) for share in shares]
