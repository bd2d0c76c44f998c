"""Six emotions. Each runs from 0 to 1, jumps at an event, and fades."""

from collections.abc import Mapping

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.minds.columns import Columns
from manyfolk.minds.parameters import MindParameters

EMOTIONS = ("joy", "sadness", "fear", "anger", "disgust", "surprise")
_FAINT = 0.002


def start_emotions(columns: Columns, size: int) -> None:
    """Adds a column of zeros for each emotion."""
    columns |= {name: np.zeros(size, np.float32) for name in EMOTIONS}


def stir(columns: Columns, rows: Ints, jumps: Mapping[str, Floats | float]) -> None:
    """Raises each named state of these people, by the given share of its distance from 1."""
    for name, jump in jumps.items():
        columns[name][rows] += jump * (1 - columns[name][rows])


def note_from_text(columns: Columns, rows: Ints, jumps: Mapping[str, Floats | float]) -> None:
    """Notes the part of each emotion that a text is about to stir, so that the text need not count twice."""
    for name, jump in jumps.items():
        if np.any(jump):
            if _from_texts(name) not in columns:
                columns[_from_texts(name)] = np.zeros_like(columns[name])
            columns[_from_texts(name)][rows] += jump * (1 - columns[name][rows])


def lived(columns: Columns, name: str, rows: Ints) -> Floats:
    """The part of an emotion that no text stirred."""
    level, read = columns[name][rows], columns.get(_from_texts(name))
    return level if read is None else np.where(level - read[rows] > _FAINT, level - read[rows], 0)


def _from_texts(name: str) -> str:
    return f"({name} from texts)"


def fade(columns: Columns, hours: float, parameters: MindParameters) -> None:
    """Lets every emotion decay for so many hours, at its own half-life."""
    for name in EMOTIONS:
        for column in {name, _from_texts(name)} & columns.keys():
            level = columns[column]
            level *= np.float32(0.5 ** (hours / parameters.half_life(name)))
            level *= level > _FAINT


def strongest(columns: Columns, noticed: float) -> Ints:
    """The index of each person's strongest emotion, or `len(EMOTIONS)` if none reaches `noticed`."""
    levels: Floats = np.array([columns[name] for name in EMOTIONS])
    return np.where(levels.max(axis=0) >= noticed, levels.argmax(axis=0), len(EMOTIONS))
