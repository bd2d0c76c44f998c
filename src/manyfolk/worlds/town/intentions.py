"""The theory of planned behaviour (Ajzen, 1991), for going out and for each mode.

Attitude, social norm and perceived control each add to the log odds of a behaviour, and are 0 in ordinary times.
"""

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.clock import DAY, HOUR
from manyfolk.worlds.life import Life
from manyfolk.worlds.town.settings import BEHAVIOURS, FACTORS

HALF_LIVES = {"attitude": 14 * DAY, "norm": 6 * HOUR, "control": 2 * DAY}
"""Of the return to 0 or, for a norm, to what the neighbours do. These and the weights below are assumed."""
_CONFORMITY = 0.5
_UNREMARKABLE = 10
"""Choices added to both what the neighbours did and what they usually would, so that a few change nothing."""


def start_intentions(life: Life) -> None:
    life.columns |= {name: np.zeros(life.size, np.float32) for name in FACTORS}
    life.shared["neighbours_did"] = np.zeros((2, len(BEHAVIOURS), life.columns["neighbourhood"].max() + 1))


def intention(life: Life, rows: Ints, behaviour: str) -> Floats:
    return sum((life.columns[f"{factor}_{behaviour}"][rows] for factor in HALF_LIVES), np.zeros(len(rows), np.float32))


def be_seen(life: Life, rows: Ints, behaviour: str, did: Floats, usually: Floats) -> None:
    tallies = life.shared["neighbours_did"][:, BEHAVIOURS.index(behaviour)]
    for tally, values in zip(tallies, (did, usually), strict=True):
        tally += np.bincount(life.columns["neighbourhood"][rows], values, len(tally))


def pass_an_hour(life: Life) -> None:
    life.shared["neighbours_did"] *= 0.5 ** (HOUR / DAY)
    did, usually = life.shared["neighbours_did"] + _UNREMARKABLE
    norms = (_CONFORMITY * np.log(did / usually)).astype(np.float32)
    for behaviour, norm in zip(BEHAVIOURS, norms, strict=True):
        for factor, half_life in HALF_LIVES.items():
            level, kept = life.columns[f"{factor}_{behaviour}"], np.float32(0.5 ** (HOUR / half_life))
            level *= kept
            if factor == "norm":
                level += (1 - kept) * norm[life.columns["neighbourhood"]]
