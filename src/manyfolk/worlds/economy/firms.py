"""Firms make one good to order, and set their staff, wages and prices by their own order books."""

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.worlds.economy import labour
from manyfolk.worlds.economy.bank import by_month
from manyfolk.worlds.economy.ledger import BANK, GOVERNMENT, MARKET, Ledger, apportion
from manyfolk.worlds.economy.state import State

MONTHS_OF_CASH = 6
"""A firm pays out its cash over so long, which steadies dividends."""
_STRETCH = 1.15
"""The most that staff can make, over their usual output."""
_ELASTICITY = 3.0
"""Of a firm's orders to its price, against the others'."""
_MONTHS_TO_BELIEVE, _MONTHS_TO_STAFF, _MONTHS_TO_PRICE, _MONTHS_TO_MATCH_WAGES = 2, 3, 6, 24
_RAISE_TO_HIRE, _RAISE_WHEN_BUSY = 0.05, 0.2
"""Yearly wage growth for each further share of vacancies left unfilled, and of orders over usual output."""
_MARKUP_WHEN_BUSY = 0.2


def usual_output(state: State) -> Floats:
    return labour.staff(state) * _output_of_labour(state)


def capacity(state: State) -> Floats:
    return _STRETCH * usual_output(state)


def custom(state: State) -> Floats:
    """Each firm's share of orders."""
    pull = state.size * np.exp(state.appeal) * (state.price / state.price_level) ** -_ELASTICITY
    return pull / pull.sum()


def pay_dividends(state: State, ledger: Ledger, time: float) -> Ints:
    """Each household's. The bank holds their shares, which are spread over all firms alike."""
    paid = ledger.pay("dividend", ledger.firms, BANK, state.balances[ledger.firms].clip(0) * time / MONTHS_OF_CASH)
    return ledger.pay("dividend", BANK, ledger.people, apportion(paid.sum(), state.shares))


def sell(state: State, ledger: Ledger, ordered: float, served: float) -> None:
    """The market's takings go to the firms. `ordered` is a month's real demand, of which the share `served` is met."""
    takings, orders, most = int(state.balances[MARKET]), custom(state), capacity(state)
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
    state.expected_orders += (state.orders - state.expected_orders) / _MONTHS_TO_BELIEVE
    usual = usual_output(state)
    busy = np.log((state.expected_orders.clip(1) / usual.clip(1)).clip(0.5, 3))
    wanted = (state.expected_orders - usual) / _output_of_labour(state) / _MONTHS_TO_STAFF
    shortage = labour.hire_and_fire(state, wanted)

    drift = 1 + by_month(state.expected_inflation)
    aim = state.wage * np.exp(_MARKUP_WHEN_BUSY * busy - state.productivity)
    state.price *= drift * (aim / state.price) ** (1 / _MONTHS_TO_PRICE)
    lag = np.log(state.wage) @ state.size - np.log(state.wage)
    state.wage *= drift * np.exp(
        (_RAISE_TO_HIRE * shortage + _RAISE_WHEN_BUSY * busy) / 12 + lag / _MONTHS_TO_MATCH_WAGES
    )
    state.price_levels = np.append(state.price_levels[1:], custom(state) @ state.price)
    state.orders = np.zeros_like(state.orders)


def _output_of_labour(state: State) -> float:
    return state.yield_of_pay * float(np.exp(state.productivity))
