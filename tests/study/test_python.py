"""DataFrames, runs with no folder, sweeps over wordings and models, and a study's own persona."""

import tempfile

import polars as pl
import pytest
from mock_server import MockServer
from toy import WAGE, assert_same_tables, one, toy_humans

import manyfolk
from manyfolk.people.persona import Persona


def test_frames_give_what_their_files_give_and_a_run_needs_no_folder(study, run, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    path = toy_humans(tmp_path / "humans.csv", 300)
    frame, people = pl.read_csv(path), {"describe": ["gender", "party"]}
    filed = run(people=people | {"from": path}, humans={"from": path, "answers": {"wage": "q1"}})
    for own in (frame, frame.to_pandas()):
        keys = {"people": people | {"from": own}, "humans": {"from": own, "answers": {"wage": "q1"}}}
        assert manyfolk.Study(study | keys).run(progress=False).estimates.equals(filed.estimates)


def test_a_sweep_words_a_question_differently_in_each_arm(run):
    done = run(questions={"wage": WAGE | {"text": "Should {who} earn more?"}}, sweep={"who": ["a clerk", "a teacher"]})
    assert done.estimates["arm"].unique(maintain_order=True).to_list() == ["who=a clerk", "who=a teacher"]
    effect = one(done.effects)
    assert effect["estimate"] == pytest.approx(0.11, abs=0.02)
    assert effect["low"] < 0, "an uncalibrated model's bias does not cancel between two questions"


def test_swept_models_come_out_side_by_side_and_share_one_budget(study, run, server, tmp_path):
    with MockServer(probabilities=lambda prompt, options: [0.25 if own == "Yes" else 0.75 for own in options]) as other:
        sweep = {"model": [study["model"], {"server": other.url, "name": "doubter"}]}
        done, alone = run(sweep=sweep), run()
        rows = done.table("models").filter(subgroup="all", option="Yes")
        assert rows["model"].to_list() == ["toy", "doubter"]
        assert rows["estimate"].to_list() == pytest.approx([one(alone.estimates)["estimate"], 0.25], abs=1e-3)
        assert "The models side by side" in done.report.read_text()
        with pytest.raises(manyfolk.RunStopped, match="cap"):
            prompts = done.table("usage")["model_prompts"][0]
            run(
                sweep=sweep,
                questions={"new": WAGE | {"text": "Should rents fall?"}},
                budget={"prompts": prompts * 3 // 4},
            )
    assert_same_tables(done, manyfolk.Study(done.report.parent).run(tmp_path / "again", progress=False))


def personas(run):
    return set(run.table("prompts")["persona"])


def test_a_study_gives_its_own_persona_and_a_sentence_with_no_value_is_left_out(run):
    people = pl.DataFrame({"edad": [31, 58], "Ciudad": ["Vigo", None]})
    done = run(people={"from": people, "persona": "Tengo {edad} años. Vivo en {ciudad}."}, groups=[])
    assert personas(done) == {"Tengo 31 años. Vivo en Vigo.", "Tengo 58 años."}
    with pytest.raises(manyfolk.InputError, match=r"people\.persona.*no column 'edda'"):
        run(people={"from": people, "persona": "Tengo {edda} años."}, groups=[])


def test_people_of_another_country_know_where_they_live(run):
    done = run(people={"margins": {"gender": {"Female": 51, "Male": 49}}, "country": "Kenya", "size": 50}, groups=[])
    assert personas(done) == {"I am a woman. I live in Kenya.", "I am a man. I live in Kenya."}


@pytest.mark.parametrize(
    ("column", "value", "sentence"),
    [
        ("owns_dog", "Yes", "I own a dog."),
        ("owns_dog", 0, "I do not own a dog."),
        ("hasChildren", True, "I have children."),
        ("is_married", "No", "I am not married."),
        ("smokes", "No", "I do not smoke."),
        ("lives_in", "Leeds", "I live in Leeds."),
        ("union member", "Yes", "Union member: yes."),
        ("religion", "Buddhist", "My religion is Buddhist."),
    ],
)
def test_a_users_column_reads_naturally(column, value, sentence):
    assert Persona.of(pl.DataFrame({column: [value]}), [column]).text({column: value}) == sentence
