"""A run folder holds none of its user's paths, and still finds its files."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import pytest
from toy import WAGE, toy_humans
from toy_map import high_street

from manyfolk import Run, RunStopped, Study
from manyfolk.core.scrubbing import without_folders
from manyfolk.predictors.backends.local.source import locate
from manyfolk.study.recorded import recorded_study, run_folder

PRIVATE = "private user"


@pytest.fixture
def home(tmp_path):
    (home := tmp_path / PRIVATE / "project" / "data").mkdir(parents=True)
    (home / "panel.csv").write_text("gender,party\n" + "Female,Democrat\nMale,Republican\n" * 5)
    return home


def assert_no_paths(folder, tmp_path):
    for file in [file for file in folder.rglob("*") if file.is_file()]:
        text = str(pl.read_parquet(file).rows()) if file.suffix == ".parquet" else file.read_text("utf-8", "replace")
        assert PRIVATE not in text and tmp_path.name not in text, file


@dataclass
class Stopping:
    notes: Path

    def start(self, life): ...

    def act(self, life): ...

    def settle(self, life):
        if life.second > 2 * 86_400 and not self.notes.exists():
            self.notes.read_text()


def test_neither_a_stopped_nor_a_finished_run_holds_a_path(home, tmp_path):
    (home / "pilot").mkdir()
    (home / "ties.csv").write_text("source,target\n0,1\n")
    study = {
        "model": "none",
        "people": {"from": home / "panel.csv"},
        "questions": {"wage": WAGE},
        "humans": {"from": toy_humans(home / "pilot" / "panel.csv", 50), "answers": {"wage": "q1"}},
        "worlds": {"town": {"map": high_street().save(home)}, "social": {"edges": home / "ties.csv"}},
        "timeline": [{"live": "50 hours"}],
    }
    worlds, out = [Stopping(home / "notes.txt")], home.parent / "run"
    with pytest.raises(RunStopped, match=PRIVATE):
        Study(study, worlds=worlds).run(out, progress=False)
    assert "notes.txt" in run_folder(out).about["stopped_by"] and any((out / ".checkpoints").iterdir())
    assert_no_paths(out, tmp_path)
    worlds[0].notes.touch()
    first = Study(study, worlds=worlds).run(out, progress=False)
    assert_no_paths(out, tmp_path)
    assert {"panel.csv", "2/panel.csv", "ties.csv"} < run_folder(out).about["inputs"].keys()
    assert Study(out, worlds=worlds).run(tmp_path / "again", progress=False).estimates.equals(first.estimates)


def test_a_replay_finds_files_that_are_far_from_the_run(study, home, tmp_path):
    study |= {"title": "panel.csv", "people": {"from": home / "panel.csv"}}
    first = Study(study).run(tmp_path / "a" / "b" / "run", progress=False)
    again = Study(tmp_path / "a" / "b" / "run").run(tmp_path / "again", progress=False)
    assert again.estimates.equals(first.estimates)
    assert run_folder(tmp_path / "again").about["study"]["title"] == "panel.csv"


def test_a_project_replays_on_someone_elses_machine(study, home, tmp_path, monkeypatch):
    first = Study(study | {"people": {"from": home / "panel.csv"}}).run(home.parent / "runs" / "one", progress=False)
    theirs = shutil.move(home.parent, tmp_path / "theirs")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "their config"))
    again = Study(theirs / "runs" / "one").run(tmp_path / "again", progress=False)
    assert again.table("answers").equals(Run(theirs / "runs" / "one").table("answers")) and not first.report.exists()


def test_a_stopped_run_that_recorded_whole_paths_resumes_without_them(study, home, tmp_path):
    study |= {"people": {"from": home / "panel.csv"}}
    with pytest.raises(RunStopped):
        Study(study, {"budget.prompts": 1}).run(out := tmp_path / "run", progress=False)
    text = (out / "run.json").read_text("utf-8")
    (out / "run.json").write_text(text.replace('"panel.csv"', json.dumps(str(home / "panel.csv"))), "utf-8")
    assert Study(study).run(out, progress=False).table("people").height == 10
    assert_no_paths(out, tmp_path)


def test_a_models_folder_is_recorded_by_name_and_found_again(home, tmp_path, monkeypatch):
    (home / "tuned").mkdir()
    for file in locate("HuggingFaceTB/SmolLM2-135M-Instruct").iterdir():
        (home / "tuned" / file.name).symlink_to(file.resolve())
    # Stopping at the first prompt records the model, and spares the time to load it.
    study = {"model": str(home / "tuned"), "people": {"size": 2}, "questions": {"wage": WAGE}}
    monkeypatch.setattr(
        "manyfolk.predictors.backends.local.backend.LocalModel.choose", lambda *given: _stop(home / "tuned")
    )
    with pytest.raises(RunStopped):
        Study(study).run(out := tmp_path / "run", progress=False)
    assert_no_paths(out, tmp_path)
    assert run_folder(out).about["model"]["name"] == "tuned"
    assert recorded_study(run_folder(out)).model == str(home / "tuned")
    shutil.rmtree(home)
    assert recorded_study(run_folder(out)).model == "./tuned"


def _stop(folder):
    raise RunStopped(f"Could not load {folder}.")


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("No such file: '/srv/my data/x.csv'.", "No such file: 'x.csv'."),
        (r"Could not load C:\Users\me\model (damaged).", "Could not load model (damaged)."),
        ("http://[::1]:8000/v1/chat failed 3/5 times. Most end in /v1.", None),
    ],
)
def test_a_stored_message_keeps_all_but_its_folders(text, kept):
    assert without_folders(text) == (kept or text)
