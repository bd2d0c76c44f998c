"""The statistics bureau. It publishes each month's figures, and stops a run whose figures have run away."""

from collections.abc import Mapping
from math import inf

import numpy as np

from manyfolk.core.arrays import Floats
from manyfolk.core.errors import RunStopped
from manyfolk.features.economy.ledger import GOVERNMENT
from manyfolk.features.economy.state import State

_BUDGET = "basic_income, funding, brackets and unemployment_benefit"
_MONEY = (
    "basic_income, funding, brackets, inflation_target, inflation_weight, shocks, and any set of employment or income"
)
_LIMITS = {
    "levy_rate": (0, 1, "basic_income and funding"),
    "inflation": (-0.25, 1, _MONEY),
    "prices": (1, 1e6, _MONEY),
    "unemployment": (0, 0.5, "brackets, inflation_weight, unemployment_weight and shocks"),
    "public_debt": (-inf, 5, _BUDGET),
}
"""The lowest and the highest allowed value of each series, and the settings that bear on it."""


def gini(values: Floats) -> float:
    ranks = 2 * np.arange(len(values)) + 1 - len(values)
    return float(ranks @ np.sort(values) / max(len(values) * values.sum(), 1e-9))


def publish(state: State) -> None:
    """Checks and records the month's series, and resets its running totals."""
    prices = state.price_level
    output = max(state.output, 1.0)
    series = {
        "gdp": 12 * output / 100 / state.life.size,
        "prices": 100 * prices,
        "inflation": state.inflation,
        "unemployment": state.unemployment,
        "real_wages": 100 * float(state.wage @ state.size) / prices,
        "gini": gini(state.income.clip(0)),
        "interest_rate": state.interest_rate,
        "public_debt": float(-state.balances[GOVERNMENT] / prices / (12 * output)),
        "public_purchases": state.purchased / output,
        "levy_rate": state.levy_rate,
    }
    check(state, series)
    # The published rate also counts those whom the timeline keeps out of work.
    series["unemployment"] = float(state.unemployed.sum() / (state.unemployed | state.employed).sum())
    state.life.series.update(series)
    state.output = state.purchased = 0.0


def check(state: State, series: Mapping[str, float]) -> None:
    """Stops the run if any of these figures is past its limit."""
    key = state.life.key
    for name, (least, most, settings) in _LIMITS.items():
        if name in series and not least <= series[name] <= most:
            value = series[name]
            shown = ",.0f" if name == "prices" else ".0%"
            raise RunStopped(
                f"The economy diverged in arm {key.arm!r}, replicate {key.replicate}, month {state.month}: "
                f"{name} is {value:{shown}}, past the limit of {least if value < least else most:{shown}}. "
                f"Look at {settings}."
            )
