"""Importing a Qualtrics survey, and tying its exported answers to it."""

import csv
import json

import numpy as np
import pytest
from ruamel.yaml import YAML
from toy import one

import manyfolk
from manyfolk.features.survey.qualtrics import file
from manyfolk.features.survey.qualtrics.importing import import_survey


def question(number, text, choices=(), kind="MC", selector="SAVR", **more):
    listed = {str(key): {"Display": own} for key, own in enumerate(choices, 1)}
    keys = {"QuestionID": f"QID{number}", "DataExportTag": f"Q{number}", "QuestionText": text, "Choices": listed}
    return keys | {"QuestionType": kind, "Selector": selector} | more


def selected(number, choice, operator="Selected", **more):
    return {
        "LogicType": "Question",
        "LeftOperand": f"q://QID{number}/SelectableChoice/{choice}",
        "Operator": operator,
    } | more


def logic(*tests):
    return {"0": {**{str(place): own for place, own in enumerate(tests)}, "Type": "If"}, "Type": "BooleanExpression"}


def block(name, *numbers, skips=None, **more):
    elements = [
        {"Type": "Question", "QuestionID": f"QID{own}", "SkipLogic": (skips or {}).get(own, [])} for own in numbers
    ]
    return {"ID": name, "Description": name, "BlockElements": elements} | more


def saved(path, questions, blocks, flow=None):
    flow = flow or [{"Type": "Block", "ID": own["ID"]} for own in blocks]
    elements = [{"Element": "BL", "Payload": blocks}, {"Element": "FL", "Payload": {"Flow": flow}}]
    elements += [{"Element": "SQ", "Payload": own} for own in questions]
    path.write_text(json.dumps({"SurveyEntry": {"SurveyName": "Food"}, "SurveyElements": elements}))
    return path


def study_of(imported):
    return YAML(typ="safe").load(imported.text)


@pytest.fixture
def kitchen(tmp_path):
    answers = {"1": {"Display": "Bad"}, "2": {"Display": "So-so"}, "3": {"Display": "Good"}}
    questions = [
        question(
            1,
            "<p>Do you <b>co</b>ok&nbsp;at home?</p><script>alert(1)</script>",
            ["Yes", "No"],
            RecodeValues={"1": "1", "2": "0"},
        ),
        question(2, "Which most?", ["Rice", "Pasta"]),
        question(3, "Why ${q://QID2/ChoiceGroup/SelectedChoices}?", kind="TE", selector="SL"),
        question(4, "Which do you eat?", ["Rice", "Pasta", "Beans"], selector="MAVR"),
        question(
            5,
            "Rate these.",
            kind="Matrix",
            selector="Likert",
            Answers=answers,
            DynamicChoices={"Locator": "q://QID4/ChoiceGroup/SelectedChoices"},
        ),
        question(
            6,
            "Rank these.",
            ["Tea", "Milk", "Juice"],
            "RO",
            "DND",
            DisplayLogic=logic(selected(4, 3), selected(1, 1, "NotSelected", Conjuction="Or")),
        ),
        question(7, "Share out 100.", ["A", "B"], "CS"),
    ]
    skip = {"Locator": "q://QID1/SelectableChoice/2", "Condition": "Selected", "SkipToDestination": "QID4"}
    return saved(tmp_path / "food.qsf", questions, [block("main", *range(1, 8), skips={1: [skip]})])


def test_logic_piping_and_carried_choices_come_over_and_the_rest_is_listed(kitchen):
    imported = import_survey(kitchen)
    questions = study_of(imported)["questions"]
    assert questions["Q1"] == {"text": "Do you cook at home?", "options": ["Yes", "No"]}
    assert questions["Q2"]["if"] == questions["Q3"]["if"] == "Q1 is distinct from 'No'"
    assert questions["Q3"]["text"] == "Why {Q2}?"
    assert "if" not in questions["Q4"]
    assert (questions["Q5"]["carry"], list(questions["Q5"]["rows"])) == ("Q4", ["Rice", "Pasta", "Beans"])
    assert questions["Q6"]["if"] == "Q4.Beans = 'Yes' or Q1 is distinct from 'Yes'"
    assert imported.notes == ("Q7 is left out: manyfolk does not ask for a constant sum.",)
    assert imported.notes[0] in imported.text


@pytest.mark.parametrize("numeric", [False, True])
def test_an_export_of_labels_or_of_numbers_is_tied_with_nothing_typed(kitchen, study, tmp_path, numeric):
    def said(label, code):
        return code if numeric else label

    ids = {"Status": "status", "Q1": "QID1", "Q2": "QID2", "Q3": "QID3_TEXT", "Q4": "QID4"}
    ids |= {f"Q5_{key}": f"QID5_x{key}" for key in (1, 2, 3)} | {f"Q6_{key}": f"QID6_{key}" for key in (1, 2, 3)}
    rows, random = [], np.random.default_rng(0)
    for number in range(101):
        cooks, beans = number % 4 > 0, number % 5 == 0
        row = [
            said("Survey Preview", 1) if number == 100 else said("IP Address", 0),
            said("Yes", 1) if cooks else said("No", 0),
        ]
        row += [said("Rice", 1) if number % 4 > 1 else said("Pasta", 2), "It is cheap"] if cooks else ["", ""]
        row += [said("Rice,Beans", "1,3") if beans else said("Pasta", 2)]
        rating = said(["Bad", "So-so", "Good"][number % 3], number % 3 + 1)
        row += [rating, "", rating] if beans else ["", rating, ""]
        rows.append([*row, *(random.permutation(3) + 1 if beans or not cooks else [""] * 3)])
    with (tmp_path / "export.csv").open("w", newline="") as export:
        csv.writer(export).writerows(
            [ids, ["Text"] * len(ids), [json.dumps({"ImportId": own}) for own in ids.values()], *rows]
        )
    path = tmp_path / "study.yaml"
    path.write_text(import_survey(kitchen, tmp_path / "export.csv", tmp_path).text)
    done = manyfolk.Study(path, {"model": study["model"], "people": study["people"]}).run(
        tmp_path / "run", progress=False
    )
    humans = done.estimates.filter(method="human")
    for measure, option, share, base in (
        ("Q1", "Yes", 0.75, 100),
        ("Q2", "Rice", 2 / 3, 75),
        ("Q4.Beans", "Yes", 0.2, 100),
        ("Q5.Rice", "Bad", 0.35, 20),
    ):
        found = one(humans, measure=measure, option=option)
        assert (found["estimate"], found["n_human"]) == (pytest.approx(share), base)
    assert one(humans, measure="Q6", option="Tea")["n_human"] == 40
    assert done.table("human_texts").height == 75


def test_ties_leave_out_what_identifies_people_and_read_numbers_as_the_whole_export_has_them(tmp_path):
    questions = [
        question(1, "Agreed?", ["I agree"], selector="MAVR"),
        question(2, "How many?", ["0", "1", "2"]),
        question(3, "Your Prolific ID?", kind="TE", selector="SL"),
        question(4, "Who are you?", ["Name"], "TE", "FORM"),
        question(5, "Gender?", ["Male", "Female"], DataExportTag="gender"),
        question(6, "Why?", ["A", "B"], DisplayLogic=logic(selected(5, 2))),
    ]
    path, export = saved(tmp_path / "a.qsf", questions, [block("all", *range(1, 7))]), tmp_path / "export.csv"
    for row, box, number in (
        ("I agree,1,5f3a,Ann,A", "I agree", "Q2"),
        ("1,1,5f3a,Ann,1", "1", {"column": "Q2", "recode": {"1": "0", "2": "1", "3": "2"}}),
    ):
        export.write_text(f"Q1,Q2,Q3,Q4_1,Q6\n{row}\n{row}\n")
        study = study_of(import_survey(path, export, tmp_path))
        answers = study["humans"]["answers"]
        assert list(answers) == ["Q1", "Q2", "Q6"]
        assert (answers["Q1"]["recode"], answers["Q2"]) == ({box: "Yes"}, number)
        assert "gender" not in study["questions"] and study["questions"]["Q6"]["if"] == "gender = 'Female'"


def test_randomisers_become_arms_factors_and_a_random_order(study, tmp_path):
    questions = [question(1, "It is cheap.", kind="DB"), question(2, "It is safe.", kind="DB")]
    questions += [
        question(number, f"Is ${{e://Field/brand}} number {number}?", ["Yes", "No"]) for number in (3, 4, 5, 6)
    ]
    blocks = [
        block("cheap", 1),
        block("safe", 2),
        block("both", 3, 4, Options={"RandomizeQuestions": "RandomWithXPerPage"}),
    ]
    blocks += [block("five", 5), block("six", 6)]

    def one_of(*flow):
        return {
            "Type": "BlockRandomizer",
            "SubSet": 1,
            "Flow": [{"Type": "Block", "ID": own} if isinstance(own, str) else own for own in flow],
        }

    brands = [{"Type": "EmbeddedData", "EmbeddedData": [{"Field": "brand", "Value": own}]} for own in ("Acme", "Zeta")]
    flow = [
        one_of(*brands),
        one_of("cheap", {"Type": "Group", "Description": "safe", "Flow": [{"Type": "Block", "ID": "safe"}]}),
        {"Type": "Block", "ID": "both"},
        one_of("five", "six"),
    ]
    imported = study_of(import_survey(saved(tmp_path / "a.qsf", questions, blocks, flow)))
    assert imported["factors"] == {"brand": ["Acme", "Zeta"], "randomiser_2": ["five", "six"]}
    assert imported["timeline"] == [
        {"tell": "It is cheap.", "arms": ["cheap"]},
        {"tell": "It is safe.", "arms": ["safe"]},
        {"ask": ["Q3", "Q4", "Q5", "Q6"], "shuffle": [["Q3", "Q4"]]},
    ]
    done = manyfolk.Study(imported | {"model": study["model"], "people": study["people"]}).run(
        tmp_path / "run", progress=False
    )
    answers = done.table("answers").filter(arm="cheap").pivot("measure", index="person", values="answer")
    assert (answers["Q5"].is_null() != answers["Q6"].is_null()).all()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda text: text[:400], "damaged or cut short at line 1"),
        (lambda text: "a,b\n1,2", "not a Qualtrics survey"),
        (lambda text: "", "not a Qualtrics survey"),
        (lambda text: "[1, 2]", "JSON, but not a Qualtrics survey"),
        (lambda text: text.replace('"QID7", "DataExportTag"', '"QID9", "DataExportTag"'), "refers to 'QID7'"),
        (lambda text: '{"SurveyElements": 3}', "damaged"),
        (lambda text: text + " " * file.LARGEST_QSF, "over 20 MB"),
    ],
)
def test_a_file_that_is_no_whole_survey_is_refused_with_the_cause(kitchen, change, words):
    kitchen.write_text(change(kitchen.read_text()))
    with pytest.raises(manyfolk.InputError, match=rf"food\.qsf.*{words}"):
        import_survey(kitchen)


@pytest.mark.parametrize("name", ["logic", "sample", "question_types"])
def test_real_surveys_import_as_studies_that_can_run(survey_data, study, name):
    imported = import_survey(survey_data / "qualtrics" / f"{name}.qsf")
    assert "<" not in json.dumps(study_of(imported))
    people = {"from": "us-adults", "size": 100, "describe": ["gender"]}
    assert manyfolk.Study(study_of(imported) | {"model": study["model"], "people": people}).estimate().prompts[0] > 0
