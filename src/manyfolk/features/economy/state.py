"""All that changes in an economy, as a view of one replicate's arrays. Money is in cents, and flows are monthly.

Real amounts are at the prices of the start.
"""

from typing import Generic, TypeVar

import numpy as np

from manyfolk.core.arrays import Flags, Floats, Ints
from manyfolk.engine.simulation.life import Life
from manyfolk.features.economy.parameters import EconomyParameters
from manyfolk.features.economy.settings import STATES, EconomyPolicy
from manyfolk.features.economy.words import EconomyEvents

NAME = "economy"
NO_FIRM = -1
T = TypeVar("T")


class StateField(Generic[T]):
    """A descriptor that stores its attribute by name in `life.columns` or `life.shared`, for checkpoints."""

    def __init__(self, where: str) -> None:
        self._where = where

    def __set_name__(self, owner: type, name: str) -> None:
        self._key = name if name in STATES else f"({NAME} {name})"

    def __get__(self, state: "State", owner: type) -> T:
        kept = getattr(state.life, self._where)[self._key]
        return kept if kept.ndim else kept.item()

    def __set__(self, state: "State", value: T) -> None:
        getattr(state.life, self._where)[self._key] = np.asarray(value)


class State:
    """The economy's state in one replicate: that of each household, of each firm, and of the whole."""

    # Conditions may read these, in real dollars. `basic_income` is the only one of these that a study may set.
    basic_income = StateField[Floats]("columns")
    usual_income = StateField[Floats]("columns")
    """A moving average of net income, by which people plan."""
    savings = StateField[Floats]("columns")
    employed = StateField[Flags]("columns")
    unemployed = StateField[Flags]("columns")
    standing = StateField[Ints]("columns")

    # Each household has one of these, and amounts are real.
    employer = StateField[Ints]("columns")
    kept_idle = StateField[Flags]("columns")
    """Whether the timeline has made a person unemployed. No firm hires them until it says otherwise."""
    pay = StateField[Floats]("columns")
    """The pay for a person's usual hours, whether or not they have a job just now."""
    hours = StateField[Floats]("columns")
    effort = StateField[Floats]("columns")
    """The hours that a person chooses, as a multiple of their usual hours."""
    shift_minutes = StateField[Floats]("columns")
    """The minutes that a world with places has such a person work on an average day, or 0."""
    pension = StateField[Floats]("columns")
    shares = StateField[Floats]("columns")
    """A household's dividends at the start, by which all later ones are shared out."""
    first_kept_share = StateField[Floats]("columns")
    buffer_months = StateField[Floats]("columns")
    accustomed = StateField[Floats]("columns")
    """The net income that a household's bills are fitted to."""
    income = StateField[Floats]("columns")
    """A household's net income in a month like the present."""
    was_paid = StateField[Flags]("columns")
    """Whether a person had a basic income last period."""
    transfer = StateField[Floats]("columns")
    """A household's basic income in such a month, net of the levy."""

    # Each firm has one of these. Prices and wages begin at 1.
    size = StateField[Floats]("shared")
    """A firm's share of the market at the start."""
    appeal = StateField[Floats]("shared")
    """The shock to demand for a firm's goods, in logs."""
    price = StateField[Floats]("shared")
    wage = StateField[Floats]("shared")
    orders = StateField[Floats]("shared")
    """A firm's real orders so far this month, whether or not they were met."""
    expected_orders = StateField[Floats]("shared")

    # These belong to the whole economy.
    balances = StateField[Ints]("shared")
    month = StateField[int]("shared")
    paid_until = StateField[int]("shared")
    yield_of_pay = StateField[float]("shared")
    """The output of a cent's worth of labour, at the start."""
    productivity = StateField[float]("shared")
    """The shock to output per unit of labour, in logs."""
    outlook = StateField[float]("shared")
    """The shock to households' demand, in logs."""
    confidence = StateField[float]("shared")
    """The part of `outlook` that has reached spending, which follows it with a lag."""
    price_levels = StateField[Floats]("shared")
    """The price level in each of the last twelve months, and then in this one."""
    expected_inflation = StateField[float]("shared")
    interest_rate = StateField[float]("shared")
    sales_tax = StateField[float]("shared")
    levy_rate = StateField[float]("shared")
    levy_felt = StateField[float]("shared")
    """The levy's rate when people last noticed it."""
    first_gdp = StateField[float]("shared")
    first_debt = StateField[float]("shared")
    room = StateField[float]("shared")
    """The real purchases that the budget has had room for, of late."""
    output = StateField[float]("shared")
    """The real output so far this month."""
    purchased = StateField[float]("shared")
    """The government's real purchases so far this month."""

    def __init__(self, life: Life) -> None:
        self.life, self.parameters = life, life.parameters[EconomyParameters]
        self.events = EconomyEvents(self.parameters)

    @property
    def policy(self) -> EconomyPolicy:
        return self.life.policies[NAME]

    @property
    def price_level(self) -> float:
        return float(self.price_levels[-1])

    @property
    def inflation(self) -> float:
        return float(self.price_levels[-1] / self.price_levels[0] - 1)

    @property
    def seeking(self) -> Flags:
        """The unemployed whom firms may hire."""
        return self.unemployed & ~self.kept_idle

    @property
    def unemployment(self) -> float:
        """The unemployment rate that policy responds to. It leaves out people whom the timeline keeps out of work."""
        return float(self.seeking.sum() / max((self.seeking | self.employed).sum(), 1))
