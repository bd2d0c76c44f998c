"""Corrected estimates, from a calibration that was learnt on a toy model's past surveys."""

import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from mock_server import MockServer
from toy import assert_same_tables, one
from toy_calibration import past_survey, sides, toy_question, toy_reader, truth

import manyfolk
from manyfolk.core.errors import InputError
from manyfolk.core.progress import Progress
from manyfolk.evaluation.learn import learn
from manyfolk.predictors.calibrated.calibration import Calibration
from manyfolk.predictors.calibrated.personas import VIEWS
from manyfolk.predictors.calibrated.relatedness import Relatedness
from manyfolk.predictors.effects.trust import CAUTIOUS
from manyfolk.study.study import CheckedStudy

NEW = toy_question(1000, level=-8, gap=12)
PEOPLE = {"from": "us-adults", "size": 3000, "describe": ["gender", "party"]}


@pytest.fixture(scope="module")
def calibration_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("past")
    with MockServer(probabilities=toy_reader) as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("MANYFOLK_CACHE", str(folder))
        past = past_survey(folder, "past", range(60), {"server": server.url, "name": "toy"})
        learn([CheckedStudy.load(past)], Progress(), lambda cost: None).save(folder / "toy.safetensors")
    return folder / "toy.safetensors"


@pytest.fixture(autouse=True)
def calibrated(study, server, calibration_file):
    server.probabilities = toy_reader
    study |= {"correct": str(calibration_file), "questions": {"new": NEW}, "people": PEOPLE}


def real_share(run, *conditions):
    return truth(NEW["text"], sides(run.table("people").filter(True, *conditions))).mean()


def width(row):
    return row["high"] - row["low"]


def test_it_leads_with_the_true_level_and_gaps_where_the_raw_model_is_far_off(run):
    done = run(raw=True)
    found = one(done.estimates, method="corrected")
    assert found["estimate"] == pytest.approx(real_share(done), abs=0.04)
    assert one(done.estimates, method="raw")["estimate"] > real_share(done) + 0.12
    for party in ("Democrat", "Republican"):
        own = one(done.estimates, method="corrected", subgroup=f"party={party}")
        assert own["estimate"] == pytest.approx(real_share(done, pl.col("party") == party), abs=0.09)
    assert (done.table("answers")["answer"] == "Yes").mean() == pytest.approx(found["estimate"], abs=0.03)
    # The real levels stray 0.4 in log odds, or about 7 points, from anything that the model can see.
    assert 0.22 < width(found) < 0.45
    assert 15 < one(done.validity, method="corrected")["humans_worth"] < 70
    for text in (repr(done), done.report.read_text()):
        assert "60 questions of 1 past survey" in text and "randomly chosen respondents" in text


def test_raw_runs_only_where_it_is_asked_for_and_is_the_same_as_ever(run, study):
    questions = {"new": NEW, "other": toy_question(1001)}
    plain, some, off = (run(questions=questions, **keys) for keys in ({}, {"raw": ["other"]}, {"correct": False}))
    assert set(plain.estimates["method"]) == {"corrected"}
    assert plain.table("prompts").height == 24 == manyfolk.Study(study | {"questions": questions}).estimate().prompts[0]
    raw = some.estimates.filter(method="raw")
    assert raw["estimate"].equals(off.estimates.filter(measure="other")["estimate"])
    assert some.estimates.filter(method="corrected").equals(plain.estimates)
    with pytest.raises(InputError, match=r"There is no 'nwe'.*new"):
        run(raw="nwe")


def test_an_uncalibrated_models_leading_interval_holds_the_truth_and_the_bias_cancels_in_effects(run):
    keys = {"arms": ["control", "told"], "timeline": [{"tell": "It would cost jobs.", "arms": ["told"]}]}
    done = run(correct=True, **keys)
    found = one(done.estimates, method="corrected", arm="control")
    assert found["low"] < real_share(done) < found["estimate"] - 0.12
    assert width(found) > 0.6
    assert width(one(done.effects, method="raw")) < 0.02 < width(one(done.effects, method="corrected")) < 0.45
    assert "manyfolk check-model" in repr(done)


def test_a_subgroup_or_a_state_gets_its_own_share(run):
    republicans = run(people=PEOPLE | {"where": "party = 'Republican'"})
    assert one(republicans.estimates, method="corrected")["estimate"] == pytest.approx(
        real_share(republicans), abs=0.09
    )
    wyoming, maryland = (one(run(people=PEOPLE | {"state": own}).estimates)["estimate"] for own in ("WY", "MD"))
    assert maryland - wyoming > 0.06


def test_a_file_of_americans_is_placed_by_its_own_labels_and_others_get_wider_intervals(run, tmp_path):
    table = pl.DataFrame({"pid7": ["Strong Democrat", "Lean Democrat", "Weak Republican"] * 50, "sex": ["F", "M"] * 75})
    table.write_csv(tmp_path / "panel.csv")
    people = {"from": str(tmp_path / "panel.csv")}
    home, abroad = (run(people=people | keys, groups=["pid7"]) for keys in ({}, {"country": "Canada"}))
    democrats = one(home.estimates, subgroup="pid7=Strong Democrat")["estimate"]
    assert democrats == pytest.approx(truth(NEW["text"], 1), abs=0.08)
    assert width(one(abroad.estimates)) > 1.4 * width(one(home.estimates))
    assert "people.country" in repr(abroad) and "people.country" not in repr(home)


def test_another_language_gets_a_wider_interval(run):
    german = NEW | {"text": "Würden Sie diesem Vorschlag der Regierung eher zustimmen? L-8 G12"}
    done = run(questions={"new": NEW, "german": german})
    usual, wider = (one(done.estimates, measure=name) for name in ("new", "german"))
    assert width(wider) > 1.4 * width(usual)
    assert repr(done).count("language or subject is unlike") == 1


def test_messages_and_factors_move_the_corrected_level_by_a_cautious_share_of_the_models_response(run):
    told = run(arms=["control", "told"], timeline=[{"tell": "It would cost jobs.", "arms": ["told"]}])
    plain, effect = one(run().estimates)["estimate"], one(told.effects, method="corrected")
    assert one(told.estimates, method="corrected", arm="control")["estimate"] == pytest.approx(plain, abs=1e-4)
    assert -0.07 < effect["estimate"] < -0.03
    assert 0.25 < width(effect) < 0.45

    vignette = run(factors={"job": ["a cook", "a teacher"]}, questions={"new": NEW | {"text": NEW["text"] + " {job}"}})
    assert one(vignette.estimates, method="corrected")["estimate"] == pytest.approx(plain, abs=0.06)
    teacher = one(vignette.table("factors"), method="corrected", level="a teacher")
    assert teacher["amce_low"] < 0 < teacher["amce"] == pytest.approx(0.15 * CAUTIOUS.weight, abs=0.015)


def test_a_querys_gap_between_groups_carries_the_calibrations_error(run):
    sql = (
        "select arm, 0 as replicate, avg(corrected) filter (party = 'Democrat') "
        "- avg(corrected) filter (party = 'Republican') as value "
        "from probabilities join people using (person) where option = 'Yes' group by arm"
    )
    found = run(measures={"gap": {"sql": sql}}).estimates.filter(measure="gap").row(0, named=True)
    assert found["method"] == "corrected"
    assert found["low"] < truth(NEW["text"], 1) - truth(NEW["text"], -1) < found["high"]
    assert width(found) > 0.1


def test_a_few_humans_go_further_and_many_overrule_a_wrong_prediction(run, study, tmp_path):
    past = past_survey(tmp_path, "later", range(200, 212), study["model"], size=3000)
    few = run(**past | {"humans": past["humans"] | {"anchor": 25}}).validity
    errors = {method: few.filter(method=method)["subgroup_error"].mean() for method in ("anchored", "baseline")}
    assert errors["anchored"] < 0.8 * errors["baseline"]
    assert few.filter(method="anchored")["humans_worth"].median() > 15

    wrong = {"q200": toy_question(200, level=25, gap=-past_gap(past))}
    many = run(**past | {"questions": wrong, "humans": past["humans"] | {"answers": {"q200": "q200"}, "anchor": 1000}})
    anchored, baseline = (many.estimates.filter(method=method)["estimate"] for method in ("anchored", "baseline"))
    assert (anchored - baseline).abs().max() < 0.02


def past_gap(past):
    return int(past["questions"]["q200"]["text"].split("G")[-1].rstrip("?"))


def test_a_worlds_topic_begins_from_the_calibration(town, server, run):
    done = town(topics={"tax": NEW["text"].rstrip("?")}, people=PEOPLE | {"size": 200}, timeline=[{"live": "1 hour"}])
    assert set(done.estimates.filter(measure="tax")["method"]) == {"corrected"}


def test_in_a_world_the_level_is_that_of_ordinary_times_and_a_memory_moves_it(town, run, server):
    server.probabilities = toy_reader
    plain = one(run(questions={"new": NEW}).estimates)["estimate"]
    news = {"tell": "It would cost jobs.", "who": "hunger >= 0"}
    timeline = [{"ask": ["new"]}, {"live": "1 hour"}, news, {"live": "1 hour"}, {"ask": ["new"]}]
    done = town(questions={"new": NEW}, people=PEOPLE | {"size": 400}, timeline=timeline)
    before, after = (one(done.estimates, measure="new", method="corrected", time=time)["estimate"] for time in (0, 1))
    assert before == pytest.approx(plain, abs=0.03)
    assert after < before - 0.1


def test_answers_correlate_as_predicted_with_no_humans(run, calibration_file, tmp_path):
    calibration = Calibration.of_bytes(calibration_file.read_bytes(), "toy")
    only_party = np.outer([view == "party" for view in VIEWS], np.ones(2))
    # With one view of seven, the likeness of two questions is a seventh, or minus that.
    relatedness = Relatedness(only_party, np.array([0.5 * 7**2, 0, 0]), np.array([0.1]))
    replace(calibration, relatedness=relatedness).save(tmp_path / "related")
    questions = {name: toy_question(1, level=0, gap=gap) for name, gap in {"one": 3, "like": 4, "unlike": -3}.items()}
    done = run(questions=questions, correct=str(tmp_path / "related"))
    said = done.table("answers").pivot("measure", index="person", values="answer").drop("person") == "Yes"
    assert np.corrcoef(said.to_numpy().T)[0] == pytest.approx([1, 0.5, -0.5], abs=0.05)
    assert said["like"].mean() == pytest.approx(one(done.estimates, measure="like")["estimate"], abs=0.03)


def test_voters_with_nothing_else_to_go_on_are_corrected_and_get_chances(run, study):
    del study["questions"]
    done = run(election={"office": "mayor", "candidates": {"Ann": "A Democrat.", "Bob": "A Republican."}})
    assert set(done.table("winners")["method"]) == {"corrected"}
    assert done.table("winners")["win_probability"][0] == pytest.approx(0.5, abs=0.05)
    assert "No real voter informs this result" in done.report.read_text()


def test_a_replay_needs_no_model(run, server, tmp_path):
    done = run()
    server.probabilities = None
    assert_same_tables(done, manyfolk.Study(done.report.parent).run(tmp_path / "replayed", progress=False))


def test_another_models_calibration_and_a_damaged_one_are_refused(run, study, calibration_file, tmp_path):
    with pytest.raises(InputError, match=r"made for the model toy, not other.*manyfolk learn"):
        run(model=study["model"] | {"name": "other"})
    for name, contents in {"cut": calibration_file.read_bytes()[:500], "other": json.dumps({}).encode()}.items():
        (tmp_path / name).write_bytes(contents)
        with pytest.raises(InputError, match=f"{name} is damaged"):
            run(correct=str(tmp_path / name))
    with pytest.raises(InputError, match="missing"):
        run(correct=str(tmp_path / "missing"))
