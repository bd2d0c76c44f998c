import hashlib

import polars as pl
import pytest
from pydantic import ValidationError

from manyfolk.core.errors import InputError
from manyfolk.people.vocabulary import LEVELS


def test_the_nation_meets_its_census_margins(nation, shares):
    assert nation.table["person"].to_list() == list(range(100_000))
    assert set(nation.table.columns) == {"person", "weight", "age", *LEVELS}
    for attribute, level, target, achieved in nation.fit.iter_rows():
        assert achieved == pytest.approx(target, abs=2e-4)
        assert shares(nation.table, attribute)[level] == pytest.approx(achieved)
    expected = {"White": 0.672, "Black": 0.124, "Hispanic": 0.133, "Other": 0.071}
    assert shares(nation.table, "race") == pytest.approx(expected, abs=1e-3)


def test_ages_lie_in_their_bands(nation):
    ends = nation.table.group_by("age_group").agg(low=pl.min("age"), high=pl.max("age")).sort("age_group")
    assert ends.select("low", "high").rows() == [(18, 29), (30, 39), (40, 49), (50, 59), (60, 69), (70, 94)]


def test_a_seed_keeps_its_people(build):
    """Users' cached answers depend on who is drawn, so this may change only on purpose."""
    people = build(size=200).table
    assert hashlib.sha256(people.write_csv().encode()).hexdigest()[:12] == "197a6a2418f2"
    assert not people.equals(build(size=200, seed=2).table)


def test_the_reference_people_do_not_depend_on_the_size(build, nation):
    assert build(size=1).reference.equals(nation.reference)


def test_states_are_named_either_way_and_keep_their_sizes(build, shares):
    population = build(state=["texas", "VT"])
    assert population.name == "adults in Texas and Vermont"
    assert shares(population.table, "state") == pytest.approx({"TX": 0.973, "VT": 0.027}, abs=0.002)


def test_dc_is_marked_as_an_estimate(build):
    assert "District of Columbia" in build(state="Washington, D.C.", size=10).notes[0]


@pytest.mark.parametrize("year", [None, 2020])
def test_the_nation_has_its_party_mix_and_employment(build, shares, year):
    """The weighted ANES 2020 has 34.7% Democrats and 31.5% Republicans, and 5.0% who are unemployed or laid off."""
    people = build(year=year, size=50_000).table
    party, employment = shares(people, "party"), shares(people, "employment")
    assert (party["Democrat"], party["Republican"]) == pytest.approx((0.347, 0.315), abs=0.01)
    assert employment["Unemployed"] == pytest.approx(0.05, abs=0.005)
    assert employment["Full-time"] + employment["Part-time"] == pytest.approx(0.62, abs=0.01)


@pytest.mark.parametrize(("state", "least", "most"), [("WY", -0.45, -0.2), ("PA", -0.05, 0.05), ("DC", 0.55, 0.8)])
def test_even_a_small_state_has_its_own_politics(build, shares, state, least, most):
    party = shares(build(state=state).table, "party")
    assert least < party["Democrat"] - party["Republican"] < most


def test_an_early_year_has_people_of_its_own(build, nation):
    early = build(year=2020, size=1000)
    assert "before the 2016 election" in early.notes[0]
    assert early.table.equals(build(year=2016, size=1000).table)
    assert not early.reference.equals(nation.reference)
    assert build(year=2021, size=1).reference.equals(nation.reference)


def test_a_replaced_margin_leaves_the_others(build, nation, shares):
    people = build("us-adults", margins={"sex": {"Women": "70%", "Men": "30%"}}).table
    assert shares(people, "gender") == pytest.approx({"Female": 0.7, "Male": 0.3}, abs=0.002)
    assert shares(people, "race") == pytest.approx(shares(nation.table, "race"), abs=0.002)


def test_a_margin_may_have_broader_bands(build):
    people = build("us-adults", margins={"age": {"18-49": 80, "50+": 20}}).table
    assert (people["age"] < 50).mean() == pytest.approx(0.8, abs=0.002)


def test_a_replaced_party_margin_keeps_its_correlations(build, shares):
    wanted = {"Democrat": 0.3, "Independent": 0.3, "Republican": 0.4}
    people = build("us-adults", margins={"party": wanted}).table
    assert shares(people, "party") == pytest.approx(wanted, abs=0.002)
    assert shares(people.filter(race="Black"), "party")["Republican"] < 0.15


@pytest.mark.parametrize(
    ("block", "message"),
    [
        ({"margins": {"prty": {"Democrat": "100%"}}}, "Did you mean 'party'"),
        ({"margins": {"income": {"Under $50k": 30, "$50k+": 70}}}, "cuts through '.30k-60k' in us-adults"),
        ({"margins": {"sex": {"F": "100%"}, "gender": {"F": "100%"}}}, "repeats that for sex"),
        ({"state": "PA", "margins": {"state": {"PA": 50, "TX": 50}}}, "nobody in the chosen states is 'TX'"),
        ({"margins": {"state": {"PA": "100%"}, "region": {"West": "100%"}}}, "cannot be met"),
        ({"describe": ["agee"]}, "Did you mean 'age'"),
        ({"weight": "w"}, "`weight` is for a file"),
    ],
)
def test_mistakes_are_explained(build, block, message):
    with pytest.raises(InputError, match=message) as caught:
        build("us-adults", **block)
    assert caught.value.key[0] == "people"


def test_misspelt_names_get_the_nearest(build):
    with pytest.raises(ValidationError, match="Did you mean 'Pennsylvania'"):
        build(state="Pensylvania")
    with pytest.raises(InputError, match="Did you mean 'us-adults'"):
        build("us_adult")
