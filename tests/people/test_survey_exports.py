"""Files as survey tools and panels save them give what the clean file gives."""

import csv
import io

import polars as pl
import pytest
import xlsxwriter

from manyfolk import InputError
from manyfolk.people.align import align

PEOPLE = [("Female", 34), ("Male", 51), ("Female", 29), ("Male", 67), ("Female", 45), ("Female", 34)]
ASKED = ["What is your gender?", "How old are you?"]
IDS = ['{"ImportId":"startDate"}', '{"ImportId":"QID1"}', '{"ImportId":"QID2_TEXT"}']
DAY = "2019-05-06 09:30:00"


@pytest.fixture(params=[",", ";", "\t", "xlsx"])
def save(request, tmp_path):
    def save(rows):
        if request.param == "xlsx":
            with xlsxwriter.Workbook(tmp_path / "export.xlsx") as book:
                sheet = book.add_worksheet()
                for place, row in enumerate(rows):
                    sheet.write_row(place, 0, row)
            return tmp_path / "export.xlsx"
        csv.writer(text := io.StringIO(), delimiter=request.param).writerows(rows)
        (tmp_path / "export.csv").write_bytes(text.getvalue().encode("utf-8-sig"))
        return tmp_path / "export.csv"

    return save


@pytest.mark.parametrize(
    ("header", "before"),
    [
        ([["StartDate", "gender", "age"], ["Start Date", *ASKED], IDS], [DAY]),
        ([["StartDate", "gender", "age"], IDS], [DAY]),
        ([["StartDate", "gender", "age"], ["Start Date", "Gender", "Age"]], [DAY]),
        ([["V1", "V8", "gender", "age"], ["ResponseID", "StartDate", "Your gender:", "Your age:"]], ["R_1", DAY]),
        ([["gender", "age"], ASKED], []),
        ([["gender", "age"], ["Gender", "Age"]], []),
        ([["gender", "age"], ["Please select your gender.", "Please enter your age in years."]], []),
        ([["gender", "age"], ["Select your gender", "Your age in years"]], []),
        ([["arm", "gender", "age"], ["", *ASKED]], ["control"]),
        ([["wave", "gender", "age"], ["2", *ASKED]], [2]),
        ([["Q1", "Q2", "gender", "age"], ["Do you agree?", "Do you agree?", *ASKED]], ["Yes", "No"]),
        ([["Respondent ID", "gender", "age"], ["", "Response", "Open-Ended Response"]], [118]),
        ([["respondent_id", "gender", "age"], ["", "Response", "Response"]], [118]),
        ([["gender", "age"], ["Response", "Open-Ended Response"]], []),
        ([["Pets?", "", "", "", "gender", "age"], ["Cat", "Dog", "Fish", "Rat", "Response", "Response"]], ["Cat"] * 4),
        ([["Respondent ID", "Pets?", "", "gender", "age"], ["", "Cat", "Dog", "", ""]], [118, "", "Dog"]),
    ],
)
def test_extra_header_rows_are_not_people(build, save, header, before):
    people = build(save([*header, *([*before, *person] for person in PEOPLE)])).table
    assert people.select("gender", "age").rows() == PEOPLE


def test_surveymonkey_names_each_box_by_its_question_and_option(build, save):
    header = [["Pets?", "", "Had any?", "", "age"], ["Cat", "Dog", "Cat", "Dog", "Open-Ended Response"]]
    people = build(save([*header, ["Cat", "", "", "Dog", 30], ["", "Dog", "Cat", "", 40]])).table
    assert people.columns[2:] == ["Pets? - Cat", "Pets? - Dog", "Had any? - Cat", "Had any? - Dog", "age"]


@pytest.mark.parametrize(
    "first", [["Nonbinary", "", "Why ask?"], ["Prefer not to say", "Refused", "No"], ["Female", "thirty", "Why ask?"]]
)
def test_an_unusual_first_respondent_stays(build, save, first):
    rows = [["gender", "age", "remark"], first, *([*person, "Fine"] for person in PEOPLE)]
    assert build(save(rows)).table.height == len(PEOPLE) + 1


@pytest.mark.parametrize("first", [["90+", "5 or more"], ["eighteen", "None"], ["{{age}}", "{{kids}}"], ["-", "?"]])
def test_a_first_respondent_with_words_for_numbers_stays(build, save, first):
    rows = [["age", "kids"], first, *([age, age % 3] for _, age in PEOPLE)]
    assert build(save(rows)).table.height == len(PEOPLE) + 1


def test_a_first_respondent_whose_comment_is_a_question_stays(build, save):
    remarks = ["None", "None", "Too long", "Fun", "Thanks", "More buses"]
    rows = [[gender, remark] for (gender, _), remark in zip(PEOPLE, remarks, strict=True)]
    assert build(save([["gender", "remark"], ["Nonbinary", "Who pays for this?"], *rows])).table.height == 7


@pytest.mark.parametrize(
    ("label", "other", "read"),
    [
        ("Not shown", "Shown", "Not shown"),
        ("No response", "Partial response", "No response"),
        ("Not provided", "Provided by my employer", "Not provided"),
        ("Not provided", "Private", None),
        ("No response", "Other response", None),
        ("{{ 6*7 }}", "Private", "{{ 6*7 }}"),
    ],
)
def test_what_looks_like_a_placeholder_may_be_an_answer(build, write, label, other, read):
    people = build(write(f"gender,care\nMale,{label}\nFemale,{other}\nMale,{other}\n")).table
    assert people["care"].to_list() == [read, other, other]


def test_one_respondent_is_counted_in_the_singular(build, write):
    assert build(write("gender\nMale\n")).counted.startswith("1 respondent from ")
    assert build(write("gender\nMale\n"), size=1).counted.startswith("1 person drawn from ")
    assert build(write("gender\nMale\nFemale\n")).counted.startswith("2 respondents from ")


@pytest.mark.parametrize(
    "placeholder",
    ["CONSENT_REVOKED", "DATA_EXPIRED", "{}", "${e://Field/age}", "{{%AGE%}}", "[age_value]", "\\N", "[not completed]"],
)
def test_a_panels_placeholder_is_no_answer(build, write, placeholder):
    people = build(write(f"Sex,Age\n{placeholder},{placeholder}\nMale,40\nFemale,{placeholder}\n")).table
    assert people.select("Sex", "Age").rows() == [(None, None), ("Male", 40), ("Female", None)]


@pytest.mark.parametrize(
    "text",
    [
        f"StartDate,age\n{DAY},1985\n{DAY},1950\n{DAY},-99\n",
        f"V1,V8,age\nResponseID,StartDate,Year born?\nR_1,{DAY},1985\nR_2,{DAY},69\nR_3,{DAY},\nR_4,,1950\n",
        "Timestamp,Year of birth\n5/6/2019 9:30,1985\n5/6/2019 9:31,1950\n5/6/2019 9:32,\n",
        "Timestamp,age\n5/6/19 9:30,1985\n5/6/19 9:31,1950\n5/6/19 9:32,\n",
        "survey_year,dob\n2019,1985-02-03\n2019,04/05/1950\n2019,\n",
    ],
)
def test_years_of_birth_become_ages_at_the_time_of_the_survey(build, write, text):
    assert build(write(text)).table["age"].head(3).to_list() == [34, 69, None]


def test_undated_years_of_birth_are_never_ages(build, write, nation):
    with pytest.raises(InputError, match="'age' holds years of birth"):
        build(write("gender,age\nMale,1985\nFemale,1950\n"))
    for column in ("age", "birth_year"):
        aligned, notes = align(pl.DataFrame({column: [1985, 1950]}), nation.table, ["age_group"])
        assert not aligned.width and f"{column} holds years of birth" in notes[0]


def test_generations_are_not_years_of_birth(build, write):
    people = build(write("year,age\n2020,Born 1981-1996\n2020,Born 1946-1964\n")).table
    assert people["age"].to_list() == ["Born 1981-1996", "Born 1946-1964"]
