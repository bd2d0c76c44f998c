"""Humans' answers, as survey tools save them, give the shares and means that the clean file gives."""

import numpy as np
import polars as pl
import pyreadstat
import pytest

from manyfolk import InputError, Study

PETS = {"text": "Which do you keep?", "type": "multiple", "options": ["Cat", "Dog", "Fish, or other swimmers"]}
CAT, DOG, FISH = PETS["options"]
KEPT = [[CAT], [CAT, DOG], [DOG, FISH], [CAT, DOG, FISH], [CAT], [DOG], [CAT], [CAT, FISH], [CAT], []]
SHARES = {CAT: 0.7, DOG: 0.4, FISH: 0.3}
ELEVEN = [0, 3, 5, 7, 8, 9, 9, 10, 10, 10]
FIVE = [1, 2, 2, 3, 4, 4, 4, 5, 5, 5]


@pytest.fixture
def poll(tmp_path):
    """Runs one question on these columns, or on a file."""

    def poll(question, columns, answers="Q1", **humans):
        path = tmp_path / "pilot.csv"
        if isinstance(columns, dict):
            frame = pl.DataFrame(
                {name: [None if cell in (None, "") else str(cell) for cell in own] for name, own in columns.items()}
            )
            frame.with_columns(gender=pl.Series(["Female", "Male"] * frame.height).head(frame.height)).write_csv(path)
        else:
            path = columns
        answers = answers if isinstance(answers, dict) and "column" not in answers else {"q": answers}
        study = {
            "model": "none",
            "people": {"from": path, "describe": ["gender"]},
            "questions": {"q": {"text": "How much?"} | question},
            "groups": [],
            "humans": {"from": path, "answers": answers, **humans},
        }
        return Study(study).run(tmp_path / "run", progress=False)

    return poll


def human(run, option):
    rows = run.estimates.filter(method="human", subgroup="all", option=option)
    return {measure.removeprefix("q."): value for measure, value in rows.select("measure", "estimate").rows()}


def boxes(names, ticked, unticked=None):
    return {
        name: [ticked(option) if option in own else unticked for own in KEPT]
        for name, option in zip(names, SHARES, strict=True)
    }


@pytest.mark.parametrize("separator", [",", ", ", ";", "; ", "|", "\n", " / ", " + "])
def test_ticks_listed_in_one_cell(poll, separator):
    assert human(poll(PETS, {"Q1": [separator.join(own) for own in KEPT]}), "Yes") == pytest.approx(SHARES)


@pytest.mark.parametrize(
    "cells", [['["Cat"]', '["Cat", "Dog"]', "[]", "['Dog','Cat']"], ["Cat", "Cat/Dog", "-", "dog; cat"]]
)
def test_lists_in_brackets_or_typed_by_hand(poll, cells):
    run = poll(PETS | {"options": [CAT, DOG]}, {"Q1": cells})
    assert human(run, "Yes") == pytest.approx({CAT: 0.75, DOG: 0.5})


def test_a_lone_box_answers_yes_or_no(poll):
    run = poll(
        {"options": ["No", "Yes"]}, {"Q1": ["I agree"] * 9 + [None]}, {"column": "Q1", "recode": {"I agree": "Yes"}}
    )
    assert human(run, "Yes") == pytest.approx({"q": 0.9})


def test_ticks_listed_by_their_codes(poll):
    codes = {CAT: "1", DOG: "2", FISH: "11"}
    cells = [",".join(map(codes.get, own)) for own in KEPT]
    answers = {"column": "Q1", "recode": {code: option for option, code in codes.items()}}
    assert human(poll(PETS, {"Q1": cells}, answers), "Yes") == pytest.approx(SHARES)


def test_each_option_may_name_the_shared_cell(poll):
    run = poll(PETS, {"Q1": [";".join(own) + ";" * bool(own) for own in KEPT]}, {"q.Dog": "Q1"})
    assert human(run, "Yes") == pytest.approx({DOG: 0.4})


def test_what_was_typed_counts_as_other(poll):
    cells = ["Cat", "Cat, A pony", "Dog", "Two hens, a goat"]
    run = poll(PETS | {"options": [CAT, DOG, "Other"]}, {"Q1": cells})
    assert human(run, "Yes") == pytest.approx({CAT: 0.5, DOG: 0.25, "Other": 0.5})


@pytest.mark.parametrize(
    ("ticked", "unticked"),
    [
        (str, None),
        (lambda _: 1, None),
        (lambda _: 1, 0),
        (lambda _: "x", None),
        (lambda _: "Checked", "Unchecked"),
        (lambda _: "TRUE", "FALSE"),
        (lambda _: "Yes", None),
        (str, "NA"),
        (lambda _: 1, -99),
        (str, 0),
    ],
)
def test_a_column_for_each_box(poll, ticked, unticked):
    names = ["Q1_1", "Q1_2", "Q1_3"]
    answers = {f"q.{option}": name for option, name in zip(SHARES, names, strict=True)}
    assert human(poll(PETS, boxes(names, ticked, unticked), answers), "Yes") == pytest.approx(SHARES)


@pytest.mark.parametrize(
    ("names", "ticked"),
    [(["Q1_4", "Q1_2", "Q1_9"], str), ([f"Q1 [{option}]" for option in SHARES], lambda _: "Y")],
)
def test_a_question_finds_its_boxes(poll, names, ticked):
    assert human(poll(PETS, boxes(names, ticked)), "Yes") == pytest.approx(SHARES)


@pytest.mark.parametrize(("answers", "share"), [({"q.Cat": "cat"}, 0.5), ({"q.Cat": "cat", "q.None": "none"}, 2 / 3)])
def test_beside_none_of_these_no_tick_is_no_answer(poll, answers, share):
    run = poll(PETS | {"options": [CAT, "None"]}, {"cat": [1, 1, None, None], "none": [None, None, 1, None]}, answers)
    assert human(run, "Yes")[CAT] == pytest.approx(share)


def test_surveymonkeys_boxes(poll, tmp_path):
    rows = [f"{place}," + "".join(f'"{o}",' if o in own else "," for o in SHARES) for place, own in enumerate(KEPT)]
    header = f'Respondent ID,Pets?,,,gender\n,Cat,Dog,"{FISH}",Response\n'
    (tmp_path / "export.csv").write_text(header + "".join(f"{row}Male\n" for row in rows))
    assert human(poll(PETS, tmp_path / "export.csv", "Pets?"), "Yes") == pytest.approx(SHARES)


def test_those_who_left_before_the_boxes_did_not_say_no(poll, tmp_path):
    lines = ["Male,True,Cat,"] * 3 + ["Female,True,,Dog", "Male,True,,"] + ["Female,False,,"] * 4
    (tmp_path / "export.csv").write_text("\n".join(["gender,Finished,Q1_1,Q1_2", *lines]))
    run = poll(PETS | {"options": [CAT, DOG]}, tmp_path / "export.csv")
    assert human(run, "Yes") == pytest.approx({CAT: 0.6, DOG: 0.2})


@pytest.mark.parametrize(
    ("options", "label"),
    [
        ({"range": [0, 10]}, lambda n: {0: "0 (never)", 10: "10 (surely)"}.get(n, n)),
        ({"range": [0, 10]}, lambda n: {0: "Never 0", 10: "Surely 10"}.get(n, n)),
        ({"range": [0, 10]}, lambda n: {0: "Never\n0", 10: "10 = Surely"}.get(n, n)),
        ({"options": [*range(11)]}, lambda n: f"{n}.0"),
        ({"options": [*range(10, -1, -1)]}, str),
        ({"options": [*range(11)]}, lambda n: {0: "0 - Never", 10: "10 – Surely"}.get(n, n)),
        ({"options": ["0: Never", *range(1, 10), "10: Surely"]}, str),
        ({"options": ["Never (0)", *range(1, 10), "Surely (10)"]}, lambda n: {0: "Never", 10: "Surely"}.get(n, n)),
        ({"options": ["Never", *range(1, 10), "Surely"]}, str),
        ({"options": ["Never", *range(1, 10), "Surely"]}, lambda n: {0: "0 - Never", 10: "Surely"}.get(n, n)),
    ],
)
def test_zero_to_ten_means_zero_to_ten(poll, options, label):
    run = poll({"type": "scale"} | options, {"Q1": list(map(label, ELEVEN))})
    assert human(run, "mean")["q"] == pytest.approx(np.mean(ELEVEN))


WORDS = ["Awful", "Poor", "Fair", "Good", "Superb"]


@pytest.mark.parametrize(
    ("options", "label", "shift"),
    [
        ({"range": [1, 5]}, lambda n: f"{n}. {WORDS[n - 1]}", 0),
        ({"range": [1, 5]}, lambda n: f"{WORDS[n - 1]} ({n})", 0),
        ({"range": [1, 5]}, lambda n: f"{n} star{'s' * (n > 1)}", 0),
        ({"range": [1, 5]}, lambda n: {1: "1 Awful", 3: "3 Fair", 5: "5 Superb"}.get(n, n), 0),
        ({"range": [1, 5]}, lambda n: {1: "Awful1", 5: "Superb5"}.get(n, n), 0),
        ({"options": WORDS}, lambda n: f"{n} - {WORDS[n - 1]}", 0),
        ({"options": WORDS}, lambda n: {1: "1 - Awful", 5: "5 - Superb"}.get(n, n), 0),
        ({"options": [f"{n} = {word}" for n, word in enumerate(WORDS, 1)]}, lambda n: WORDS[n - 1], 0),
        ({"range": [-2, 2]}, lambda n: {1: "-2 (Awful)", 5: "+2 (Superb)"}.get(n, n - 3), -3),
        ({"options": [-2, -1, 0, 1, 2]}, lambda n: n - 3, -3),
        ({"options": WORDS, "scores": [0, 1, 2, 3, 4]}, lambda n: n - 1, -1),
    ],
)
def test_numbers_in_a_scales_labels(poll, options, label, shift):
    run = poll({"type": "scale"} | options, {"Q1": list(map(label, FIVE))})
    assert human(run, "mean")["q"] == pytest.approx(np.mean(FIVE) + shift)


def test_a_label_between_round_numbers_keeps_its_number(poll):
    run = poll({"type": "number", "range": [0, 100]}, {"Q1": ["0 - Cold", "85 - Quite warm", 40, 55]})
    assert human(run, "mean")["q"] == pytest.approx(45)


def test_a_single_choice_of_numbers_takes_them_with_or_without_words(poll):
    run = poll({"options": ["0 - Never", 1, 2]}, {"Q1": [0, 0, 0, 1, "2 - Often"]})
    assert (human(run, "0 - Never"), human(run, "2")) == (pytest.approx({"q": 0.6}), pytest.approx({"q": 0.2}))


@pytest.mark.parametrize(
    "options", [[*WORDS, "Don't know"], [*WORDS, "No opinion"], ["Not applicable", *WORDS], [*range(11), "Not sure"]]
)
def test_no_opinion_is_not_an_end_of_a_scale(poll, options):
    with pytest.raises(InputError, match="no point on the scale"):
        poll({"type": "scale", "options": options}, {"Q1": FIVE})


def test_spss_labels_only_the_ends(poll, tmp_path):
    frame, labels = pl.DataFrame({"gender": "Male", "Q1": [*ELEVEN, 98]}), {0: "Never", 10: "Surely", 98: "Don't know"}
    pyreadstat.write_sav(frame, tmp_path / "pilot.sav", variable_value_labels={"Q1": labels})
    run = poll({"type": "scale", "range": [0, 10]}, tmp_path / "pilot.sav")
    assert human(run, "mean")["q"] == pytest.approx(np.mean(ELEVEN))


def test_a_matrix_finds_its_rows(poll):
    question = {"type": "matrix", "rows": ["Buses", "Parks"], "options": ["0 - Never", 1, 2, "3 - Daily"]}
    run = poll(question, {"Q1 [Parks]": [0, 0, 1, 3], "Q1 [Buses]": [3, 3, 2, 0]})
    assert human(run, "mean") == pytest.approx({"Buses": 2, "Parks": 1})


@pytest.mark.parametrize(
    ("question", "cells", "cause"),
    [
        ({"type": "scale", "range": [0, 10]}, [n + 1 for n in ELEVEN], "holds '11', but the scale runs from 0 to 10"),
        ({"type": "scale", "range": [1, 5]}, ["Awful", 2, 3, 4, "Superb"], "holds 'Awful', 'Superb'"),
        ({"type": "scale", "options": WORDS}, ["1 - Superb", 2, 3, 4, "5 - Awful"], "numbers its scale in another way"),
        ({"options": ["Likely", "Not likely"]}, ["Unlikely", "Unlikely", "Very likely"], "holds 'Unlikely'"),
        ({"options": ["Cat", "Dog"]}, ["Cat", "Dog", "Cat;Dog"], "type: multiple"),
        ({"options": ["Yes", "No"]}, ["Yes", None, None, "Yes"], "If it is a tick box"),
        (PETS, ["Cats", "Cats;Dog", "Dog"], "never holds 'Cat', but it holds 'Cats'"),
    ],
)
def test_an_ambiguous_column_is_refused_and_no_recode_is_guessed(poll, question, cells, cause):
    with pytest.raises(InputError, match=cause) as caught:
        poll(question, {"Q1": cells})
    assert "recode: {" not in str(caught.value).replace("recode: {LABEL", "")


def test_dropped_answers_are_told_by_measure(poll):
    run = poll({"options": ["Yes", "No"]}, {"Q1": ["Yes", "No", "No", "Yes", "Maybe", None, "Refused"]})
    page = run.report.read_text()
    assert "For q, 1 respondent is left out" in page and "For q, 2 respondents are left out" in page


def test_the_summary_gives_the_scales_own_ends(poll):
    run = poll({"type": "scale", "options": ["Never", *range(1, 10), "Surely"]}, {"Q1": ELEVEN})
    assert "From 0 “Never” to 10 “Surely”" in run.report.read_text()


@pytest.mark.parametrize(
    "options",
    [
        ["Don't know", "Know a little", "Know well"],
        ["Fully applicable", "Partly", "Not applicable"],
        ["Fast", "Slow", "No response"],
    ],
)
def test_an_end_that_only_sounds_like_no_opinion_is_scored(poll, options):
    run = poll({"type": "scale", "options": options}, {"Q1": [*options, options[2]]})
    assert human(run, "mean") == pytest.approx({"q": 2.25})


def test_a_survey_tools_markup_is_not_part_of_a_label(poll):
    cells = [{0: "0<br>Never", 10: "<b>10</b><br />Always"}.get(answer, answer) for answer in ELEVEN]
    assert human(poll({"type": "scale", "range": [0, 10]}, {"Q1": cells}), "mean") == pytest.approx({"q": 7.1})


def test_worded_ends_that_the_study_lacks_are_named_as_the_cause(poll):
    cells = [{0: "Never", 10: "Always"}.get(answer, answer) for answer in ELEVEN]
    with pytest.raises(InputError, match="never the scale's ends, '0' and '10'"):
        poll({"type": "scale", "range": [0, 10]}, {"Q1": cells})
    run = poll(
        {"type": "scale", "range": [0, 10]}, {"Q1": cells}, {"column": "Q1", "recode": {"Never": 0, "Always": 10}}
    )
    assert human(run, "mean") == pytest.approx({"q": 7.1})


@pytest.mark.parametrize(
    "cells",
    [
        ['c("Cat", "Dog")', "Cat", 'c("Cat", "Dog", "Rat")', "Cat"],
        ["('Cat', 'Dog')", "('Cat',)", "('Cat', 'Dog', 'Rat')", "('Cat',)"],
        ["1. Cat;2. Dog", "1. Cat", "1. Cat;2. Dog;3. Rat", "1. Cat"],
        ["Cat and Dog", "Cat", "Cat, Dog and Rat", "Cat"],
    ],
)
def test_lists_as_programs_and_people_write_them(poll, cells):
    run = poll(PETS | {"options": ["Cat", "Dog", "Rat"]}, {"Q1": cells})
    assert human(run, "Yes") == pytest.approx({"Cat": 1, "Dog": 0.5, "Rat": 0.25})


@pytest.mark.parametrize(("ticked", "unticked"), [("On", "Off"), ("quoted", "not quoted"), ("Yes", "-")])
def test_boxes_in_other_tools_words(poll, ticked, unticked):
    columns = boxes([f"Q1 [{option}]" for option in SHARES], lambda _: ticked, unticked)
    assert human(poll(PETS, columns), "Yes") == pytest.approx(SHARES)


@pytest.mark.parametrize("options", [["$10", "$20", "$30", "$40"], ["Never", "1 day", "2 days", "3 days"]])
def test_a_scale_with_numbers_in_its_options_takes_the_scores_that_it_lists(poll, options):
    run = poll({"type": "scale", "options": options, "scores": [1, 2, 3, 4]}, {"Q1": [1, 1, 2, 3, 4]})
    assert (human(run, "mean"), human(run, options[0])) == (pytest.approx({"q": 2.2}), pytest.approx({"q": 0.4}))
