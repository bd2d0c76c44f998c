import numpy as np
import polars as pl
import pytest
from pydantic import ValidationError

from manyfolk.core.errors import RunStopped
from manyfolk.features.economy.bank import taylor_rate
from manyfolk.features.economy.government import income_tax
from manyfolk.features.economy.settings import EconomyPolicy
from manyfolk.features.economy.standing import SHORT


def test_the_default_brackets_give_the_tax_of_a_single_filer_in_2024():
    # On 60,000, 45,400 is taxable: 10% of 11,600 and 12% of 33,800. On 150,000: 1,160 + 4,266 + 11,742.5 + 8,370.
    taxes = income_tax(EconomyPolicy().brackets, np.array([0, 14_600, 20_000, 60_000, 150_000]))
    assert taxes == pytest.approx([0, 0, 540, 5216, 25_538.5])


def test_brackets_are_read_in_any_order_and_may_fall():
    brackets = EconomyPolicy(brackets={"50000": "5%", "10000": "0.2"}).brackets
    assert income_tax(brackets, np.array([9000, 30_000, 70_000])) == pytest.approx([0, 4000, 9000])


def test_a_new_tax_is_withheld_from_the_next_month_on(begin):
    simulation = begin().live(1).change(brackets={0: "30%"})
    simulation.tables.clear()
    simulation.live(1)
    received = simulation.table("ledger").filter(
        pl.col("payee").str.starts_with("person"), pl.col("kind") != "interest"
    )
    assert simulation.paid("income_tax") == pytest.approx(0.3 * received["cents"].sum(), abs=200)


@pytest.mark.parametrize(
    ("inflation", "unemployment", "rate"), [(0.02, 0.05, 0.03), (0.06, 0.05, 0.09), (0.02, 0.07, 0.01), (0, 0.1, 0)]
)
def test_the_taylor_rule(inflation, unemployment, rate):
    assert taylor_rate(EconomyPolicy(), inflation, unemployment) == pytest.approx(rate)


def test_the_bank_pays_a_months_share_of_its_yearly_rate(begin):
    simulation = begin().live(1)
    opening, interest = (simulation.paid(kind, payee="person 3") for kind in ("opening", "interest"))
    assert interest == round(opening * (1.03 ** (1 / 12) - 1))


def test_inflation_follows_a_new_target(begin):
    simulation = begin(1000, shocks=0).change(inflation_target="6%").live(240)
    assert simulation.series("inflation")[-60:].mean() == pytest.approx(0.06, abs=0.005)


def test_the_taylor_rule_steadies_unemployment(begin):
    idle, active = (begin(1000, inflation_weight=w / 2, unemployment_weight=w).live(240) for w in (0, 1))
    assert active.series("unemployment").std() < 0.8 * idle.series("unemployment").std()


def test_a_levy_covers_a_basic_income_to_the_cent_and_narrows_incomes(begin):
    control, paid = begin().live(12), begin(funding="tax").pay(1000).live(12)
    assert paid.paid("levy") == paid.paid("basic_income", payer="government") > 0
    assert paid.series("levy_rate")[0] == pytest.approx(1000 / control.measure("net_income")[0].mean(), rel=0.02)
    assert paid.series("gini")[-1] < control.series("gini")[-1] - 0.05
    assert paid.series("public_debt")[-1] == pytest.approx(control.series("public_debt")[-1], abs=0.03)


def test_a_borrowed_basic_income_raises_debt_and_prices(begin):
    control, paid = begin().live(36), begin(funding="debt").pay(1000).live(36)
    assert paid.paid("levy") == 0
    assert paid.series("public_debt")[-1] > control.series("public_debt")[-1] + 0.1
    assert paid.series("prices")[-1] > 1.05 * control.series("prices")[-1]


def test_a_trial_paid_from_outside_helps_those_paid_and_leaves_the_rest(begin):
    control = begin(2000).live(24)
    chosen = np.flatnonzero(begin(2000).columns["standing"] == SHORT)[:100]
    paid = begin(2000, funding="outside").pay(1000, chosen).live(24)
    gain = (paid.measure("spending") - control.measure("spending"))[12:].mean(axis=0)
    assert paid.paid("basic_income", payer="outside") == paid.paid("basic_income") > 0 == paid.paid("levy")
    assert 700 < gain[chosen].mean() < 1100
    assert abs(np.delete(gain, chosen).mean()) < 30
    assert (paid.columns["standing"][chosen] == SHORT).mean() < 0.1


def test_a_basic_income_keeps_up_with_prices(begin):
    simulation = begin(inflation_target="10%", funding="outside").pay(100, 0).live(25)
    cents = simulation.table("ledger").filter(kind="basic_income")["cents"]
    assert cents.to_numpy() == pytest.approx(100 * simulation.series("prices"), abs=1)


def test_people_remember_changes_once(begin):
    simulation = begin().pay(1000, slice(200)).live(3).pay(0).live(2)
    counts = dict(simulation.table("memories")["text"].value_counts().rows())
    assert counts["I began to get a cash payment every month."] == 200
    assert counts["My monthly cash payment came to an end."] == 200
    assert counts["My taxes went up."] == 400
    assert 5 < counts["I lost my job."] < 40


def test_a_run_that_diverges_says_where(begin):
    simulation = begin(replicate=3, funding="debt").pay(5000)
    with pytest.raises(
        RunStopped, match=r"arm 'control', replicate 3, month (\d+): public_debt is 5\d\d%.*funding"
    ) as e:
        simulation.live(240)
    assert f"month {len(simulation.months)}:" in str(e.value)


def test_runaway_prices_stop_a_run(begin):
    simulation = begin().live(2)
    simulation.state.wage *= 50
    with pytest.raises(RunStopped, match=r"inflation is \d+%, past the limit of 100%.*inflation_target"):
        simulation.live(12)


def test_a_levy_cannot_take_more_than_people_have(begin):
    with pytest.raises(RunStopped, match=r"month 0: levy_rate is \d+%, past the limit of 100%"):
        begin().pay(10_000).live(1)


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ({"brackets": {0: "120%"}}, "A tax rate runs from 0% to 100%, and this is 120%"),
        ({"brackets": {0: "-0.1"}}, "A tax rate runs from 0% to 100%"),
        ({"brackets": {0: "30"}}, "write 30%"),
        ({"brackets": {-5: "10%"}}, "cannot begin at -5 dollars"),
        ({"brackets": {}}, "Give each bracket"),
        ({"unemployment_benefit": "150%"}, "share of lost pay"),
        ({"unemployment_benefit": "nan"}, "finite"),
        ({"inflation_target": "2"}, "write 2%"),
        ({"inflation_target": "low"}, "such as 5%"),
        ({"inflation_weight": "-1"}, "greater than or equal to 0"),
        ({"funding": "printing"}, "'tax', 'debt' or 'outside'"),
        ({"shocks": "2"}, "Extra inputs"),
    ],
)
def test_impossible_policies_are_refused(policy, message):
    with pytest.raises(ValidationError, match=message):
        EconomyPolicy(**policy)
