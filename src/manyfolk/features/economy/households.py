"""Households earn, and spend by a buffer-stock rule: their usual income, and part of any savings beyond their aim."""

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.features.economy import bank, firms, government
from manyfolk.features.economy.ledger import GOVERNMENT, Ledger
from manyfolk.features.economy.period import Period
from manyfolk.features.economy.standing import SHORT, TIGHT, standing_of
from manyfolk.features.economy.state import State

_WEEKS_A_MONTH = 52 / 12


def earn(state: State, ledger: Ledger, period: Period) -> None:
    """Pays a period's wages, dividends and transfers, withholds taxes, and records the income measures."""
    life, prices, time = state.life, state.price_level, period.time
    labour = state.effort * state.employed
    full_wages = state.pay * labour * state.wage[state.employer]
    unearned = firms.pay_dividends(state, ledger, time) + government.pay_transfers(state, ledger, time)
    wages = ledger.pay("wage", ledger.firms[state.employer], ledger.people, full_wages * period.work)

    # Tax goes by a whole month, so that one long shift is not taxed as if every day were like it.
    gross = (full_wages + unearned / time) / prices
    withheld = government.tax_share(state, gross)
    taxes = ledger.pay("income_tax", ledger.people, GOVERNMENT, withheld * (wages + unearned))
    gains = government.pay_basic_income(state, ledger, time, gross * (1 - withheld))
    interest = bank.real_return(state) * 100 * state.savings
    state.transfer = gains / prices / time
    state.income = gross * (1 - withheld) + state.transfer + interest

    net = (wages + unearned - taxes + gains) / prices + interest * time
    unexpected = (net - period.travel_cents) / 100 - state.usual_income * time
    state.usual_income += unexpected / state.parameters.income_lag
    life.measure("net_income", net / 100)
    life.measure("earnings", wages / prices / 100)
    life.measure("hours_worked", state.hours * labour * period.work)
    life.measure("employed", state.employed)


def hours_kept(state: State) -> Floats:
    """The share of their usual hours that people work, given their basic income net of the levy."""
    given_up = state.parameters.transfer_leisure * _WEEKS_A_MONTH * state.transfer / 100_000
    return (1 - given_up / state.hours).clip(0.1, 1.25)


def budgets(state: State, spending_factor: Floats | float) -> Floats:
    """Each household's planned spending, in real cents a month. `spending_factor` is the model's adjustment."""
    aim = state.buffer_months * state.usual_income + state.parameters.transfer_saved * state.transfer / 100
    spare = state.savings - aim
    mood = np.exp(state.confidence - state.parameters.thrift * bank.tightness(state))
    return 100 * (state.usual_income + spare / state.parameters.savings_lag).clip(0) * mood * spending_factor


def update_savings(state: State, balances: Ints) -> None:
    state.savings = balances / state.price_level / 100
    review_standing(state)


def review_standing(state: State) -> None:
    """Updates each household's standing, and gives a memory to any that fell short of its bills or caught up."""
    life, before = state.life, state.standing
    state.standing = standing_of(state.income, state.accustomed, state.unemployed, state.parameters)
    fell_short = (state.standing == SHORT) & (before >= TIGHT)
    caught_up = (state.standing >= TIGHT) & (before == SHORT)
    life.minds.experience(np.flatnonzero(fell_short), state.events.fell_short, life.second)
    life.minds.experience(np.flatnonzero(caught_up), state.events.caught_up, life.second)
