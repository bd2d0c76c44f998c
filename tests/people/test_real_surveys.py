"""The synthetic people, the shipped crosstabs and the readers, against the real census and survey files."""

from functools import cache

import polars as pl
import pytest

from manyfolk.people.align import align
from manyfolk.people.crosstabs import shipped_questions, shipped_respondents
from manyfolk.people.files import read_table
from manyfolk.people.raking import rake_to_census
from manyfolk.people.vocabulary import LEVELS

ANES_COLUMNS = {"age": "V201507x", "gender": "V201600", "race": "V201549x", "education": "V201510", "party": "V201231x"}


@pytest.fixture(scope="module")
def survey(survey_data, nation):
    """A file as it is read, and its respondents in the labels of us-adults, raked."""

    @cache
    def survey(name):
        columns = ANES_COLUMNS if name.endswith(".dta") else {}
        file = read_table(survey_data / "surveys" / name, key=(), columns=columns)
        aligned, _ = align(file, nation.table, list(LEVELS))
        return file, aligned.with_columns(weight=rake_to_census(aligned, nation))

    return survey


@pytest.mark.parametrize(
    ("name", "rows", "lacks"),
    [
        ("ces2016.csv.gz", 64_600, {"education", "employment"}),
        ("ces2020.csv.gz", 61_000, {"ideology"}),
        ("ces2022.csv.gz", 60_000, {"employment", "ideology"}),
        ("anes2020.csv.gz", 8_280, {"employment"}),
        ("anes2020_sample.dta", 7_453, {"state", "region", "income", "employment", "ideology"}),
    ],
)
def test_surveys_align_and_rake_to_the_census(survey, nation, shares, name, rows, lacks):
    _, humans = survey(name)
    assert (humans.height, LEVELS.keys() - humans.columns) == (rows, lacks)
    for attribute in {"gender", "race", "age_group", "education"} - lacks:
        assert humans[attribute].null_count() < 0.05 * rows
        assert shares(humans, attribute) == pytest.approx(shares(nation.table, attribute), abs=0.005)


def test_the_stata_file_loses_its_missing_codes(survey):
    file, _ = survey("anes2020_sample.dta")
    assert (file["age"].min(), file["age"].max(), file["age"].null_count()) == (18, 80, 294)
    assert file["gender"].dtype == pl.Enum(["Male", "Female"])


@pytest.mark.parametrize(
    ("drawn", "given"),
    [("party", "race"), ("party", "education"), ("income", "education"), ("employment", "age_group")],
)
def test_correlations_match_ces_2020(survey, nation, shares, drawn, given):
    answered = survey("ces2020.csv.gz")[1].drop_nulls(drawn)
    humans = answered.with_columns(weight=rake_to_census(answered, nation))
    gaps = []
    for level in LEVELS[given]:
        real, synthetic = (shares(table.filter(pl.col(given) == level), drawn) for table in (humans, nation.table))
        gaps += [abs(synthetic.get(key, 0) - share) for key, share in real.items()]
    # Raking leaves the CES's mix within a level as it is, where the synthetic people have the census's.
    assert max(gaps) < 0.05
    assert sum(gaps) / len(gaps) < 0.012


def test_ideology_follows_party_as_in_ces_2016(survey, nation, shares):
    file, humans = survey("ces2016.csv.gz")
    for party in ("Democrat", "Independent", "Republican"):
        real = shares(humans.with_columns(file["weight"]).filter(party=party), "ideology")
        assert shares(nation.table.filter(party=party), "ideology") == pytest.approx(real, abs=0.025)


@pytest.mark.parametrize("attribute", ["party", "ideology"])
def test_early_politics_match_ces_2016(survey, build, shares, attribute):
    people, humans = build(year=2020, size=100_000).table, survey("ces2016.csv.gz")[1]
    for race in ("White", "Black", "Hispanic"):
        real = shares(humans.filter(race=race), attribute)
        assert shares(people.filter(race=race), attribute) == pytest.approx(real, abs=0.03)


def test_a_state_matches_the_census_table(survey_data, build, shares):
    census = pl.read_csv(survey_data / "census" / "acs2018_citizen_adults.csv").filter(state="GA")
    people = build(state="GA").table
    for attribute in ("race", "gender", "age_group"):
        real = shares(census.rename({"count": "weight"}), attribute)
        assert shares(people, attribute) == pytest.approx(real, abs=0.002)


@pytest.mark.parametrize("question", shipped_questions())
def test_shipped_crosstabs_match_the_real_file(survey, shares, question):
    file, humans = survey("ces2020.csv.gz")
    shipped = shipped_respondents(question)
    real = humans.with_columns(answer=file[question]).filter(pl.col("answer").is_in(set(shipped["answer"])))
    assert shipped.height == real.height
    for party in LEVELS["party"]:
        expected = shares(real.filter(party=party), "answer")
        assert shares(shipped.filter(party=party), "answer") == pytest.approx(expected, abs=1e-4)
