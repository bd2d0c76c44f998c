import json
import shutil
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from io import BytesIO
from itertools import count
from pathlib import Path
from unittest.mock import Mock

import httpx2
import numpy as np
import polars as pl
import pytest
from toy_town import PLAN, Counter, townsfolk

import manyfolk
from manyfolk.predictors.backends.server.approvals import change_approvals
from manyfolk.predictors.backends.server.consent import approve_keys, key_approvals
from manyfolk.study.document import Document
from manyfolk.study.recorded import run_folder
from manyfolk.study.schema import TABLES
from manyfolk.study.study import CheckedStudy, example_files
from manyfolk.web import study_routes
from manyfolk.web.app import INTERNAL
from manyfolk.web.editing import as_yaml

POLL = (
    "# Mine.\ntitle: Wages\nmodel: none\npeople: {size: 300}\nquestions:\n  wage: {text: 'Rise?', options: [Yes, No]}\n"
)


@pytest.fixture
def poll(study, served):
    return manyfolk.Study(study).run(served / "runs" / "poll", progress=False)


def problems(response):
    return [(".".join(map(str, found["key"])), found["message"]) for found in response.json()["problems"]]


def checked(api, text, *changes):
    return api.post(api.base_url.join(f"{INTERNAL}/studies/check"), json={"text": text, "changes": changes})


@pytest.mark.parametrize(
    "headers",
    [{"Host": "other.test"}, {"Origin": "http://other.test"}, {"Origin": "null"}, {"Sec-Fetch-Site": "cross-site"}],
)
def test_another_website_can_start_nothing(api, served, headers):
    assert api.post("/runs", json={"text": POLL}, headers=headers).status_code == 403
    assert not list(served.iterdir())


def test_a_token_is_needed_once_there_is_one(serving):
    with serving(token="sesame") as api:
        assert [api.get(path).status_code for path in ("/runs", api.base_url.join("/?token=open"))] == [401, 401]
        assert api.get("/runs", headers={"Authorization": "Bearer sesame", "Host": "lab.test"}).json() == []
        assert api.get(api.base_url.join("/?token=sesame")).headers["location"] == "/"
        assert api.get("/runs").status_code == 200


@pytest.mark.parametrize(
    "line",
    [
        "people: {from: ../outside.csv}",
        "people: {from: link.csv}",
        "model: '..'",
        "other_models: ['..']",
        "worlds: {town: {map: ~/x.pbf}}",
    ],
)
def test_a_study_names_no_file_outside_the_folder(api, served, line):
    (served.parent / "outside.csv").write_text("age\n40\n")
    (served / "link.csv").symlink_to(served.parent / "outside.csv")
    for path in ("/runs", "/studies/estimate"):
        ((key, message),) = problems(api.post(path, json={"text": f"{line}\n{POLL[POLL.index('questions') :]}"}))
        assert key.startswith(line.partition(":")[0]) and "outside the served folder" in message


def test_a_key_goes_only_to_its_own_server(api, served, study, server, monkeypatch):
    monkeypatch.setenv("TOY_KEY", "secret")
    study["model"]["key"], pair = "TOY_KEY", f"TOY_KEY={server.url}"
    approve_keys([pair, "TOY_KEY=http://localhost:1/v1"])
    manyfolk.Study(study).run(served / "keyed", progress=False)
    with pytest.raises(manyfolk.RunStopped):
        manyfolk.Study(study, {"model.name": "other", "budget.prompts": 1}).run(served / "stopped", progress=False)
    change_approvals(withdrawn=key_approvals(pair))
    asking, sent = {"question": "Why?", "people": [1]}, len(server.requests)
    for response in (
        api.post("/runs", json={"text": json.dumps(study)}),
        api.post("/studies/estimate", json={"text": json.dumps(study)}),
        api.patch("/runs/stopped", json={"action": "resume"}),
        api.post("/runs/keyed/conversations", json=asking),
    ):
        assert f"manyfolk approve --key {pair}" in problems(response)[0][1]
    assert len(server.requests) == sent and len(list(served.iterdir())) == 2
    approve_keys([pair])
    assert api.post("/runs/keyed/conversations", json=asking).json()["turns"][0]["replies"]["1"]


def test_rows_do_not_leave_the_machine_unapproved(api, served, study, server, monkeypatch):
    monkeypatch.setattr("manyfolk.predictors.backends.server.consent.is_loopback", lambda host: False)
    (served / "panel.csv").write_text("gender\nFemale\nMale\n")
    study |= {"people": {"from": "panel.csv"}, "groups": []}
    ((key, message),) = problems(api.post("/runs", json={"text": json.dumps(study)}))
    assert key == "model.server" and "manyfolk approve --rows" in message and not server.requests


def test_a_run_with_a_file_is_resumed_and_redesigned(api, served, study, until):
    (served / "a" / "b").mkdir(parents=True)
    (served / "a" / "b" / "panel.csv").write_text("gender\nFemale\nMale\n")
    study |= {"people": {"from": served / "a" / "b" / "panel.csv"}, "groups": []}
    with pytest.raises(KeyboardInterrupt), pytest.MonkeyPatch.context() as patch:
        patch.setattr("manyfolk.engine.phases.RunPhases.run", Mock(side_effect=KeyboardInterrupt))
        manyfolk.Study(study).run(served / "mine", progress=False)
    assert api.patch("/runs/mine", json={"action": "resume"}).is_success
    until("mine", "done")
    assert "from: a/b/panel.csv" in api.get("/runs/mine/study").json()["text"]


def test_an_edit_keeps_comments_and_words_as_typed(api):
    changes = [
        {"key": ["people", "size"], "value": "500"},
        {"key": ["questions", "wage", "options"], "value": ["No", "08", "1:30", "a: b"]},
        {"key": ["questions", "wage"], "rename": "pay"},
        {"key": ["timeline", 0], "value": {"ask": ["pay"]}},
        {"key": ["model"]},
    ]
    draft = checked(api, POLL, *changes).json()
    assert draft["text"].startswith("# Mine.\ntitle: Wages\npeople: {size: 500}\n") and not draft["problems"]
    assert draft["data"]["questions"] == {"pay": {"text": "Rise?", "options": ["No", "08", "1:30", "a: b"]}}


def test_every_example_is_the_same_study_after_an_edit(api):
    for example in api.get("/examples").json():
        before, after = (
            checked(api, example["text"], *changes).json() for changes in ([], [{"key": ["seed"], "value": "7"}])
        )
        assert after["data"] == before["data"] | {"seed": "7"} and not after["problems"], example["name"]


def test_an_examples_kind_is_its_election_or_its_worlds_or_a_poll(api):
    kinds = {example["name"]: example["kind"] for example in api.get("/examples").json()}
    assert [kinds[name] for name in ("election-2020", "society", "poll")] == [
        "election",
        "town + social + economy",
        "poll",
    ]


def test_only_a_features_scripts_are_served_and_only_to_the_app(api, internal):
    features = internal.get("/features").json()
    addresses = [
        api.base_url.join(f"/{path}") for found in features for path in (found["script"], found["style"]) if path
    ]
    assert len(addresses) > len(features) > 0
    for address in addresses:
        assert "default-src 'self'" in api.get(address).raise_for_status().headers["content-security-policy"]
        assert api.get(address, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
        assert api.get(address.join("feature.py")).status_code == 404


def test_each_mistake_comes_with_its_key(api):
    found = problems(checked(api, POLL.replace("300", "many").replace("[Yes, No]", "[Yes]")))
    assert [key for key, _ in found] == ["people.size", "questions.wage.options"]
    assert checked(api, "a: [").json()["data"] is None


def test_an_upload_replaces_nothing_and_has_a_limit(api, served, monkeypatch):
    kept = [api.put("/files/..my people.csv", content=body).json() for body in (b"age\n40\n", b"age\n50\n")]
    assert kept == ["uploads/my people.csv", "uploads/2-my people.csv"]
    assert (
        api.post("/studies/estimate", json={"text": POLL.replace("size: 300", f"from: {kept[1]}")}).json()["people"]
        == 1
    )
    monkeypatch.setattr(study_routes, "LARGEST_UPLOAD", 5)
    assert [api.put("/files/big.csv", content=body).status_code for body in (b"x" * 6, iter([b"xxx", b"xxx"]))] == [
        413,
        413,
    ]
    assert len(list((served / "uploads").iterdir())) == 2


def test_damaged_and_killed_runs_are_listed_as_such(api, served, poll):
    for name in ("garbled", "thin", "lost", "linked", "killed"):
        shutil.copytree(served / "runs" / "poll", served / name)
    (served / "garbled" / "run.json").write_text("{")
    (served / "thin" / "run.json").write_text('{"format": 1, "status": "done"}')
    (served / "lost" / "people.parquet").write_text("half")
    (served / "linked" / "report.html").unlink()
    (served / "linked" / "report.html").symlink_to(poll.report)
    killed = run_folder(served / "killed")
    killed.update(**killed.about | {"status": "running"})
    found = {run["name"]: run["status"] for run in api.get("/runs").json()}
    assert found == dict.fromkeys(["garbled", "thin", "lost", "linked"], "damaged") | {
        "killed": "stopped",
        "runs~poll": "done",
    }
    assert [api.get(f"/runs/{name}/report").status_code for name in ("linked", "..~served", "runs~poll")] == [
        400,
        404,
        200,
    ]


def test_a_run_from_the_command_line_can_be_paused_stopped_and_resumed(api, served, until):
    (served / "study.yaml").write_text(
        "model: none\npeople: {size: 100}\nworlds: [social]\ntimeline: [{live: 20 days}]"
    )
    command = [sys.executable, "-c", "from manyfolk.cli import main; main()", "run", "study.yaml"]
    with subprocess.Popen(command, cwd=served, stderr=subprocess.DEVNULL) as process:
        try:
            until("runs~study", "running")
            api.patch("/runs/runs~study", json={"action": "pause"})
            assert until("runs~study", "paused")["progress"]["done"] < 20 * 144
            api.patch("/runs/runs~study", json={"action": "stop"})
            assert process.wait(60) == 3
        finally:
            process.kill()
    assert until("runs~study", "stopped")["why"] == "It was asked to stop."
    assert api.patch("/runs/runs~study", json={"action": "pause"}).status_code == 409
    api.patch("/runs/runs~study", json={"action": "resume"})
    until("runs~study", "done")
    whole = manyfolk.Study(served / "study.yaml").run(served.parent / "whole", progress=False)
    assert whole.table("messages").equals(manyfolk.Run(served / "runs" / "study").table("messages"))


def test_a_filter_agrees_with_sql_and_sends_few_people(internal, poll):
    found = internal.post("/runs/runs~poll/people", json={"filters": {"party": "Republican", "wage": "No"}}).json()
    women, count = poll.query(
        "select avg((gender = 'Female')::int), count(*) from people join answers using (person) "
        "where party = 'Republican' and answer = 'No'"
    ).row(0)
    (gender,) = [own["levels"] for own in found["distributions"] if own["name"] == "gender"]
    assert (found["count"], gender[0]["share"]) == pytest.approx((count, women))
    banded = internal.post("/runs/runs~poll/people", json={"filters": {"age": "30-44", "income": "$30k-60k"}}).json()
    assert banded["count"] == poll.query(f"select count(*) from people where {banded['who']}").item()
    assert [own["person"] for own in found["people"]] == poll.find("party = 'Republican' and wage = 'No'", 8)


def test_a_race_with_no_forecast_has_its_candidates_in_their_colours_and_no_shares(internal, served):
    study = {
        "model": "none",
        "people": {"size": 100},
        "election": {"office": "mayor", "candidates": {"Ann": "a nurse.", "Bo": "a cook."}},
    }
    manyfolk.Study(study).run(served / "race", progress=False)
    found = internal.get("/runs/race/election").json()
    assert len({own["colour"] for own in found["candidates"]}) == 2
    assert [own["share"] for own in found["candidates"]] == [None, None] and "no forecast" in found["note"]


@pytest.mark.parametrize("text", ["", "model: ~nobodyhere", f"people: {{from: {'x' * 300}}}"])
def test_odd_text_is_a_mistake_and_no_failure(api, text):
    assert problems(checked(api, text))


def test_a_table_downloads_and_leaves_nothing_behind(serving, served, poll):
    with serving() as api:
        assert api.get("/runs/runs~poll/tables/people").text.count("\n") == 3001
        assert "Did you mean 'people'?" in problems(api.get("/runs/runs~poll/tables/peple"))[0][1]
    assert [file.name for file in served.iterdir()] == ["runs"]


def test_a_saved_conversation_goes_on_after_a_restart(serving, server, poll):
    with serving() as api:
        first = api.post("/runs/runs~poll/conversations", json={"question": "Like plums?", "people": [3, 4]}).json()
    server.text = lambda prompt: "Yes, plums." if "plums" in prompt else "What?"
    with serving() as api:
        api.post("/runs/runs~poll/conversations", json={"question": "Really?", "conversation": first["id"]})
        (saved,) = api.get("/runs/runs~poll/conversations").json()
    assert saved["turns"][1]["replies"] == {"3": "Yes, plums.", "4": "Yes, plums."} and "simulated" in saved["notice"]


def test_two_questions_sent_at_once_are_both_kept(api, server, poll):
    path = "/runs/runs~poll/conversations"
    first = api.post(path, json={"question": "Like plums?", "people": [3]}).json()
    server.text = lambda prompt: time.sleep(0.5) or "Yes."
    with ThreadPoolExecutor() as pool:
        for question in ("Figs?", "Pears?"):
            pool.submit(api.post, path, json={"question": question, "conversation": first["id"]})
    (saved,) = api.get(path).json()
    assert sorted(turn["question"] for turn in saved["turns"]) == ["Figs?", "Like plums?", "Pears?"]


def test_the_command_serves_the_app_and_describes_its_routes(served):
    command = [sys.executable, "-c", "from manyfolk.cli import main; main()", "serve", str(served), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().split()[-1]
            paths = httpx2.get(f"{address}api/v1/openapi.json", trust_env=False, timeout=60).json()["paths"]
        finally:
            process.kill()
    assert address.startswith("http://127.0.0.1:") and "/api/v1/runs/{name}" in paths
    assert all(path.startswith("/api/v1/") for path in paths)


def test_a_step_sent_to_a_living_town_joins_its_study_and_replays_the_same(
    api, internal, served, until, study, server, toy_embeddings
):
    server.probabilities = townsfolk
    study |= {"people": {"size": 100, "describe": ["gender"]}, "groups": [], "questions": {}, "worlds": ["town"]}
    study |= {"arms": ["control", "warned"], "timeline": [{"live": "27 hours"}]}

    held, pauses = {("warned", 1)}, count(0.2, 0.1)  # They grow, so that a busy machine does not miss the day.

    class Gate(Counter):
        """Holds a day of an arm up, until the test has sent its step."""

        def settle(self, life):
            super().settle(life)
            if (life.arm, life.day) in held:
                self.stop = life.arm
                time.sleep(next(pauses))

    def send(step, arm):
        while not (
            running.done() or (gate.stop == arm and (internal.get("/runs/town/live").json() or {}).get("arm") == arm)
        ):
            time.sleep(0.1)
        return internal.post("/runs/town/live", json=step)

    with ThreadPoolExecutor() as pool:
        running = pool.submit(manyfolk.Study(study, worlds=[gate := Gate()]).run, served / "town", progress=False)
        try:
            assert "Did you mean 'age'?" in problems(send({"tell": "Hello.", "who": "aeg > 3"}, "warned"))[0][1]
            assert send({"tell": "A tiger is loose downtown."}, "warned").is_success
            # This one comes while the first arm starts over, and waits for the run to catch up.
            assert send({"ask": "Well?", "options": ["Yes", "No"]}, "warned").is_success
            shown = {"arm": "control", "replicate": 0, "now": "2023-09-13T09:00:00"}
            assert "moved on" in problems(send({"tell": "Hello.", "shown": shown}, "warned"))[0][1]
        finally:
            held.clear()
    assert internal.post("/runs/town/live", json={"tell": "Too late."}).status_code == 409
    run, replayed = running.result(), served.parent / "replay.yaml"
    replayed.write_text(api.get("/runs/town/study").json()["text"])
    again = manyfolk.Study(replayed, worlds=[Gate()]).run(served.parent / "again", progress=False)
    assert run.table("treatments")["people"].to_list() == [100, 100]
    for table in {table.name for table in TABLES} - {"usage"}:
        assert run.table(table).equals(again.table(table)), table
    assert manyfolk.Study(study, worlds=[Gate()]).run(served / "town", progress=False).report == run.report


def test_a_runs_study_comes_back_as_it_was():
    for name in example_files():
        study = CheckedStudy.load(name).settings
        text = as_yaml(study, Path.cwd())
        assert CheckedStudy.of(Document.parse(text, name), Path()).settings.model_dump() == study.model_dump(), name


def test_a_local_models_reply_is_streamed(api, served, study):
    manyfolk.Study(study | {"model": "none"}).run(served / "poll", progress=False)
    folder = run_folder(served / "poll")
    folder.update(study=folder.about["study"] | {"model": "HuggingFaceTB/SmolLM2-135M-Instruct"})
    reply = api.post("/runs/poll/conversations", json={"question": "Where do you live?", "people": [7]})
    *growing, whole = map(json.loads, reply.text.splitlines())
    assert len({line["text"] for line in growing}) > 3 and {line["person"] for line in growing} == {7}
    assert whole["turns"][0]["replies"]["7"].startswith(growing[3]["text"])


def test_a_trips_way_keeps_to_the_roads_and_is_about_as_long_as_the_trip(internal, api, served):
    study = {"model": "none", "people": {"size": 100}, "worlds": ["town"]}
    run = manyfolk.Study(study).run(served / "town", progress=False)
    trip = run.table("trips").filter(mode="car").drop_nulls("arrive").sort("metres").row(-1, named=True)
    ways = internal.get("/runs/town/town/ways", params={"person": trip["person"], "day": 0}).json()
    minute = (trip["depart"] - datetime(2023, 9, 13, 4)).total_seconds() / 60
    (points,) = [way["points"] for way in ways if way["departs"] == pytest.approx(minute)]
    ends = run.table("places")[[trip["origin"], trip["destination"]]].select("x", "y").to_numpy()
    assert np.abs([points[0], points[-1]] - ends).max() <= 0.5
    assert np.linalg.norm(np.diff(points, axis=0), axis=1).sum() == pytest.approx(trip["metres"], rel=0.2)
    archive = zipfile.ZipFile(BytesIO(api.get("/runs/town/exports/geojson").content))
    assert sorted(archive.namelist()) == ["links.geojson", "places.geojson"]


def test_the_columns_of_a_file_outside_the_folder_are_not_listed(internal, served):
    for folder in (served, served.parent):
        (folder / "pilot.csv").write_text("vote\n2\n1\n")
    assert internal.get("/columns?file=pilot.csv").json() == [{"name": "vote", "question": None, "labels": ["1", "2"]}]
    assert "outside the served folder" in problems(internal.get("/columns?file=../pilot.csv"))[0][1]


def test_a_spotlight_persons_day_is_what_they_did_and_their_plan_is_apart(
    internal, study, server, toy_embeddings, served
):
    server.probabilities = townsfolk
    server.text = lambda prompt: PLAN
    study |= {"people": {"size": 100, "describe": ["gender"]}, "groups": [], "questions": {}, "worlds": ["town"]}
    run = manyfolk.Study(study | {"spotlight": 12}).run(served / "town", progress=False)
    person = run.query("select min(person) from plans join trips using (person) where missing is null").item()
    lists = {own["title"]: own["rows"] for own in internal.get(f"/runs/town/people/{person}").json()["lists"]}
    latest = run.table("plans").filter(person=person).filter(pl.col("time") == pl.max("time"))
    assert [row["text"] for row in lists["What they planned"]] == latest["text"].to_list()
    modes = [row["text"].split()[0] for row in lists["Their day"] if "km" in row["text"]]
    assert (
        modes
        and modes == run.table("trips").filter(person=person).drop_nulls("metres").sort("depart")["mode"].to_list()
    )
