"""PPE's question files, and respondents in each form."""

import json

import polars as pl
import pyreadstat
import pytest
from toy_ppe import LABELS, PARTIES, counts, question, respondents, write

from manyfolk import InputError
from manyfolk.evaluation.ppe.panel import Panel
from manyfolk.evaluation.ppe.questions import defects, read_questions, survey_year

REPRODUCED = "The respondents reproduce 2 of the 2 sound sets of counts exactly."


def test_defects_are_reported_and_stop_nothing(tmp_path):
    sound = {"answer": [10, 50, 40]}
    entries = [
        question("A", **sound),
        question("B"),
        question("C", answer=[10, 50, 7, 40]),
        question("D", answer=[10, 60, 40]),
        question("E", options_code=[-2, 1, 3, 4], topic="NotImplemented", **sound),
        question("F", question=question("A")["question"], **sound),
    ]
    assert defects(read_questions(write(tmp_path, entries)[0])) == [
        "B has no answer counts.",
        "C has 4 counts for 3 options.",
        "D has counts that sum to 110, not 100.",
        "E has 4 codes for 3 options.",
        "E has a placeholder for its topic.",
        "F has the same text as A.",
    ]


@pytest.mark.parametrize(("codes", "year"), [(["V161080", "V162034a"], 2016), (["V201300", "Q2"], None)])
def test_the_year_comes_from_the_codes(tmp_path, codes, year):
    assert survey_year(read_questions(write(tmp_path, [question(code) for code in codes])[0])) == year


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"code": "Q1"}, "holds a list"),
        ([question(), "Q2"], "question 2: Input should be"),
        ([{key: value for key, value in question().items() if key != "options"}], "question 1: options: Field req"),
        ([question(), question()], "question 2: Q1 is given twice"),
        ([question(options_code=[-2, 1])], r"\(Q1\): options_code"),
        ([question(options=["Refused", "Yes", "yes"])], "two different options"),
        ([question(merge_mapping={"1": 2})], "No option has the code 2"),
        ([question("Q3")], "people.csv has no column 'Q3'"),
    ],
)
def test_a_wrong_question_file_is_refused(tmp_path, entries, message):
    with pytest.raises(InputError, match=message):
        Panel.read(*write(tmp_path, entries))


def test_broken_json_gets_its_line(tmp_path):
    questions, people = write(tmp_path)
    questions.write_text('[\n{"code": "Q1",}\n]')
    with pytest.raises(InputError, match=r"questions\.json cannot be read: line 2"):
        Panel.read(questions, people)


def in_words(table):
    labels = dict(enumerate(LABELS, start=1))
    return table.select(
        pl.col("Q1", "Q2").replace_strict(labels, default=None),
        party7=pl.col("V201231x").replace_strict(dict(enumerate(PARTIES, start=1))),
        ideology=pl.col("V201200").replace_strict({2: "Liberal", 4: "Moderate", 6: "Conservative"}, default=None),
        sex=pl.col("V201600").replace_strict({1: "Male", 2: "Female"}),
    )


def test_codes_labels_and_stata_files_are_read_alike(tmp_path):
    questions, people = write(tmp_path)
    coded = Panel.read(questions, people)
    assert REPRODUCED in coded.notes
    assert coded.answers["Q1"].tolist() == [{1: 0, 2: 0, 4: 1, 5: 1}.get(code, -1) for code in respondents()["Q1"]]
    assert set(coded.profiles.filter(party7="Independent-Republican").select("party", "leaning").rows()) == {
        ("Independent", "Republican")
    }

    in_words(respondents()).write_csv(tmp_path / "words.csv")
    with pytest.raises(InputError, match=r"Q1 holds 'A little'.* words\.codebook\.json"):
        Panel.read(questions, tmp_path / "words.csv")
    column = {"labels": LABELS, "codes": [1, 2, 3, 4, 5]}
    (tmp_path / "words.codebook.json").write_text(json.dumps({"columns": {"Q1": column, "Q2": column, "sex": {}}}))
    labels = {"Q1": {-9: "Refused", **dict(enumerate(LABELS, start=1))}, "V201231x": dict(enumerate(PARTIES, start=1))}
    pyreadstat.write_dta(respondents(), tmp_path / "stata.dta", variable_value_labels=labels)
    for name in ("words.csv", "stata.dta"):
        other = Panel.read(questions, tmp_path / name)
        assert other.profiles.equals(coded.profiles)
        assert all((other.answers[code] == coded.answers[code]).all() for code in ("Q1", "Q2"))


def test_a_stray_cell_among_the_codes_is_named(tmp_path):
    table = respondents()
    clean = Panel.read(*write(tmp_path, table=table))
    dirty = Panel.read(*write(tmp_path, table=table.with_columns(table["V201231x"].cast(str).scatter(0, "2?"))))
    assert dirty.profiles[1:].equals(clean.profiles[1:])
    assert any("2?" in note for note in dirty.notes)


def test_the_counts_catch_a_reversed_coding(tmp_path):
    table = respondents()
    assert counts(table, "Q2")[1] != counts(table, "Q2")[2]
    notes = Panel.read(*write(tmp_path, table=table.with_columns(pl.col("Q2").replace({1: 5, 2: 4, 4: 2, 5: 1})))).notes
    assert "The respondents reproduce 1 of the 2 sound sets of counts exactly. Check the coding of Q2." in notes


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (respondents().drop("V201231x"), "does not give party.*V201231x"),
        (respondents().with_columns(Q1=-9), "fewer than 10 respondents answered Q1"),
        (respondents().with_columns(pl.col("Q1").replace(5, 6)), "Q1 holds '6'"),
    ],
)
def test_unusable_respondents_are_refused(tmp_path, table, message):
    with pytest.raises(InputError, match=message):
        Panel.read(*write(tmp_path, table=table))


def test_the_real_respondents_reproduce_the_real_counts(survey_data):
    panel = Panel.read(*(survey_data / "surveys" / name for name in ("ppe2020_questions.json", "anes2020.csv.gz")))
    assert "The respondents reproduce 45 of the 45 sound sets of counts exactly." in panel.notes
    assert {defect.split()[0] for defect in defects(panel.questions)} == {"V201029", "V201350", "V201409", "V201421"}
    assert sum(question.voting for question in panel.questions) == 6
