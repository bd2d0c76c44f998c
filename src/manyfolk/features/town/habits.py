"""Random draws that mostly repeat from day to day, so that people have habits."""

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.engine.simulation.life import Life
from manyfolk.features.town.parameters import TownParameters


def habitual_draw(life: Life, rows: Ints | slice, *key: str | int) -> Floats:
    """A uniform draw for each person: their usual one with probability `habit`, and otherwise a fresh one."""
    today = life.uniform_draw(rows, "today", life.day, *key)
    habit = life.parameters[TownParameters].habit
    # Where today's draw is over `habit`, its excess is rescaled to serve as the fresh one.
    return np.where(today < habit, life.uniform_draw(rows, "usually", *key), (today - habit) / (1 - habit))
