"""Four needs. Each runs from 0, satisfied, to 1, at which it interrupts whatever matters less."""

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.minds.columns import Columns

NEEDS = ("hunger", "fatigue", "unease", "loneliness")
"""In order of priority."""
HUNGER, FATIGUE, UNEASE, LONELINESS, NO_NEED = range(5)
AT_DAWN = (0.3, 0.15, 0.0, 0.3)


def start_needs(columns: Columns, size: int) -> None:
    columns |= {name: np.full(size, level, np.float32) for name, level in zip(NEEDS, AT_DAWN, strict=True)}
    columns["need"] = np.full(size, NO_NEED, np.int8)


def change_needs(columns: Columns, changes: Floats, states: Ints) -> None:
    """`changes` is [need, state], and `states` says which state each person is in."""
    for name, change in zip(NEEDS, changes, strict=True):
        level = columns[name]
        level += change.take(states)
        level.clip(0, 1, out=level)


def prioritise(columns: Columns, met: float) -> Ints:
    """Sets `need` to the first that is pressing, and gives the people for whom that has changed.

    A need that has interrupted goes on pressing until it is under `met`.
    """
    before = columns["need"]
    anything = before != NO_NEED
    for name in NEEDS:
        anything |= columns[name] >= 1
    rows = np.flatnonzero(anything)
    held = before[rows]
    pressing = [columns[name][rows] >= np.where(held == need, met, 1) for need, name in enumerate(NEEDS)]
    before[rows] = now = np.select(pressing, range(NO_NEED), NO_NEED)
    return rows[now != held]


def pressure(level: Floats, felt: float) -> Floats:
    """How much a need sways choices: not at all up to `felt`, and fully at 1."""
    return ((level - felt) / (1 - felt)).clip(0)
