"""The government: it taxes by brackets, pays transfers, and buys what its budget leaves room for."""

from collections.abc import Mapping

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.features.economy import bureau
from manyfolk.features.economy.bank import real_return
from manyfolk.features.economy.labour import USUAL_UNEMPLOYMENT
from manyfolk.features.economy.ledger import GOVERNMENT, OUTSIDE, Ledger, apportion
from manyfolk.features.economy.state import State


def income_tax(brackets: Mapping[float, float], yearly_dollars: Floats) -> Floats:
    lowest, rates = np.array(list(brackets)), np.array(list(brackets.values()))
    return (yearly_dollars[:, None] - lowest).clip(0) @ np.diff(rates, prepend=0)


def tax_share(state: State, income: Floats) -> Floats:
    """The share withheld from a month's real income, as if every month of the year were the same."""
    yearly_dollars = (12 * income / 100).clip(1e-9)
    return income_tax(state.policy.brackets, yearly_dollars) / yearly_dollars


def kept_share(state: State) -> Floats:
    """The share that each person would keep of one more dollar of pay, at the income that they began with."""
    brackets, dollars = state.policy.brackets, 12 * (state.pay + state.shares) / 100
    marginal = np.array([0, *brackets.values()])[np.digitize(dollars, list(brackets))]
    return (1 - marginal) * (1 - state.levy_rate)


def benefits(state: State) -> Floats:
    """Each person's real monthly unemployment benefit."""
    return state.policy.unemployment_benefit * state.pay * state.unemployed


def pay_transfers(state: State, ledger: Ledger, time: float) -> Ints:
    scale = state.price_level * time
    pensions = ledger.pay("pension", GOVERNMENT, ledger.people, state.pension * scale)
    return pensions + ledger.pay("unemployment_benefit", GOVERNMENT, ledger.people, benefits(state) * scale)


def pay_basic_income(state: State, ledger: Ledger, time: float, other_income: Floats) -> Ints:
    """Pays the basic income, and gives each person's gain net of the levy.

    `other_income` is a month's real income, after tax.
    """
    funding = state.policy.funding
    payer = OUTSIDE if funding == "outside" else GOVERNMENT
    paid = ledger.pay("basic_income", payer, ledger.people, 100 * state.basic_income * state.price_level * time)
    state.levy_rate = 100 * state.basic_income.sum() / max(other_income.sum(), 1) if funding == "tax" else 0.0
    bureau.check(state, {"levy_rate": state.levy_rate})
    _tell_of_changes(state)
    if not state.levy_rate:
        return paid
    return paid - ledger.pay("levy", ledger.people, GOVERNMENT, apportion(paid.sum(), other_income))


def purchases(state: State) -> float:
    """The government's real monthly purchases: what its budget has had room for, and less as debt mounts."""
    debt = -state.balances[GOVERNMENT] / state.price_level
    return max(state.room - (debt - state.first_debt) / state.parameters.debt_lag, 0.0)


def review_budget(state: State, ledger: Ledger, time: float) -> None:
    """Updates the budget's room for purchases. A basic income is left out, since its funding is a separate policy."""
    taken = ledger.total("income_tax", "sales_tax") - ledger.total("pension", "unemployment_benefit")
    room = (taken + real_return(state) * state.balances[GOVERNMENT] * time) / state.price_level
    deficit = state.parameters.slump_deficit * (state.unemployment - USUAL_UNEMPLOYMENT) * state.first_gdp
    state.room += (room + (deficit - state.room) * time) / state.parameters.budget_lag


def _tell_of_changes(state: State) -> None:
    """Gives people a memory when their basic income starts or ends, or the levy rises noticeably."""
    life = state.life
    paid = state.basic_income > 0
    life.minds.experience(np.flatnonzero(paid & ~state.was_paid), state.events.payments_began, life.second)
    life.minds.experience(np.flatnonzero(~paid & state.was_paid), state.events.payments_ended, life.second)
    state.was_paid = paid
    rise = state.levy_rate - state.levy_felt
    if abs(rise) > state.parameters.levy_noticed:
        state.levy_felt = state.levy_rate
        if rise > 0:
            life.minds.experience(np.arange(life.size), state.events.levy_rose, life.second)
