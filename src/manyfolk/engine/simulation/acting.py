"""Has a user's world act: on everyone at once or, where that is slow, shard by shard. Both give the same."""

import time
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, cast

import numpy as np

from manyfolk.core.errors import InputError
from manyfolk.engine.simulation.life import Life, World
from manyfolk.engine.simulation.shard import Acted, Need, Shard

SLOW_SECONDS = 0.05
"""A quicker `act` is not split, since sending its columns to the shards would take longer."""


class _NotSent(BaseException):
    """A shard asked for something that was not sent to it. No `except Exception` in a world may swallow this."""


class Acting:
    """Calls one world's `act` in one replicate, and checks daily that shards give the same as everyone at once."""

    def __init__(self, world: World, life: Life) -> None:
        self._world, self._life = world, life
        self._needs: dict[Need, Any] = {}
        self._people, self._is_slow, self._checked_on = life.people, False, -1

    def __call__(self) -> None:
        life = self._life
        spread = self._by_shards() if self._is_slow and life.shards.count > 1 and self._people is life.people else None
        acted = spread if spread and self._checked_on == life.day else self._at_once()
        if spread and acted is not spread:
            self._check(spread, acted)
        life.columns.update(acted.columns)
        life.measured.update(acted.measured)
        for text in sorted(acted.told):
            life.tell(acted.told[text], text)

    def _at_once(self) -> Acted:
        """Has everyone act in this process, and notes what the shards will need to be sent."""
        life, started = self._life, time.perf_counter()
        self._needs = {need: None for need in self._needs if need[0] != "choose"}

        def fetch(need: Need) -> Any:
            if need[0] == "choose":
                self._needs[need] = life.choose(*need[1:])
            self._needs.setdefault(need)
            return self._value(need)

        acted = _act(self._world, Shard(life, slice(None), fetch))
        assert acted
        self._people, self._is_slow = life.people, time.perf_counter() - started > SLOW_SECONDS
        return acted

    def _by_shards(self) -> Acted | None:
        """Has each shard act by itself. Gives None if one of them lacked something."""
        life, shares = self._life, self._life.shards.slices(self._life.size)
        values = {need: self._value(need) for need in self._needs}
        shards = [Shard(life, rows, partial(_sent, _cut(values, rows))) for rows in shares]
        parts = life.shards.map(partial(_act, self._world), shards)
        return _joined(cast(list[Acted], parts), [shard.size for shard in shards]) if all(parts) else None

    def _value(self, need: Need) -> Any:
        if need[0] == "columns":
            return self._life.columns[need[1]]
        if need[0] == "shared":
            view = np.asarray(self._life.shared[need[1]]).view()
            view.flags.writeable = False
            return view
        return self._life.people if need[0] == "people" else self._needs[need]

    def _check(self, spread: Acted, whole: Acted) -> None:
        self._checked_on = self._life.day
        for kind, arrays in vars(whole).items():
            for name, values in arrays.items():
                other = vars(spread)[kind].get(name)
                if not np.array_equal(
                    values, other, equal_nan=np.asarray(values).dtype.kind == "f" and other is not None
                ):
                    raise InputError(
                        f"{type(self._world).__name__}.act gives another {name!r} when people are split among workers. "
                        "Move whatever looks at other people, or at the world's own attributes, into `settle`."
                    )


def _act(world: World, shard: Shard) -> Acted | None:
    try:
        world.act(cast(Life, shard))
    except _NotSent:
        return None
    return shard.acted


def _sent(values: Mapping[Need, Any], need: Need) -> Any:
    if need not in values:
        raise _NotSent
    return values[need]


def _cut(values: Mapping[Need, Any], rows: slice) -> dict[Need, Any]:
    """The values that one shard needs. Columns are copied, since the step may have to be taken again."""
    cut = {need: value if need[0] == "shared" else value[rows] for need, value in values.items()}
    return {need: value.copy() if need[0] == "columns" else value for need, value in cut.items()}


def _joined(parts: Sequence[Acted], sizes: Sequence[int]) -> Acted | None:
    """Puts the shards' results together. Gives None if they did not all touch the same things."""
    if any((p.columns.keys(), p.measured.keys()) != (parts[0].columns.keys(), parts[0].measured.keys()) for p in parts):
        return None
    return Acted(
        {name: np.concatenate([part.columns[name] for part in parts]) for name in parts[0].columns},
        {
            text: np.concatenate([p.told.get(text, np.zeros(size, bool)) for p, size in zip(parts, sizes, strict=True)])
            for text in {text for part in parts for text in part.told}
        },
        {name: np.concatenate([part.measured[name] for part in parts]) for name in parts[0].measured},
    )
