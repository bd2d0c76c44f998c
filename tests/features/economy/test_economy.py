import numpy as np
import polars as pl
import pytest

from manyfolk.core.errors import InputError
from manyfolk.engine.simulation.life import PURCHASES
from manyfolk.features.economy.bureau import gini
from manyfolk.features.economy.relations import quarterly_relations, relations
from manyfolk.features.economy.settings import MEASURES, SERIES, STATES
from manyfolk.features.economy.us import us_economy


def test_it_gives_all_that_it_names(begin):
    simulation = begin().live(1)
    assert simulation.periods[0].keys() == MEASURES.keys() and simulation.months[0].keys() == SERIES.keys()
    assert set(STATES) <= set(simulation.life.state_table().columns)
    assert set(STATES) - simulation.life.private == {"basic_income"}
    assert set(simulation.life.state_table()["standing"]) == {
        "out of work",
        "short",
        "tight",
        "comfortable",
        "well off",
    }


def test_without_shocks_it_stays_where_it_began(begin):
    simulation = begin(3000, shocks=0).live(120)
    assert simulation.series("gdp") == pytest.approx(simulation.series("gdp")[0], rel=0.01)
    assert simulation.series("unemployment").mean() == pytest.approx(0.05, abs=0.001)
    assert simulation.series("unemployment") == pytest.approx(0.05, abs=0.01)
    assert simulation.series("inflation") == pytest.approx(0.02, abs=0.003)
    assert simulation.series("public_debt") == pytest.approx(simulation.series("public_debt")[0], abs=0.01)


@pytest.mark.parametrize("size", [300, 2000])
def test_fifty_years_stay_plausible_and_show_okun_and_phillips(begin, size):
    simulation = begin(size).live(600)
    gdp, unemployment, prices, inflation = map(simulation.series, ("gdp", "unemployment", "prices", "inflation"))
    assert 0.02 < unemployment.min() < 0.04 and 0.06 < unemployment.max() < 0.12
    assert inflation.min() > -0.02 and inflation.max() < 0.06
    assert np.ptp(simulation.series("public_debt")) < 0.25
    assert all(line.correlation < -0.15 for line in relations(gdp, unemployment, prices).values())


def test_arms_share_their_random_draws_and_replicates_do_not(begin):
    control, other = begin().live(24), begin(replicate=1).live(24)
    nudged = begin(funding="outside").pay(1, 0).live(24)
    assert (nudged.measure("employed") == control.measure("employed")).mean() > 0.995
    assert (other.measure("employed") == control.measure("employed")).mean() < 0.98


def test_incomes_follow_peoples_bands_and_work_their_employment(begin):
    simulation = begin(2000).live(1)
    people = simulation.life.people.with_columns(pl.Series(name, simulation.measure(name)[0]) for name in MEASURES)
    by_band = people.group_by("income").agg(pl.col("net_income").mean() * 12).sort("income")["net_income"]
    assert by_band.is_sorted() and 15_000 < by_band[0] < 30_000 < by_band[1] < 60_000
    hours = dict(people.group_by("employment").agg(pl.col("hours_worked").mean()).rows())
    assert (hours["Full-time"], hours["Part-time"], hours["Retired"]) == (173, 87, 0)


@pytest.mark.parametrize("columns", [{}, {"employment": "Full-time"}, {"age": 45, "income": "Under $30k"}])
def test_people_who_lack_attributes_still_begin_steady(begin, columns):
    people = pl.DataFrame({"person": range(1000)}).with_columns(**{k: pl.lit(v) for k, v in columns.items()})
    simulation = begin(people, shocks=0).live(36)
    assert simulation.series("unemployment") == pytest.approx(0.05, abs=0.012)


def test_too_few_workers_or_too_many_firms_are_refused(begin):
    with pytest.raises(InputError, match="at least 20 people in work, and these have 0"):
        begin(pl.DataFrame({"person": range(500), "employment": "Retired"}))
    with pytest.raises(InputError, match="firms at most") as refusal:
        begin(firms=300)
    assert refusal.value.key == ("worlds", "economy", "firms")


def test_the_days_of_a_month_add_up_to_it(begin):
    month, days = begin().live(1), begin(monthly=False).live(29)
    assert not days.months
    assert days.live(1).series("gdp") == pytest.approx(month.series("gdp"), rel=0.005)
    for name in ("net_income", "spending", "hours_worked"):
        assert days.measure(name).sum() == pytest.approx(month.measure(name).sum(), rel=0.005)


def test_in_a_town_shifts_earn_and_shopping_spends(begin):
    def day(minutes, visits, travel=0):
        def town(life):
            life.measure("working", minutes)
            life.measure("travel_cents", travel)
            life.columns[PURCHASES] = np.full(life.size, visits)

        return begin(monthly=False).live(1, town)

    indoors, short, long = day(0, 0), day(240, 1), day(480, 2, travel=250)
    assert indoors.paid("wage") == 0 < short.paid("wage") == pytest.approx(long.paid("wage") / 2, rel=1e-3)
    assert 0 < indoors.paid("spending") < 0.5 * short.paid("spending") < 0.5 * long.paid("spending")
    assert long.paid("travel") == 400 * 250
    assert indoors.paid("pension") == long.paid("pension")


def test_gini():
    assert gini(np.ones(9)) == 0
    assert gini(np.array([0, 4, 0, 0])) == 0.75


def test_relations_recover_a_known_slope():
    gap = np.sin(np.arange(240) / 9) / 100
    found = relations(np.exp(gap), 0.05 - 0.4 * gap, np.ones(240))
    assert found["okun"].slope == pytest.approx(-0.4, abs=0.002) and len(found["okun"].x) == 76
    assert found.keys() == {"okun"}
    assert relations(*np.random.default_rng(0).random((3, 26))) == {}


def test_the_us_figures_come_from_the_same_method(survey_data):
    table = pl.read_csv(survey_data / "economy" / "us_macro_quarterly.csv").filter(pl.col("quarter") < "2020")
    gdp, jobless, prices = table.select("real_gdp", "unemployment_rate", "cpi").to_numpy().T
    for name, line in quarterly_relations(gdp, jobless / 100, prices).items():
        assert us_economy()["relations"][name]["slope"] == round(line.slope, 3)
