"""The theory of planned behaviour (Ajzen, 1991), for going out and for each mode.

Attitude, social norm and perceived control each add to the log odds of a behaviour, and are 0 in ordinary times.
"""

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.clock import DAY, HOUR
from manyfolk.engine.simulation.life import Life
from manyfolk.features.town.parameters import TownParameters
from manyfolk.features.town.settings import BEHAVIOURS, FACTORS


def start_intentions(life: Life) -> None:
    life.columns |= {name: np.zeros(life.size, np.float32) for name in FACTORS}
    life.shared["neighbours_did"] = np.zeros((2, len(BEHAVIOURS), life.columns["neighbourhood"].max() + 1))


def intention(life: Life, rows: Ints, behaviour: str) -> Floats:
    parameters, total = life.parameters[TownParameters], np.zeros(len(rows), np.float32)
    total += parameters.attitude_weight * life.columns[f"attitude_{behaviour}"][rows]
    total += parameters.norm_weight * life.columns[f"norm_{behaviour}"][rows]
    total += parameters.control_weight * life.columns[f"control_{behaviour}"][rows]
    return total


def be_seen(life: Life, rows: Ints, behaviour: str, did: Floats, usually: Floats) -> None:
    tallies = life.shared["neighbours_did"][:, BEHAVIOURS.index(behaviour)]
    for tally, values in zip(tallies, (did, usually), strict=True):
        tally += np.bincount(life.columns["neighbourhood"][rows], values, len(tally))


def pass_an_hour(life: Life) -> None:
    """Each factor returns to 0 or, for a norm, to what the neighbours do."""
    parameters = life.parameters[TownParameters]
    half_lives = {
        "attitude": parameters.attitude_half_life * DAY,
        "norm": parameters.norm_half_life * HOUR,
        "control": parameters.control_half_life * DAY,
    }
    life.shared["neighbours_did"] *= 0.5 ** (HOUR / (parameters.neighbours_half_life * DAY))
    did, usually = life.shared["neighbours_did"] + parameters.neighbours_prior
    norms = (parameters.conformity * np.log(did / usually)).astype(np.float32)
    for behaviour, norm in zip(BEHAVIOURS, norms, strict=True):
        for factor, half_life in half_lives.items():
            level, kept = life.columns[f"{factor}_{behaviour}"], np.float32(0.5 ** (HOUR / half_life))
            level *= kept
            if factor == "norm":
                level += (1 - kept) * norm[life.columns["neighbourhood"]]
