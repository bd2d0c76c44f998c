import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from manyfolk.core.errors import RunStopped
from manyfolk.engine.simulation.life import PURCHASES
from manyfolk.features.economy.ledger import apportion

RATES = st.floats(0, 1)
POLICIES = st.fixed_dictionaries(
    {
        "brackets": st.dictionaries(st.integers(0, 300_000), RATES, min_size=1, max_size=4),
        "funding": st.sampled_from(["tax", "debt", "outside"]),
        "unemployment_benefit": RATES,
        "inflation_target": st.floats(0, 0.2),
        "inflation_weight": st.floats(0, 5),
        "unemployment_weight": st.floats(0, 5),
    }
)


def erratic_town(life):
    life.measure("working", 900 * life.random("working") ** 2)
    life.measure("travel_cents", 3000 * life.random("travel"))
    life.columns[PURCHASES] = (4 * life.random("purchases") ** 4).astype(int)


@given(
    first=POLICIES,
    then=POLICIES,
    dollars=st.floats(0, 10_000),
    paid=st.integers(0, 120),
    shocks=st.floats(0, 5),
    firms=st.integers(1, 8),
    monthly=st.booleans(),
)
def test_the_books_balance_under_any_policy(begin, first, then, dollars, paid, shocks, firms, monthly):
    simulation = begin(120, monthly, shocks=shocks, firms=firms, **first)
    town = (lambda life: None) if monthly else erratic_town
    simulation.live(2, town).change(**then).pay(dollars, slice(paid))
    for _ in range(12 if monthly else 32):
        balances, entries = simulation.state.balances.copy(), len(simulation.tables["ledger"])
        try:
            simulation.live(1, town)
        except RunStopped:
            del simulation.tables["ledger"][entries:]
            break
    else:
        balances = simulation.state.balances

    ledger, names = simulation.table("ledger"), simulation.economy.accounts.names.cast(pl.String)
    sides = pl.concat(
        [ledger.select(account="payee", net="cents"), ledger.select(account="payer", net=-pl.col("cents"))]
    )
    totals = dict(sides.group_by("account").sum().rows())
    assert [totals.get(name, 0) for name in names] == balances.tolist()
    assert balances.sum() == 0
    assert totals["bank"] == totals["market"] == 0
    assert ledger["cents"].dtype == pl.Int64 and ledger["cents"].min() > 0
    assert (ledger["payer"] != ledger["payee"]).all()


@given(st.integers(0, 10**13), st.lists(st.floats(0, 1e9), min_size=1, max_size=30).filter(lambda x: sum(x) > 1))
def test_apportioning_loses_no_cent(cents, weights):
    shares = apportion(cents, np.array(weights))
    assert shares.sum() == cents and shares.min() >= 0
    assert np.abs(shares - cents * np.array(weights) / sum(weights)).max() < 1.1


def test_measures_and_gdp_agree_with_the_ledger(begin):
    simulation = begin().live(1)
    assert simulation.paid("sale") == simulation.paid("spending") + simulation.paid("public_purchase")
    assert np.isclose(simulation.series("gdp")[0], 12 * simulation.paid("sale") / 100 / 400)
    assert np.isclose(simulation.measure("earnings").sum(), simulation.paid("wage") / 100)
    assert np.isclose(simulation.measure("spending")[0, 7], simulation.paid("spending", payer="person 7") / 100)
    assert simulation.table("ledger")["time"].max() < simulation.life.now


def test_a_replicate_goes_on_the_same_from_its_saved_columns(begin):
    whole, resumed = begin(funding="outside").pay(500).live(5), begin(funding="outside")
    for name in ("columns", "shared"):
        getattr(resumed.life, name).update({key: np.array(value) for key, value in getattr(whole.life, name).items()})
    resumed.life.second = whole.life.second
    assert resumed.live(4).table("ledger")[-5000:].equals(whole.live(4).table("ledger")[-5000:])
