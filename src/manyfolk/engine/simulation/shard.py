"""What a user's world sees of a life as it acts: some of the people, or all of them."""

from collections.abc import Callable, Collection, Iterator, MutableMapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from manyfolk.core.arrays import Flags, Floats
from manyfolk.core.errors import InputError
from manyfolk.core.randomness import uniform
from manyfolk.engine.simulation.life import Life
from manyfolk.minds.columns import Columns

Need = tuple[Any, ...]
"""Something that a shard fetches: a name on `Life`, and then any key or arguments."""
Fetch = Callable[[Need], Any]


@dataclass
class Acted:
    """All that one `act` did. Each array has a row for each of the shard's people."""

    columns: Columns = field(default_factory=dict)
    told: Columns = field(default_factory=dict)
    measured: Columns = field(default_factory=dict)


class _Arrays(MutableMapping[str, Any]):
    """A shard's `columns` or `shared`. Arrays are fetched as they are used, so that only those need be sent."""

    def __init__(self, kind: str, names: Collection[str], fetch: Fetch, used: Columns) -> None:
        self._kind, self._names, self._fetch, self._used = kind, dict.fromkeys(names), fetch, used

    def __getitem__(self, name: str) -> Any:
        if name not in self._names:
            raise KeyError(name)
        if name not in self._used:
            self._used[name] = self._fetch((self._kind, name))
        return self._used[name]

    def __setitem__(self, name: str, values: Any) -> None:
        if self._kind == "shared":
            raise InputError(f"A world's `act` changed shared[{name!r}]. Do that in `settle`.")
        self._names[name], self._used[name] = None, values

    def __delitem__(self, name: str) -> None:
        raise InputError(f"A world's `act` removed {name!r}. Do that in `settle`.")

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class Shard:
    """Some of the people, as a world's `act` sees them. It has the public names of `Life`."""

    def __init__(self, life: Life, rows: slice, fetch: Fetch) -> None:
        self._ids, self._key, self._fetch = life.ids[rows], (life.seed, life.replicate), fetch
        self.size, self.now, self.hours, self.acted = len(self._ids), life.now, life.hours, Acted()
        self._second = life.second
        self.columns = _Arrays("columns", life.columns, fetch, self.acted.columns)
        self.shared = _Arrays("shared", life.shared, fetch, {})

    @property
    def people(self) -> pl.DataFrame:
        return self._fetch(("people",))

    def random(self, purpose: str) -> Floats:
        return uniform(self._ids, *self._key, "world", purpose, self._second)

    def choose(
        self,
        question: str,
        options: Sequence[str],
        heard: Sequence[str] = (),
        who: object = None,
        context: object = None,
    ) -> Floats:
        if who is not None or context is not None:
            raise InputError("A world's `act` had people choose with `who` or `context`. Do that in `settle`.")
        return self._fetch(("choose", question, tuple(options), tuple(heard))).copy()

    def write(self, request: str, who: object = None, context: object = None) -> dict[int, str]:
        raise InputError("A world's `act` had people write. Do that in `settle`.")

    def tell(self, who: Flags, text: str) -> None:
        self.acted.told[text] = self.acted.told.get(text, False) | np.broadcast_to(who, self.size).astype(bool)

    def measure(self, name: str, values: ArrayLike) -> None:
        self.acted.measured[name] = np.broadcast_to(values, self.size).astype(np.float32)

    def record(self, table: str, rows: object) -> None:
        raise InputError(f"A world's `act` recorded rows of {table!r}. Do that in `settle`.")
