"""How much of a month's work and shopping a day or a month holds."""

from dataclasses import dataclass

import numpy as np

from manyfolk.core.arrays import Floats
from manyfolk.core.calendar import after_months
from manyfolk.core.clock import DAY
from manyfolk.engine.simulation.life import PURCHASES
from manyfolk.features.economy.state import State

FULL_TIME_MINUTES, PART_TIME_MINUTES, ANYONES_MINUTES = 346.0, 184.0, 195.0
"""The minutes that US adults work on an average day in a world with places, weekends and holidays included."""
_VISITS = 0.58
"""The purchases that US adults make on an average day in a world with places."""


@dataclass(frozen=True)
class Period:
    """The time, work and shopping in one day or month, each as a share of an ordinary month's."""

    time: float
    work: Floats | float
    shopping: Floats | float
    travel_cents: Floats | float = 0.0
    """Each person's real spending on travel in the period."""


def period_just_ended(state: State) -> Period:
    """The period since the last pay day. Work and shopping follow what people did, if another world measures that."""
    life = state.life
    days = (after_months(life.start, state.month + 1) - after_months(life.start, state.month)) / DAY
    time = (life.second - state.paid_until) / DAY / days
    work: Floats | float = time
    shopping: Floats | float = time
    if (minutes := life.measured.get("working")) is not None:
        usual = state.shift_minutes
        work = np.divide(minutes, usual * days, out=np.full(life.size, time), where=usual > 0)
    if (visits := life.columns.get(PURCHASES)) is not None:
        in_shops = state.parameters.shopping
        shopping = (1 - in_shops) * time + in_shops * visits / (_VISITS * days)
    return Period(time, work, shopping, life.measured.get("travel_cents", 0.0))
