"""The bank: it sets one interest rate, pays it on deposits and charges it on debts."""

import numpy as np

from manyfolk.features.economy.labour import USUAL_UNEMPLOYMENT
from manyfolk.features.economy.ledger import BANK, GOVERNMENT, Ledger
from manyfolk.features.economy.settings import EconomyPolicy
from manyfolk.features.economy.state import State

NEUTRAL_RATE = 0.01
"""The yearly real interest rate that neither slows nor speeds the economy."""


def by_month(yearly: float) -> float:
    """The monthly rate that compounds to a yearly one."""
    return float((1 + yearly) ** (1 / 12) - 1)


def taylor_rate(policy: EconomyPolicy, inflation: float, unemployment: float) -> float:
    lean = policy.inflation_weight * (inflation - policy.inflation_target)
    ease = policy.unemployment_weight * (unemployment - USUAL_UNEMPLOYMENT)
    return max(NEUTRAL_RATE + inflation + lean - ease, 0.0)


def real_return(state: State) -> float:
    """The monthly interest rate, less expected inflation."""
    return by_month(state.interest_rate) - by_month(state.expected_inflation)


def tightness(state: State) -> float:
    """How far the real rate is over the neutral one."""
    return state.interest_rate - state.expected_inflation - NEUTRAL_RATE


def pay_interest(state: State, ledger: Ledger, time: float) -> None:
    """Pays interest on all balances. The government covers the net cost, so that the bank keeps nothing."""
    accounts = np.concatenate([ledger.people, ledger.firms])
    paid = ledger.pay("interest", BANK, accounts, state.balances[accounts] * by_month(state.interest_rate) * time)
    ledger.pay("interest", GOVERNMENT, BANK, paid.sum())


def set_rate(state: State) -> None:
    """Moves the interest rate towards the Taylor rule's, and updates expected inflation."""
    inflation, expected = state.inflation, state.expected_inflation
    aim = taylor_rate(state.policy, inflation, state.unemployment)
    state.interest_rate += (aim - state.interest_rate) / state.parameters.interest_lag
    state.expected_inflation += (inflation - expected) / state.parameters.expectations_lag
    state.expected_inflation += (state.policy.inflation_target - expected) / state.parameters.target_lag
