"""The synthetic people, the shipped crosstabs and the readers, against the real census and survey files."""

from functools import cache

import polars as pl
import pytest
from weighting import weighted_ces2016, weighted_ces2020

from manyfolk.people.align import align
from manyfolk.people.crosstabs import shipped_pairs, shipped_questions, shipped_respondents
from manyfolk.people.files import read_table
from manyfolk.people.raking import rake
from manyfolk.people.us_summaries import CENSUS, cell_codes, state_table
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
        return file, aligned.with_columns(weight=rake(aligned, nation.fit))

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


@pytest.fixture(scope="module")
def ces2020(survey_data):
    return weighted_ces2020(survey_data, keep=shipped_questions())


@pytest.mark.parametrize(
    ("drawn", "given"),
    [("party", "race"), ("party", "education"), ("income", "education"), ("employment", "age_group")],
)
def test_correlations_match_ces_2020(ces2020, nation, shares, drawn, given):
    answered = ces2020.drop_nulls(drawn)
    for level in LEVELS[given]:
        real, synthetic = (shares(table.filter(pl.col(given) == level), drawn) for table in (answered, nation.table))
        assert max(abs(synthetic.get(key, 0) - share) for key, share in real.items()) < 0.02


@pytest.mark.parametrize("race", LEVELS["race"])
def test_each_races_party_mix_matches_the_weighted_anes(survey, nation, shares, race):
    file, humans = survey("anes2020.csv.gz")
    real = shares(humans.with_columns(file["weight"]).filter(race=race).drop_nulls("party"), "party")
    synthetic = shares(nation.table.filter(race=race), "party")
    for party in ("Democrat", "Republican"):
        assert synthetic[party] == pytest.approx(real[party], abs=0.03)


def test_politics_match_ces_2016(survey_data, build, nation, shares):
    humans, early = weighted_ces2016(survey_data), build(year=2020, size=100_000).table
    for race in ("White", "Black", "Hispanic"):
        real = shares(humans.filter(race=race).drop_nulls("party"), "party")
        assert shares(early.filter(race=race), "party") == pytest.approx(real, abs=0.02)
    for party in ("Democrat", "Independent", "Republican"):
        real = shares(humans.filter(party=party).drop_nulls("ideology"), "ideology")
        for people in (early, nation.table):
            assert shares(people.filter(party=party), "ideology") == pytest.approx(real, abs=0.025)


def test_a_state_matches_the_census_table_with_hispanics_of_every_race(survey_data, shares):
    census = pl.read_csv(survey_data / "census" / "acs2018_citizen_adults.csv").filter(state="CA")
    cells = {name: [LEVELS[name][code] for code in codes] for name, codes in cell_codes(CENSUS[1:]).items()}
    real, fitted = census.rename({"count": "weight"}), pl.DataFrame(cells | {"weight": state_table("CA", 2016)})
    for attribute in ("gender", "age_group"):
        assert shares(fitted, attribute) == pytest.approx(shares(real, attribute), abs=0.001)
    assert shares(fitted, "race")["White"] == pytest.approx(shares(real, "race")["White"], abs=0.001)
    # The table's own Hispanic share, of white Hispanics alone, is 17%.
    assert shares(fitted, "race")["Hispanic"] == pytest.approx(0.3, abs=0.01)


@pytest.mark.parametrize("question", shipped_questions())
def test_shipped_crosstabs_match_the_real_file(ces2020, shares, question):
    shipped, answer = shipped_respondents(question), pl.col(f"raw_{question}").cast(pl.String)
    real = ces2020.with_columns(answer=answer).filter(answer.is_in(set(shipped["answer"])))
    assert shipped.height == real.height
    for party in LEVELS["party"]:
        expected = shares(real.filter(party=party), "answer")
        assert shares(shipped.filter(party=party), "answer") == pytest.approx(expected, abs=1e-4)


def test_shipped_pairs_match_the_real_file(ces2020):
    real = ces2020.filter(party="Independent", raw_vote_2020="Donald Trump", raw_decrease_police="Support")
    cell = shipped_pairs("vote_2020", "decrease_police").filter(
        party="Independent", first="Donald Trump", second="Support"
    )
    assert cell["respondents"].item() == real.height
    assert cell["weight_sum"].item() == pytest.approx(real["weight"].sum(), rel=1e-3)
