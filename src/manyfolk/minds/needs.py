"""Four needs. Each runs from 0, satisfied, to 1, at which it interrupts whatever matters less."""

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.minds.columns import Columns

NEEDS = ("hunger", "fatigue", "unease", "loneliness")
"""The names of the needs, in order of priority."""
HUNGER, FATIGUE, UNEASE, LONELINESS, NO_NEED = range(5)
AT_DAWN = (0.3, 0.15, 0.0, 0.3)
"""The level of each need as a simulation begins."""


def start_needs(columns: Columns, size: int) -> None:
    """Adds a column for each need, and the column `need` for the one that is pressing."""
    columns |= {name: np.full(size, level, np.float32) for name, level in zip(NEEDS, AT_DAWN, strict=True)}
    columns["need"] = np.full(size, NO_NEED, np.int8)


def change_needs(columns: Columns, changes: Floats, states: Ints) -> None:
    """Changes everyone's needs by one step. `changes` is [need, state], and `states` has each person's state."""
    for name, change in zip(NEEDS, changes, strict=True):
        level = columns[name]
        level += change.take(states)
        level.clip(0, 1, out=level)


def prioritise(columns: Columns, met: float) -> Ints:
    """Sets the column `need` to each person's first pressing need, and returns the rows in which it changed.

    A need starts pressing at 1, and goes on pressing until it is under `met`.
    """
    current = columns["need"]
    in_need = current != NO_NEED
    for name in NEEDS:
        in_need |= columns[name] >= 1
    rows = np.flatnonzero(in_need)
    before = current[rows]
    pressing = [columns[name][rows] >= np.where(before == need, met, 1) for need, name in enumerate(NEEDS)]
    after = np.select(pressing, range(NO_NEED), NO_NEED)
    current[rows] = after
    return rows[after != before]


def pressure(level: Floats, felt: float) -> Floats:
    """How much a need sways choices: not at all up to `felt`, and fully at 1."""
    return ((level - felt) / (1 - felt)).clip(0)
