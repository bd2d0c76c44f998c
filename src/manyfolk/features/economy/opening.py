"""Sets an economy going in its steady state, where every budget balances, so that a run needs no warming up."""

import numpy as np

from manyfolk.features.economy import bank, government, labour
from manyfolk.features.economy.ledger import GOVERNMENT, Ledger
from manyfolk.features.economy.livelihoods import Livelihoods
from manyfolk.features.economy.standing import standing_of
from manyfolk.features.economy.state import NO_FIRM, State

_PUBLIC_SHARE = 0.15
"""The government's purchases, as a share of GDP."""


def open_economy(state: State, ledger: Ledger, start: Livelihoods) -> None:
    """Sets every part of the state to its first value, and pays the opening balances."""
    target = state.policy.inflation_target
    state.month = 0
    state.paid_until = state.life.second
    state.expected_inflation = target
    state.interest_rate = bank.NEUTRAL_RATE + target
    state.price_levels = (1 + target) ** (np.arange(-12, 1) / 12)
    state.outlook = state.confidence = state.productivity = 0.0
    state.levy_rate = state.levy_felt = state.output = state.purchased = 0.0
    _open_households(state, start)

    cash = state.parameters.dividend_lag * start.dividends.sum()
    wages, spending = state.pay[state.employed].sum(), state.income.sum()
    costs = wages + start.dividends.sum() - bank.real_return(state) * cash
    # A tax on sales stands for all other taxes, and takes whatever rate balances the budget.
    gdp = max(spending / (1 - _PUBLIC_SHARE), costs)
    state.sales_tax = 1 - costs / gdp
    state.room = gdp - spending
    state.first_gdp = gdp
    state.yield_of_pay = gdp / wages

    state.price, state.wage = np.ones((2, start.firms))
    state.appeal, state.orders, state.size = np.zeros((3, start.firms))
    state.size = labour.staff(state) / wages
    state.expected_orders = gdp * state.size

    ledger.pay("opening", GOVERNMENT, ledger.people, 100 * state.savings)
    ledger.pay("opening", GOVERNMENT, ledger.firms, cash * state.size)
    state.first_debt = float(ledger.total("opening"))


def _open_households(state: State, start: Livelihoods) -> None:
    size = state.life.size
    state.employer, state.unemployed = start.employer.copy(), start.unemployed.copy()
    state.employed = start.employer != NO_FIRM
    state.kept_idle = np.zeros(size, bool)
    state.pay, state.hours, state.shift_minutes = start.pay.copy(), start.hours.copy(), start.shift_minutes.copy()
    state.pension, state.shares = start.pension.copy(), start.dividends.copy()
    state.buffer_months = start.buffer_months(state.parameters.savings_buffer)
    state.effort = np.ones(size)
    state.basic_income = np.zeros(size)
    state.was_paid = np.zeros(size, bool)
    state.transfer = np.zeros(size)

    unearned = start.pension + start.dividends
    gross = (unearned + start.pay * state.employed + government.benefits(state), unearned + start.pay)
    with_interest = 1 / (1 - bank.real_return(state) * state.buffer_months)
    state.income, state.accustomed = (each * (1 - government.tax_share(state, each)) * with_interest for each in gross)
    state.first_kept_share = government.kept_share(state)
    state.usual_income = state.income / 100
    state.savings = state.buffer_months * state.usual_income
    state.standing = standing_of(state.income, state.accustomed, state.unemployed, state.parameters)
