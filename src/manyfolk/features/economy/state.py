"""All that changes in an economy, as a view of a life's columns. Money is in cents, and flows are by the month.

What is called real is at the prices of the start.
"""

from typing import Any, Generic, TypeVar

import numpy as np

from manyfolk.core.arrays import Flags, Floats, Ints
from manyfolk.engine.simulation.life import Life
from manyfolk.features.economy.parameters import EconomyParameters
from manyfolk.features.economy.settings import STATES, EconomyPolicy
from manyfolk.features.economy.words import Events

NAME = "economy"
NO_FIRM = -1
T = TypeVar("T")


class Kept(Generic[T]):
    """An attribute that lives in `life.columns` or `life.shared`, where checkpoints find it."""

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
    # What conditions read, in real dollars. `basic_income` is the only one of these that a study may set.
    basic_income = Kept[Floats]("columns")
    usual_income = Kept[Floats]("columns")
    """A moving average of net income, by which people plan."""
    savings = Kept[Floats]("columns")
    employed = Kept[Flags]("columns")
    unemployed = Kept[Flags]("columns")
    standing = Kept[Ints]("columns")

    # Of each household, and real.
    employer = Kept[Ints]("columns")
    kept_idle = Kept[Flags]("columns")
    """Whether the timeline has made them unemployed. No firm hires them until it says otherwise."""
    pay = Kept[Floats]("columns")
    """For their usual hours, whether or not they have a job just now."""
    hours = Kept[Floats]("columns")
    effort = Kept[Floats]("columns")
    """The hours that they choose, over the usual."""
    shift_minutes = Kept[Floats]("columns")
    """What a town has people like them work on an average day, or 0."""
    pension = Kept[Floats]("columns")
    shares = Kept[Floats]("columns")
    """Their dividends at the start, by which all later ones are shared out."""
    first_kept_share = Kept[Floats]("columns")
    buffer_months = Kept[Floats]("columns")
    accustomed = Kept[Floats]("columns")
    """The net income that their bills are fitted to."""
    income = Kept[Floats]("columns")
    """Their net income in a month like the present."""
    was_paid = Kept[Flags]("columns")
    """Whether they had a basic income last period."""
    heeded = Kept[Floats]("columns")
    """[person, text of `news`]: how much it still weighs."""

    # Of each firm. Prices and wages begin at 1.
    size = Kept[Floats]("shared")
    """Its share of the market at the start."""
    appeal = Kept[Floats]("shared")
    price = Kept[Floats]("shared")
    wage = Kept[Floats]("shared")
    orders = Kept[Floats]("shared")
    """So far this month, real, and whether or not they were met."""
    expected_orders = Kept[Floats]("shared")

    # Of the whole.
    balances = Kept[Ints]("shared")
    month = Kept[int]("shared")
    paid_until = Kept[int]("shared")
    yield_of_pay = Kept[float]("shared")
    """The output of a cent's worth of labour, at the start."""
    productivity = Kept[float]("shared")
    outlook = Kept[float]("shared")
    confidence = Kept[float]("shared")
    """It follows `outlook`. Like `appeal` and `productivity`, both are shocks, in logs."""
    price_levels = Kept[Floats]("shared")
    """Of the last twelve months, and then this one."""
    expected_inflation = Kept[float]("shared")
    interest_rate = Kept[float]("shared")
    sales_tax = Kept[float]("shared")
    levy_rate = Kept[float]("shared")
    levy_felt = Kept[float]("shared")
    """Its rate when people last noticed it."""
    first_gdp = Kept[float]("shared")
    first_debt = Kept[float]("shared")
    room = Kept[float]("shared")
    """The real purchases that the budget has had room for, of late."""
    output = Kept[float]("shared")
    purchased = Kept[float]("shared")
    """Like `output`, real and so far this month."""
    news = Kept[Any]("shared")
    """The texts about money or jobs that people have been told."""

    def __init__(self, life: Life) -> None:
        self.life, self.parameters = life, life.parameters[EconomyParameters]
        self.events = Events(self.parameters)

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
        """The rate that policy answers to. It leaves out those kept idle, whom no spending could put to work."""
        return float(self.seeking.sum() / max((self.seeking | self.employed).sum(), 1))
