"""Luck that mostly repeats from day to day."""

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.worlds.life import Life

HABIT = 0.85
"""The share of choices in which a person has their usual luck. It is assumed, and leaves any one day's shares alone."""


def habitual(life: Life, rows: Ints | slice, *key: str | int) -> Floats:
    today = life.luck(rows, "today", life.day, *key)
    return np.where(today < HABIT, life.luck(rows, "usually", *key), (today - HABIT) / (1 - HABIT))
