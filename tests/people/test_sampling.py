"""Sampling to a distribution: states, subgroups and margins, from us-adults, pools and survey files."""

import polars as pl
import pytest
from pydantic import ValidationError

from manyfolk.cli.population import save_people
from manyfolk.core.errors import InputError
from manyfolk.people.build import as_usual
from manyfolk.people.pool import PoolAbout, save_pool
from manyfolk.people.settings import PeopleSettings
from manyfolk.study.study import CheckedStudy

MORE_HISPANIC = {"race": {"Hispanic": "+5"}}


@pytest.fixture(scope="module")
def pool(nation, tmp_path_factory):
    file = tmp_path_factory.mktemp("pool") / "us.parquet"
    save_people(nation, file)
    return file


@pytest.fixture
def made(tmp_path):
    """Saves a pool of real people, from how many have each combination of the columns."""

    def made(columns, counts):
        rows = [cell for cell, count in counts.items() for _ in range(count)]
        table = pl.DataFrame(rows, columns, orient="row").with_columns(weight=1.0)
        save_pool(table, PoolAbout("members", tuple(columns)), tmp_path / "made.parquet")
        return tmp_path / "made.parquet"

    return made


def test_a_draw_from_a_pool_keeps_its_states_and_their_parties(build, nation, pool):
    drawn = build(pool, size=5000)
    counts = [people.table.group_by("state", "party").len() for people in (nation, drawn)]
    both = counts[0].join(counts[1], on=["state", "party"], how="left").fill_null(0)
    assert (both["len"] / 20 - both["len_right"]).abs().max() < 2
    assert set(drawn.fit["attribute"]) == set(nation.fit["attribute"])
    assert (drawn.fit["achieved"] - drawn.fit["target"]).abs().max() < 0.005
    assert drawn.notes == ()


@pytest.mark.parametrize("size", [1, 37, 95, 100])
def test_no_member_is_drawn_twice_while_others_wait(build, made, size):
    pool = made(["id", "a", "b"], {(row, f"a{row % 7}", f"b{row % 11}"): 1 for row in range(100)})
    assert build(pool, size=size).table["id"].n_unique() == size


def test_the_reference_people_do_not_depend_on_the_size(build, pool):
    references = [build(pool, margins=MORE_HISPANIC, size=size).reference for size in (None, 10, 20_000)]
    assert references[0].equals(references[1]) and references[0].equals(references[2])


def test_a_survey_file_is_narrowed_by_state_and_condition(build, write):
    panel = write("id,State,age\n1,Arizona,70\n2,AZ,30\n3,Ohio,80\n4,,90\n5,az,\n", "panel.csv")
    population = build(panel, state="arizona", where="age >= 65")
    assert population.table["id"].to_list() == [1]
    assert population.name == "respondents from panel.csv in Arizona where age >= 65"


def test_a_subgroup_of_us_adults_still_has_its_size(build, nation, shares):
    where = "age >= 65 and party = 'Republican'"
    population = build(where=where, size=20_000)
    assert population.table.height == population.table.sql(f"select * from self where {where}").height == 20_000
    expected = shares(nation.table.sql(f"select * from self where {where}"), "race")
    assert shares(population.table, "race") == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("saved", [True, False])
def test_arizona_with_five_points_more_hispanic_voters(build, pool, shares, saved):
    source = pool if saved else None
    usual = build(source, state="AZ", size=100_000).table
    changed = build(source, state="AZ", margins=MORE_HISPANIC, size=100_000)
    own = shares(usual, "race")
    giving_way = (1 - own["Hispanic"] - 0.05) / (1 - own["Hispanic"])
    expected = {race: share * giving_way for race, share in own.items()} | {"Hispanic": own["Hispanic"] + 0.05}
    assert set(changed.table["state"]) == {"AZ"}
    assert shares(changed.table, "race") == pytest.approx(expected, abs=2e-4)
    assert f"Hispanic from {own['Hispanic']:.1%} to {expected['Hispanic']:.1%}" in changed.notes[0]

    democrats = sum(share * shares(usual.filter(race=race), "party")["Democrat"] for race, share in expected.items())
    assert democrats > shares(usual, "party")["Democrat"] + 0.003
    assert shares(changed.table, "party")["Democrat"] == pytest.approx(democrats, abs=0.001)


@pytest.mark.parametrize("race", [{"Hispanic": "+4.7"}, {"White": 60, "Black": 12, "Hispanic": 18, "Other": 10}])
def test_a_changed_margin_leaves_the_states_their_sizes(build, nation, pool, shares, race):
    people = build(pool, margins={"race": race}, size=100_000).table
    assert shares(people, "race")["Hispanic"] == pytest.approx(0.18, abs=0.003)
    assert shares(people, "state") == pytest.approx(shares(nation.table, "state"), abs=2e-5)


def test_a_change_keeps_the_states_as_correcting_margins_left_them(build, made, shares):
    counts = {("PA", "F", "Own"): 60, ("PA", "M", "Rent"): 10, ("PA", "M", "Own"): 5, ("PA", "F", "Rent"): 5}
    pool = made(["state", "sex", "home"], counts | {("OH", "M", "Own"): 10, ("OH", "M", "Rent"): 10})
    corrected = {"sex": {"F": 50, "M": 50}}
    usual, changed = (build(pool, margins=corrected | more).table for more in ({}, {"home": {"Rent": "+5"}}))
    assert shares(usual, "state")["OH"] == pytest.approx(0.5 * 20 / 35)
    assert shares(changed, "state") == pytest.approx(shares(usual, "state"))
    assert shares(changed, "home")["Rent"] == pytest.approx(0.30)


def test_a_change_counts_from_the_subgroup_and_may_name_a_band(build, nation, pool):
    women = nation.table.filter(gender="Female")
    people = build(pool, where="gender = 'Female'", margins={"age": {"65+": -4}}, size=50_000).table
    assert (people["age"] >= 65).mean() == pytest.approx((women["age"] >= 65).mean() - 0.04, abs=1e-3)


def test_people_of_unknown_level_give_way_like_the_rest(build, made, shares):
    people = build(made(["home"], {("Own",): 50, ("Rent",): 30, (None,): 20}), margins={"home": {"Own": "+25"}}).table
    assert shares(people.fill_null("?"), "home") == pytest.approx({"Own": 0.75, "Rent": 0.15, "?": 0.1})


def test_a_sign_survives_the_study_file():
    study = CheckedStudy.load({}, assignments=["people.margins={race: {Hispanic: +5}}"], people_only=True)
    assert study.settings.people.signed_margins == MORE_HISPANIC


def test_a_lone_python_number_must_say_what_it_means(build):
    with pytest.raises(ValidationError, match=r"could be a share or a change.*'\+1'"):
        build("us-adults", margins={"race": {"Hispanic": +1}})


@pytest.mark.parametrize(
    ("block", "key", "message"),
    [
        ({"where": "agee > 3"}, "where", "no column 'agee'. Did you mean 'age'"),
        ({"where": "party = 'Democrats'"}, "where", "Did you mean 'Democrat'"),
        ({"where": "age > 200", "state": "AZ"}, "where", "Nobody in us.parquet in Arizona meets"),
        ({"where": "state = 'Arizona'"}, "where", "state holds 'AK', 'AL'"),
        ({"where": "age >"}, "where", "Write a SQL condition"),
        ({"where": "random() < 0.5"}, "where", "other people each time. For fewer, set `size`"),
        ({"where": "age"}, "where", "not a condition"),
        ({"margins": {"race": {"Hispanic": "5"}}}, "race", r"sums to 5, not 100.*'\+5'"),
        ({"margins": {"race": {"Hispanic": +5, "Black": +3}}}, "race", "sums to 8, not 100"),
        ({"margins": {"race": {"Hispanic": +5, "White": -5}}}, "race", "'Hispanic' needs points with a sign"),
        ({"margins": {"race": {"Hispanic": "+lots"}}}, "race", "needs points with a sign"),
        ({"margins": {"race": {"Blak": "+5"}}}, "race", "Did you mean 'Black'"),
        ({"margins": {"race": {"Hispanic": "-20"}}}, "race", "from 13.3% to -6.7%"),
        ({"margins": {"race": {"White": "+25", "Black": "+5"}}}, "race", "109.6% together"),
        ({"margins": {"gender": {"Female": "+5", "Male": "-2"}}}, "gender", r"must sum to 0, not \+3"),
        ({"margins": {"age_group": {"65+": "+5"}}}, "age_group", "cuts through '60-69'"),
        ({"margins": {"Race": {"White": "100%"}, "race": {"Black": "+1"}}}, "race", "given twice"),
        ({"margins": {"home": {"Own": "+5"}}}, "home", "names no column"),
    ],
)
def test_mistakes_name_their_cause(build, pool, block, key, message):
    with pytest.raises(InputError, match=message) as caught:
        build(pool, **block)
    assert caught.value.key[-1] == key


def test_a_state_that_the_pool_lacks_is_named(build, made):
    with pytest.raises(InputError, match=r"Nobody in made\.parquet lives in Utah: its state holds 'OH', 'PA'"):
        build(made(["state"], {("PA",): 1, ("OH",): 1}), state=["PA", "UT"])


def test_a_change_that_the_states_cannot_hold_is_named(build, made):
    pool = made(["state", "home"], {("PA", "Own"): 60, ("OH", "Own"): 20, ("OH", "Rent"): 20})
    with pytest.raises(InputError, match="margin for home cannot be met together with state"):
        build(pool, margins={"home": {"Rent": "+30"}})


def test_a_thin_level_is_named(build, made):
    pool = made(["race"], {("White",): 990, ("Hispanic",): 10})
    [note] = build(pool, margins={"race": {"White": 80, "Hispanic": 20}}, size=1000).notes
    assert "for race=Hispanic, 10 members stand for 200 people" in note and "larger pool" in note
    assert build(pool, margins={"race": {"White": 99, "Hispanic": 1}}, size=1000).notes == ()


def test_a_thin_cell_is_named_though_its_levels_are_ample(build, made):
    pool = made(["sex", "home"], {("F", "Own"): 500, ("M", "Rent"): 500, ("F", "Rent"): 4})
    [note] = build(pool, margins={"sex": {"F": 70, "M": 30}, "home": {"Own": 50, "Rent": 50}}, size=1000).notes
    assert "for sex=F and home=Rent, 4 members stand for 200 people" in note


def test_members_who_are_reused_many_times_are_counted(build, made):
    [note] = build(made(["sex"], {("F",): 50, ("M",): 50}), size=5000).notes
    assert "100 members stand for 5,000 people" in note


def test_as_usual_drops_only_what_ifs(pool, made):
    def block(source, **keys):
        return PeopleSettings.model_validate({"from": source, **keys})

    plain, real = {"gender": {"Female": 50, "Male": 50}}, made(["gender"], {("Female",): 1})
    what_if = {"state": "AZ", "where": "age > 30", "margins": plain | MORE_HISPANIC}
    for source in (None, "us-adults", pool):
        assert as_usual(block(source, **what_if)) == block(source, state="AZ")
    for source in (real, "panel.csv"):
        assert as_usual(block(source, **what_if)) == block(source, state="AZ", margins=plain)
    for unchanged in (block(None, year=2020), block(None, margins=plain), block(real, margins="census.csv")):
        assert as_usual(unchanged) == unchanged
