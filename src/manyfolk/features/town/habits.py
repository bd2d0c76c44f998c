"""Luck that mostly repeats from day to day."""

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.engine.simulation.life import Life
from manyfolk.features.town.parameters import TownParameters


def habitual(life: Life, rows: Ints | slice, *key: str | int) -> Floats:
    today, habit = life.uniform_draw(rows, "today", life.day, *key), life.parameters[TownParameters].habit
    return np.where(today < habit, life.uniform_draw(rows, "usually", *key), (today - habit) / (1 - habit))
