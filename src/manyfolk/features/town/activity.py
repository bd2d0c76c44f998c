"""What each person wants to do next: their routine, as their mind sways it, unless a need interrupts."""

import numpy as np

from manyfolk.core.arrays import Flags, Ints
from manyfolk.core.clock import HOUR, TICK
from manyfolk.core.randomness import pick
from manyfolk.engine.simulation.life import IN_WORK, Life
from manyfolk.features.town.anchors.anchors import Anchors
from manyfolk.features.town.anchors.routines import ACTIVITIES, CHORES, LEISURE, MEAL, SLEEP, SLOT_MINUTES, SLOTS, WORK
from manyfolk.features.town.decisions import ACTIVITY
from manyfolk.features.town.habits import habitual
from manyfolk.features.town.parameters import TownParameters
from manyfolk.minds.needs import FATIGUE, HUNGER, LONELINESS, NO_NEED, change_needs, prioritise
from manyfolk.stats.logits import from_logits

PHASES = SLOT_MINUTES * 60 // TICK
"""A third of the people begin their half hour at each step, so that they do not all leave at once."""
LEFT_WORK = "(left work)"
"""The column of those whom the timeline has taken out of work."""
ALONE, WITH_HOUSEHOLD, OUT = range(3)


def need_changes(times: TownParameters) -> np.ndarray:
    """[need, activity x company] in an hour.

    Routines already hold the response to an ordinary day's hunger and fatigue, so those grow too slowly to be felt.
    """
    hunger, fatigue, unease, loneliness = changes = np.zeros((4, len(ACTIVITIES), 3), np.float32)
    hunger[:], hunger[SLEEP], hunger[MEAL] = (
        1 / times.hunger_rise,
        1 / times.hunger_rise_asleep,
        -60 / times.hunger_relief,
    )
    fatigue[:], fatigue[SLEEP] = 1 / times.fatigue_rise, -1 / times.fatigue_relief
    unease[:], unease[:, OUT] = -1 / times.unease_relief, 1 / times.unease_rise
    loneliness[:] = 1 / times.loneliness_rise, -1 / times.loneliness_relief_at_home, -1 / times.loneliness_relief_out
    loneliness[SLEEP] = 0
    return changes.reshape(4, -1)


def interruptions() -> np.ndarray:
    """[pressing need, planned activity]: what is done instead. Nothing wakes a sleeper."""
    wanted = np.tile(np.arange(len(ACTIVITIES), dtype=np.int8), (NO_NEED + 1, 1))
    wanted[HUNGER, SLEEP + 1 :], wanted[FATIGUE], wanted[LONELINESS, CHORES] = MEAL, SLEEP, LEISURE
    return wanted


_WANTED = interruptions().ravel()


def slot_at(life: Life) -> int:
    return min((life.since_dawn + TICK) // (SLOT_MINUTES * 60), SLOTS - 1)


def start_activities(life: Life) -> None:
    life.columns |= {name: np.full(life.size, SLEEP, np.int8) for name in ("planned", "wanted", "activity", "routine")}
    life.columns["company"] = np.full(life.size, ALONE, np.int8)
    life.columns["phase"] = (life.uniform_draw(slice(None), "phase") * PHASES).astype(np.int8)
    life.columns["had"] = np.zeros((life.size, len(ACTIVITIES)), np.float32)
    life.columns[LEFT_WORK] = np.zeros(life.size, bool)


def lost_job(life: Life, rows: Ints) -> Flags:
    """The diaries of people with no job hold odd jobs, which the town would place at a workplace that these lost."""
    if IN_WORK not in life.columns:
        return life.columns[LEFT_WORK][rows]
    return life.columns[LEFT_WORK][rows] | (life.columns[IN_WORK][rows] == 0)


def begin_routine(life: Life, anchors: Anchors, day_type: int) -> None:
    draw_routine(life, anchors, day_type, slice(None))
    life.columns["had"][:] = 0


def draw_routine(life: Life, anchors: Anchors, day_type: int, rows: Ints | slice) -> None:
    chances = anchors.routines.chances[day_type][life.columns["stratum"][rows]]
    life.columns["routine"][rows] = pick(chances, habitual(life, rows, "routine", day_type))


def change_routine(life: Life, anchors: Anchors, day_type: int, rows: Ints) -> None:
    """Gives these people a new routine during a day, as if they had kept to it so far, so that none makes up time."""
    draw_routine(life, anchors, day_type, rows)
    so_far = anchors.routines.shares[: slot_at(life) + 1].sum(axis=0)
    life.columns["had"][rows] = so_far[life.columns["routine"][rows]]


def follow_routine(life: Life, anchors: Anchors) -> None:
    """Those whose half hour begins draw its activity."""
    columns, (slot, phase) = life.columns, divmod(life.since_dawn // TICK + 1, PHASES)
    if slot == SLOTS or (slot == 0 and life.since_dawn):
        return
    rows = np.flatnonzero(columns["phase"] == phase) if slot else np.arange(life.size)
    logits = anchors.routines.next_logits(
        slot, columns["routine"][rows].astype(int), columns["planned"][rows], columns["had"][rows]
    )
    logits += life.minds.logit_shift(ACTIVITY, rows, life.second)
    logits[lost_job(life, rows), WORK] = -np.inf
    columns["planned"][rows] = planned = pick(
        from_logits(logits), habitual(life, rows, "activity", slot // anchors.slots_per_draw)
    )
    columns["had"][rows, planned] += 1


def heed_needs(life: Life) -> None:
    columns = life.columns
    doing = np.where(columns["activity"] < len(ACTIVITIES), columns["activity"], np.int8(CHORES))
    changes = need_changes(life.parameters[TownParameters]) * np.float32(TICK / HOUR)
    change_needs(columns, changes, doing * 3 + columns["company"])
    columns["stirred"][prioritise(columns, life.minds.parameters.need_met)] = True
    columns["wanted"][:] = _WANTED.take(columns["need"] * len(ACTIVITIES) + columns["planned"])
