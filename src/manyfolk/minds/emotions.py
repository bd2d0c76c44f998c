"""Six emotions. Each runs from 0 to 1, jumps at an event, and fades."""

from collections.abc import Mapping

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.minds.columns import Columns

HALF_LIVES = {"joy": 4.0, "sadness": 12.0, "fear": 6.0, "anger": 4.0, "disgust": 2.0, "surprise": 1.0}
"""In hours, and assumed."""
EMOTIONS = tuple(HALF_LIVES)
NOTICED = 0.2


def start_emotions(columns: Columns, size: int) -> None:
    columns |= {name: np.zeros(size, np.float32) for name in EMOTIONS}


def stir(columns: Columns, rows: Ints, jumps: Mapping[str, float]) -> None:
    for name, jump in jumps.items():
        columns[name][rows] += jump * (1 - columns[name][rows])


def fade(columns: Columns, hours: float) -> None:
    for name, half_life in HALF_LIVES.items():
        level = columns[name]
        level *= np.float32(0.5 ** (hours / half_life))
        level *= level > 0.002


def strongest(columns: Columns) -> Ints:
    """Each person's strongest emotion, or one past the last if they notice none."""
    levels: Floats = np.array([columns[name] for name in EMOTIONS])
    return np.where(levels.max(axis=0) >= NOTICED, levels.argmax(axis=0), len(EMOTIONS))
