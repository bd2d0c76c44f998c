"""Margins in the census's own bands, labels and downloads. All of the counts are made up."""

import polars as pl
import pytest

from manyfolk import InputError
from manyfolk.people.margins import read_margins

SEX_BY_AGE = [
    (0, "Total:", 3000),
    (1, "Male:", 1700),
    (2, "Under 5 years", 500),
    (2, "5 to 17 years", 300),
    (2, "18 and 19 years", 100),
    (2, "20 years", 100),
    (2, "21 to 64 years", 500),
    (2, "65 years and over", 200),
    (1, "Female:", 1300),
    (2, "Under 5 years", 100),
    (2, "5 to 17 years", 100),
    (2, "18 and 19 years", 100),
    (2, "20 years", 0),
    (2, "21 to 64 years", 700),
    (2, "65 years and over", 300),
]
ORIGIN_BY_RACE = [
    (0, "Total:", 1000),
    (1, "Not Hispanic or Latino:", 700),
    (2, "White alone", 400),
    (2, "Black or African American alone", 200),
    (2, "Asian alone", 60),
    (2, "Two or more races:", 40),
    (3, "Two races including Some other race", 10),
    (3, "Two races excluding Some other race, and three or more races", 30),
    (1, "Hispanic or Latino:", 300),
    (2, "White alone", 180),
    (2, "Some other race alone", 120),
]
EMPLOYMENT = [
    (0, "Total:", 1000),
    (1, "In labor force:", 700),
    (2, "Civilian labor force:", 690),
    (3, "Employed", 640),
    (3, "Unemployed", 50),
    (2, "Armed Forces", 10),
    (1, "Not in labor force", 300),
]


def download(rows, places=("Ash County, Utah",), space="\xa0"):
    header = "".join(f',"{place}!!Estimate","{place}!!Margin of Error"' for place in places)
    lines = [f'"{space * 4 * depth}{label}"' + f',"{count:,}","±12"' * len(places) for depth, label, count in rows]
    return "\n".join([f'\ufeff"Label (Grouping)"{header}', *lines])


def zipped(rows):
    names, path = [], []
    for depth, label, _ in rows:
        path = [*path[:depth], label]
        names.append("!!".join(["Estimate", *path]))
    codes = [f"B01001_{place:03}E" for place in range(len(rows))]
    lines = [["GEO_ID", *codes], ["Geography", *names], ["0500000US49001", *(count for *_, count in rows)]]
    return "\n".join("".join(f'"{cell}",' for cell in line) for line in lines)


@pytest.fixture(params=["us-adults", "a pool"])
def people(request, build, nation, tmp_path):
    """The people for some margins, which us-adults and the rows of a file meet in different ways."""
    nation.table.drop("person", "weight").head(20_000).write_parquet(tmp_path / "seed.parquet")
    source = "us-adults" if request.param == "us-adults" else tmp_path / "seed.parquet"
    return lambda margins: build(source, margins=margins, size=4000).table


def share(table, condition):
    return pytest.approx(table.select(pl.sql_expr(condition).mean()).item(), abs=0.004)


@pytest.mark.parametrize("text", [download(SEX_BY_AGE), download(SEX_BY_AGE, space=" "), zipped(SEX_BY_AGE)])
def test_a_download_gives_the_margins_of_its_adults(people, write, text):
    table = people(write(text))
    assert share(table, "gender = 'Male'") == 0.45
    assert [share(table, ages) for ages in ("age < 20", "age = 20", "age >= 65")] == [0.1, 0.05, 0.25]


def test_a_download_may_have_a_title_and_percentages(write):
    header = "Label (Grouping),Utah!!Estimate,Utah!!Margin of Error,Utah!!Percent"
    (margin,) = read_margins(
        write(f"Sex,,,\n{header}\nTotal population,50,2,(X)\n  Male,20,1,40%\n  Female,30,1,60%\n")
    )
    assert (margin.attribute, margin.levels, list(margin.shares)) == ("gender", ("Male", "Female"), [0.4, 0.6])


def test_hispanic_people_of_any_race_count_once(people, write):
    table = people(write(download(ORIGIN_BY_RACE)))
    assert [share(table, f"race = '{race}'") for race in ("White", "Black", "Hispanic")] == [0.4, 0.2, 0.3]


def test_the_labor_force_spans_several_levels(people, write):
    table = people(write(download(EMPLOYMENT)))
    assert share(table, "employment in ('Full-time', 'Part-time')") == 0.65
    assert share(table, "employment = 'Unemployed'") == 0.05
    assert table["employment"].n_unique() == 8


def test_bands_may_cross_ours_and_count_children(people):
    bands = {"Under 15 years": 170, "15 to 19 years": 50, "20 to 34 years": 280, "35 to 74 years": 400, "75+": 100}
    table = people({"age": bands})
    assert [share(table, ages) for ages in ("age < 20", "age < 35", "age >= 75")] == [0.025, 0.375, 0.125]


@pytest.mark.parametrize(
    "levels",
    [
        {"High school graduate or less": 30, "Some college or associate's degree": 30, "Bachelor's or higher": 40},
        {"No college degree": 60, "College degree": 40},
        {"HS or less": 30, "Some college": 30, "College graduate+": 40},
        {
            "Less than 9th grade": 4,
            "9th to 12th grade, no diploma": 6,
            "Regular high school diploma": 15,
            "GED or alternative credential": 5,
            "Some college, no degree": 20,
            "Associate's degree": 10,
            "Bachelor's degree or higher": 40,
        },
    ],
)
def test_a_top_level_keeps_its_postgraduates(people, nation, levels):
    def postgraduates(table):
        return (table["education"] == "Postgraduate").sum() / (table["education"] >= "College degree").sum()

    table = people({"education": levels})
    assert share(table, "education in ('College degree', 'Postgraduate')") == 0.4
    assert postgraduates(table) == pytest.approx(postgraduates(nation.table), abs=0.03)


def test_income_bands_are_joined(people, write):
    bands = ["Less than $10,000", "$10,000 to $29,999", "$30,000 to $59,999", "$60,000 to $99,999"]
    bands += ["$100,000 to $149,999", "$150,000 to $199,999", "$200,000 or more"]
    table = people(write(download([(0, "Total:", 700), *((1, band, 100) for band in bands)])))
    broad = people({"income": {"Less than $30,000": 20, "$30,000 to $99,999": 50, "$100,000 or more": 30}})
    assert share(broad, "income in ('$30k-60k', '$60k-100k')") == 0.5
    assert share(table, "income = 'Under $30k'") == 2 / 7 == share(table, "income = '$150k or more'")


@pytest.mark.parametrize(
    ("margins", "message"),
    [
        ({"race": {"White alone": 70, "Black or African American alone": 20, "Asian alone": 10}}, "B03002"),
        ({"age": {"18 to 64 years": 800, "65 years and over": 200, "85 years and over": 20}}, "some people twice"),
        ({"education": {"High school graduate or higher": 900, "Bachelor's degree or higher": 300}}, "twice"),
        ({"income": {"Less than $25,000": 20, "$25,000 to $34,999": 10, "$35,000 or more": 70}}, "cuts through"),
        ({"income": {"Under $25k": 20, "$25k-35k": 10, "$35k-60k": 20, "$60k or more": 50}}, "cuts through"),
        ({"income": {"Under $50,000": 40, "$50,000 or more": 60}}, "cuts through"),
    ],
)
def test_levels_that_would_mislead_are_refused(people, margins, message):
    with pytest.raises(InputError, match=message):
        people(margins)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (download(SEX_BY_AGE, places=("Utah", "Ohio")), "2 columns of estimates"),
        (download(SEX_BY_AGE, space=""), "not the parts of one total"),
        (download([(0, "Total:", 9), (1, "Less than $500", 4), (1, "$500 or more", 5)]), "does not divide people"),
        ("Group,People\nMale,40\nFemale,60\n", "no column 'attribute'"),
    ],
)
def test_any_other_table_is_told_the_layout(write, text, cause):
    with pytest.raises(InputError, match=f"{cause}.*attribute, level, share"):
        read_margins(write(text))


def test_the_armed_forces_count_as_employed(people):
    table = people({"employment": {"Employed": 50, "Armed Forces": 5, "Unemployed": 5, "Not in labor force": 40}})
    assert table["employment"].is_in(["Full-time", "Part-time"]).mean() == pytest.approx(0.55, abs=0.01)
