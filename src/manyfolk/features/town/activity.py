"""Chooses each person's next activity: from their routine, shifted by their state of mind, unless a need interrupts."""

import numpy as np

from manyfolk.core.arrays import Flags, Ints
from manyfolk.core.clock import HOUR, TICK
from manyfolk.core.randomness import pick
from manyfolk.engine.simulation.life import IN_WORK, Life
from manyfolk.features.town.base_rates.base_rates import BaseRates
from manyfolk.features.town.base_rates.routines import (
    ACTIVITIES,
    CHORES,
    LEISURE,
    MEAL,
    SLEEP,
    SLOT_MINUTES,
    SLOTS,
    WORK,
)
from manyfolk.features.town.decisions import ACTIVITY
from manyfolk.features.town.habits import habitual_draw
from manyfolk.features.town.parameters import TownParameters
from manyfolk.minds.needs import FATIGUE, HUNGER, LONELINESS, NO_NEED, change_needs, prioritise
from manyfolk.stats.logits import from_logits

PHASES = SLOT_MINUTES * 60 // TICK
"""The steps in a half hour. A share of the people begin theirs at each step, so that not all leave at once."""
LEFT_WORK = "(left work)"
"""The name of the column that marks people whom the timeline has taken out of work."""
DAY_TYPE = "(day type)"
"""The name of the column that says whether each person lives today as a weekday (0) or as a day off (1)."""
ALONE, WITH_HOUSEHOLD, OUT = range(3)
"""The codes of the column `company`."""


def need_changes(times: TownParameters) -> np.ndarray:
    """[need, activity x company]: how much each need changes in an hour.

    Routines already hold the response to an ordinary day's hunger and fatigue, so those grow too slowly to be felt.
    """
    changes = np.zeros((4, len(ACTIVITIES), 3), np.float32)
    hunger, fatigue, unease, loneliness = changes
    hunger[:] = 1 / times.hunger_rise
    hunger[SLEEP] = 1 / times.hunger_rise_asleep
    hunger[MEAL] = -60 / times.hunger_relief
    fatigue[:] = 1 / times.fatigue_rise
    fatigue[SLEEP] = -1 / times.fatigue_relief
    unease[:] = -1 / times.unease_relief
    unease[:, OUT] = 1 / times.unease_rise
    loneliness[:, ALONE] = 1 / times.loneliness_rise
    loneliness[:, WITH_HOUSEHOLD] = -1 / times.loneliness_relief_at_home
    loneliness[:, OUT] = -1 / times.loneliness_relief_out
    loneliness[SLEEP] = 0
    return changes.reshape(4, -1)


def interruptions() -> np.ndarray:
    """[pressing need, planned activity]: the activity that is done instead. No need wakes a sleeper."""
    wanted = np.tile(np.arange(len(ACTIVITIES), dtype=np.int8), (NO_NEED + 1, 1))
    wanted[HUNGER, SLEEP + 1 :] = MEAL
    wanted[FATIGUE] = SLEEP
    wanted[LONELINESS, CHORES] = LEISURE
    return wanted


_WANTED = interruptions().ravel()


def slot_at(life: Life) -> int:
    """The number of the day's half hour in which the present step ends."""
    return min((life.since_dawn + TICK) // (SLOT_MINUTES * 60), SLOTS - 1)


def start_activities(life: Life) -> None:
    """Adds the columns that track activities, with everyone asleep."""
    life.columns |= {name: np.full(life.size, SLEEP, np.int8) for name in ("planned", "wanted", "activity", "routine")}
    life.columns["company"] = np.full(life.size, ALONE, np.int8)
    life.columns["phase"] = (life.uniform_draw(slice(None), "phase") * PHASES).astype(np.int8)
    life.columns["had"] = np.zeros((life.size, len(ACTIVITIES)), np.float32)
    life.columns[LEFT_WORK] = np.zeros(life.size, bool)
    life.columns[DAY_TYPE] = np.zeros(life.size, np.int8)


def lost_job(life: Life, rows: Ints) -> Flags:
    """Which of these people have lost their job.

    They must not draw the activity `work`: the diaries of people with no job hold odd jobs, which would otherwise send
    them to their old workplace.
    """
    if IN_WORK not in life.columns:
        return life.columns[LEFT_WORK][rows]
    return life.columns[LEFT_WORK][rows] | (life.columns[IN_WORK][rows] == 0)


def begin_routine(life: Life, base_rates: BaseRates, share_off: float) -> None:
    """Draws who has a new day off, and everyone's routine, and clears their time spent on each activity."""
    life.columns[DAY_TYPE][:] = life.uniform_draw(slice(None), "day off") < share_off
    draw_routine(life, base_rates, slice(None))
    life.columns["had"][:] = 0


def draw_routine(life: Life, base_rates: BaseRates, rows: Ints | slice) -> None:
    """Draws a routine for each of these people, from the chances of their stratum."""
    day_types = life.columns[DAY_TYPE][rows]
    chances = base_rates.routines.chances[day_types, life.columns["stratum"][rows]]
    draws = np.choose(day_types, [habitual_draw(life, rows, "routine", own) for own in (0, 1)])
    life.columns["routine"][rows] = pick(chances, draws)


def change_routine(life: Life, base_rates: BaseRates, rows: Ints) -> None:
    """Gives these people a new routine during a day, as if they had kept to it so far, so that none makes up time."""
    draw_routine(life, base_rates, rows)
    so_far = base_rates.routines.shares[: slot_at(life) + 1].sum(axis=0)
    life.columns["had"][rows] = so_far[life.columns["routine"][rows]]


def follow_routine(life: Life, base_rates: BaseRates) -> None:
    """Draws the next planned activity of the people whose half hour begins at this step."""
    columns = life.columns
    slot, phase = divmod(life.since_dawn // TICK + 1, PHASES)
    if slot == SLOTS or (slot == 0 and life.since_dawn):
        return
    rows = np.flatnonzero(columns["phase"] == phase) if slot else np.arange(life.size)
    logits = base_rates.routines.next_logits(
        slot, columns["routine"][rows].astype(int), columns["planned"][rows], columns["had"][rows]
    )
    logits += life.minds.logit_shift(ACTIVITY, rows, life.second)
    logits[lost_job(life, rows), WORK] = -np.inf
    planned = pick(from_logits(logits), habitual_draw(life, rows, "activity", slot // base_rates.slots_per_draw))
    columns["planned"][rows] = planned
    columns["had"][rows, planned] += 1


def apply_needs(life: Life) -> None:
    """Updates everyone's needs by one step, and sets `wanted` to the planned activity or to what a need demands."""
    columns = life.columns
    doing = np.where(columns["activity"] < len(ACTIVITIES), columns["activity"], np.int8(CHORES))
    changes = need_changes(life.parameters[TownParameters]) * np.float32(TICK / HOUR)
    change_needs(columns, changes, doing * 3 + columns["company"])
    columns["stirred"][prioritise(columns, life.minds.parameters.need_met)] = True
    columns["wanted"][:] = _WANTED.take(columns["need"] * len(ACTIVITIES) + columns["planned"])
