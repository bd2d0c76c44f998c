"""Six emotions. Each runs from 0 to 1, jumps at an event, and fades."""

from collections.abc import Mapping

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.minds.columns import Columns
from manyfolk.minds.parameters import MindParameters

EMOTIONS = ("joy", "sadness", "fear", "anger", "disgust", "surprise")


def start_emotions(columns: Columns, size: int) -> None:
    """Adds a column of zeros for each emotion."""
    columns |= {name: np.zeros(size, np.float32) for name in EMOTIONS}


def stir(columns: Columns, rows: Ints, jumps: Mapping[str, float]) -> None:
    """Raises each named state of these people, by the given share of its distance from 1."""
    for name, jump in jumps.items():
        columns[name][rows] += jump * (1 - columns[name][rows])


def fade(columns: Columns, hours: float, parameters: MindParameters) -> None:
    """Lets every emotion decay for so many hours, at its own half-life."""
    for name in EMOTIONS:
        level = columns[name]
        level *= np.float32(0.5 ** (hours / parameters.half_life(name)))
        level *= level > 0.002


def strongest(columns: Columns, noticed: float) -> Ints:
    """The index of each person's strongest emotion, or `len(EMOTIONS)` if none reaches `noticed`."""
    levels: Floats = np.array([columns[name] for name in EMOTIONS])
    return np.where(levels.max(axis=0) >= noticed, levels.argmax(axis=0), len(EMOTIONS))
