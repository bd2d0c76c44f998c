"""Firms make one good to order, and set their staff, wages and prices by their own order books."""

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.features.economy import labour
from manyfolk.features.economy.bank import by_month
from manyfolk.features.economy.ledger import BANK, GOVERNMENT, MARKET, Ledger, apportion
from manyfolk.features.economy.state import State


def usual_output(state: State) -> Floats:
    return labour.staff(state) * _output_of_labour(state)


def capacity(state: State) -> Floats:
    return state.parameters.capacity * usual_output(state)


def market_shares(state: State) -> Floats:
    """Each firm's share of orders."""
    pull = state.size * np.exp(state.appeal) * (state.price / state.price_level) ** -state.parameters.price_elasticity
    return pull / pull.sum()


def pay_dividends(state: State, ledger: Ledger, time: float) -> Ints:
    """Pays out part of firms' cash, and gives each household's dividend. The bank pools all firms' shares."""
    cash = state.balances[ledger.firms].clip(0)
    paid = ledger.pay("dividend", ledger.firms, BANK, cash * time / state.parameters.dividend_lag)
    return ledger.pay("dividend", BANK, ledger.people, apportion(paid.sum(), state.shares))


def sell(state: State, ledger: Ledger, ordered: float, served: float) -> None:
    """Pays the market's takings to the firms.

    `ordered` is a month's real demand, of which the share `served` is met.
    """
    takings = int(state.balances[MARKET])
    orders, most = market_shares(state), capacity(state)
    demand = orders * ordered * served
    made = np.minimum(demand, most)
    # What one firm cannot make goes to those with room.
    spare = most - made
    made += (demand - made).sum() * spare / max(spare.sum(), 1)
    sales = ledger.pay("sale", MARKET, ledger.firms, apportion(takings, (made * state.price).clip(1e-9)))
    ledger.pay("sales_tax", ledger.firms, GOVERNMENT, state.sales_tax * sales)
    state.output += takings / state.price_level
    state.orders += orders * takings / state.price_level / served


def plan_month(state: State) -> None:
    """Has firms hire, fire, and set next month's prices and wages by the orders that they expect."""
    parameters = state.parameters
    state.expected_orders += (state.orders - state.expected_orders) / parameters.orders_lag
    usual = usual_output(state)
    busy = np.log((state.expected_orders.clip(1) / usual.clip(1)).clip(0.5, 3))
    wanted = (state.expected_orders - usual) / _output_of_labour(state) / parameters.staffing_lag
    shortage = labour.hire_and_fire(state, wanted)

    drift = 1 + by_month(state.expected_inflation)
    aim = state.wage * np.exp(parameters.markup_when_busy * busy - state.productivity)
    state.price *= drift * (aim / state.price) ** (1 / parameters.price_lag)
    lag = np.log(state.wage) @ state.size - np.log(state.wage)
    raised = parameters.raise_to_hire * shortage + parameters.raise_when_busy * busy
    state.wage *= drift * np.exp(raised / 12 + lag / parameters.wage_lag)
    state.price_levels = np.append(state.price_levels[1:], market_shares(state) @ state.price)
    state.orders = np.zeros_like(state.orders)


def _output_of_labour(state: State) -> float:
    return state.yield_of_pay * float(np.exp(state.productivity))
