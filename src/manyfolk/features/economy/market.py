"""The market for goods. When orders pass what firms can make, every buyer gets the same share of theirs."""

import numpy as np

from manyfolk.core.arrays import Floats
from manyfolk.features.economy import firms, government
from manyfolk.features.economy.ledger import GOVERNMENT, MARKET, OUTSIDE, Ledger
from manyfolk.features.economy.period import Period
from manyfolk.features.economy.state import State


def trade(state: State, ledger: Ledger, period: Period, budgets: Floats) -> None:
    """Has households and the government buy a period's goods, from the firms and from outside."""
    prices, public = state.price_level, government.purchases(state)
    imports = -state.balances[OUTSIDE] / prices / state.parameters.import_lag
    ordered = max(budgets.sum() + public - imports, 1.0)
    served = float(np.clip(firms.capacity(state).sum() / ordered, 1e-3, 1))
    # Imports make up no shortage: what is held back is a share of the orders that go to firms.
    met = 1 - (1 - served) * ordered / (ordered + imports)

    def spend(kind: str, real_cents: Floats | float) -> Floats:
        purses = state.balances[ledger.people].clip(0)
        return ledger.pay(kind, ledger.people, MARKET, np.minimum(real_cents * prices, purses)) / prices

    spent = spend("travel", period.travel_cents) + spend("spending", budgets * met * period.shopping)
    state.purchased += (
        ledger.pay("public_purchase", GOVERNMENT, MARKET, public * met * prices * period.time)[0] / prices
    )
    ledger.pay("import", MARKET, OUTSIDE, min(imports * prices * period.time, state.balances[MARKET]))
    firms.sell(state, ledger, ordered, served)
    state.life.measure("spending", spent / 100)
