"""The theory of planned behaviour (Ajzen, 1991), for going out and for each mode.

Attitude, subjective norm and perceived control each add to a behaviour's log odds, and are 0 in ordinary times.
"""

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.clock import DAY, HOUR
from manyfolk.engine.simulation.life import Life
from manyfolk.features.town.parameters import TownParameters
from manyfolk.features.town.settings import BEHAVIOURS, FACTORS


def start_intentions(life: Life) -> None:
    """Adds a column of zeros for each factor of each behaviour, and each neighbourhood's tallies."""
    life.columns |= {name: np.zeros(life.size, np.float32) for name in FACTORS}
    life.shared["neighbours_did"] = np.zeros((2, len(BEHAVIOURS), life.columns["neighbourhood"].max() + 1))


def intention(life: Life, rows: Ints, behaviour: str) -> Floats:
    """What attitude, norm and perceived control together add to each person's log odds of a behaviour."""
    parameters = life.parameters[TownParameters]
    total = np.zeros(len(rows), np.float32)
    total += parameters.attitude_weight * life.columns[f"attitude_{behaviour}"][rows]
    total += parameters.norm_weight * life.columns[f"norm_{behaviour}"][rows]
    total += parameters.control_weight * life.columns[f"control_{behaviour}"][rows]
    return total


def tally_behaviour(life: Life, rows: Ints, behaviour: str, did: Floats, usually: Floats) -> None:
    """Adds what people did, and their usual probability of doing it, to their neighbourhoods' tallies."""
    tallies = life.shared["neighbours_did"][:, BEHAVIOURS.index(behaviour)]
    for tally, values in zip(tallies, (did, usually), strict=True):
        tally += np.bincount(life.columns["neighbourhood"][rows], values, len(tally))


def update_intentions(life: Life) -> None:
    """Moves each factor an hour's way back to 0 or, for a norm, towards what the neighbours do."""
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
            level = life.columns[f"{factor}_{behaviour}"]
            kept = np.float32(0.5 ** (HOUR / half_life))
            level *= kept
            if factor == "norm":
                level += (1 - kept) * norm[life.columns["neighbourhood"]]
