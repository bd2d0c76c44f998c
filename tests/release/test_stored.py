"""What earlier releases wrote must still open. Mend the code if these fail, and never the stored files."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest
from fastapi.testclient import TestClient
from typer.testing import CliRunner

import manyfolk
from manyfolk.cli import app
from manyfolk.engine.tables import USAGE
from manyfolk.predictors.backends.protocol import Choice, Message, Prompt
from manyfolk.predictors.cache import AnswerCache, request_key
from manyfolk.web.app import create_app
from manyfolk.web.served import Served


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).parent / "format-1", tmp_path.resolve() / "stored")


@pytest.fixture
def web(stored):
    return TestClient(create_app(Served(stored)), base_url="http://localhost/api")


def command(*words):
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def test_the_run_gives_its_tables_as_they_were_written(stored):
    run = manyfolk.Run(stored / "run")
    for name in json.loads((stored / "run" / "run.json").read_bytes())["tables"]:
        written = pl.read_parquet(stored / "run" / f"{name}.parquet")
        assert run.table(name).select(written.columns).equals(written), name


def test_the_run_is_queried_exported_and_traced(stored):
    answers = pl.read_parquet(stored / "run" / "answers.parquet")
    assert command("query", stored / "run", "select count(*) as n from answers") == f"n\n{answers.height}\n"
    command("export", stored / "run")
    assert pl.read_csv(stored / "run" / "export" / "answers.csv")["answer"].equals(answers["answer"])
    trace = command("trace", stored / "run", "--person", 3, "--arm", "warned")
    said = answers.filter(person=3, arm="warned", measure="rifles")["answer"].item()
    assert f"-> {said}" in trace and "A chemical leak" in trace


def test_the_run_is_reported_and_served(stored, web):
    command("report", stored / "run")
    assert "A stored study of format 1" in web.get("/v1/runs/run/report").text
    assert [run["status"] for run in web.get("/v1/runs").json()] == ["done"]
    for page in ("cards", "town", "network", "charts", "people/3"):
        assert web.get(f"/internal/runs/run/{page}").is_success, page
    assert web.post("/internal/runs/run/people", json={}).json()["count"] == 60
    assert not web.post("/internal/studies/check", json=web.get("/v1/runs/run/study").json()).json()["problems"]


def test_the_study_is_known_as_the_one_that_the_run_ran(stored):
    assert "already holds this study's finished run" in command("run", stored / "study.yaml", "--out", stored / "run")


def test_a_later_table_or_column_is_empty_and_a_lost_table_is_damage(stored, web, monkeypatch):
    about = json.loads((stored / "run" / "run.json").read_bytes())
    about["tables"].remove("power")
    (stored / "run" / "run.json").write_text(json.dumps(about), "utf-8")
    (stored / "run" / "power.parquet").unlink()
    (stored / "run" / "report.html").touch()
    monkeypatch.setitem(USAGE.columns, "later", pl.String())
    run = manyfolk.Run(stored / "run")
    assert run.table("power").is_empty() and run.query("select effect from power").is_empty()
    assert run.table("usage")["later"].to_list() == [None]
    assert run.query("select later = 'word' from usage").rows() == [(None,)]
    assert web.get("/v1/runs/run").json()["status"] == "done"
    (stored / "run" / "trips.parquet").unlink()
    assert web.get("/v1/runs/run").json()["status"] == "damaged"


def test_the_pool_is_drawn_from(stored, study, run):
    people = run(model="none", people={"from": str(stored / "pool.parquet")}).table("people")
    assert people.drop("person").equals(pl.read_parquet(stored / "pool.parquet"))


def test_the_cache_still_has_its_answers(stored):
    asked = json.loads((stored / "cache" / "asked.json").read_bytes())
    messages = [Message(**message) for message in asked["prompt"]["messages"]]
    requests = Choice(**asked["choice"]), Prompt(**asked["prompt"] | {"messages": messages})
    keys = [request_key(asked["identity"], request) for request in requests]
    assert AnswerCache(stored / "cache").get(keys) == {keys[0]: asked["probabilities"], keys[1]: asked["text"]}
