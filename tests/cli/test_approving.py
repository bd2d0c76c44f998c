"""Every command that reaches a server needs the user's approval for its key and its rows."""

import json
import shlex

import pytest
import toy_ppe
from made_up_posts import made_up_posts, write_posts

from manyfolk import InputError, Run

FROM_POSTS = ("people", "--posts", "posts.jsonl", "--set", "posts.language=any", "--set", "posts.repetition=0.5")


@pytest.fixture
def keyed(study, server, tmp_path, monkeypatch):
    """Writes study.yaml, whose server wants a key, and gives the pair that approves it."""
    monkeypatch.setenv("TOY_KEY", "hunter2")
    server.key, study["model"]["key"] = "hunter2", "TOY_KEY"
    (tmp_path / "study.yaml").write_text(json.dumps(study))
    return f"TOY_KEY={server.url}"


@pytest.fixture
def elsewhere(study, tmp_path, monkeypatch):
    """Has the mock server count as another machine, and the study's people come from a file."""
    monkeypatch.setattr("manyfolk.predictors.backends.server.consent.is_loopback", lambda host: False)
    (tmp_path / "my panel=1.csv").write_text("gender\nFemale\nMale\n")
    study |= {"people": {"from": "my panel=1.csv"}, "groups": []}
    (tmp_path / "study.yaml").write_text(json.dumps(study))


def advised(refusal):
    """The words of the command that a refusal gives."""
    return shlex.split(refusal.split("`")[1])[1:]


def test_no_command_sends_a_key_unapproved(command, keyed, study, server, tmp_path):
    write_posts(tmp_path / "posts.jsonl", made_up_posts())
    model = ["--set", f"model={json.dumps(study['model'])}"]
    for words in (
        ["run", "study.yaml"],
        ["estimate", "study.yaml"],
        ["check-model", *model],
        [*FROM_POSTS, *model],
        ["ppe", *toy_ppe.write(tmp_path), *model],
    ):
        assert advised(command(*words, status=2)) == ["approve", "--key", keyed], words
    assert not server.requests and not (tmp_path / "runs").exists()


@pytest.mark.parametrize("first", ["run", "estimate"])
def test_the_key_flag_approves_the_key_and_the_studys_rows_from_then_on(command, keyed, elsewhere, server, first):
    command(first, "study.yaml", "--key", "TOY_KEY=http://127.0.0.1:1/v1", status=2)
    assert not server.requests
    command(first, "study.yaml", "--key", keyed)
    command("run", "study.yaml", "--out", "later")
    assert {headers["authorization"] for headers in server.headers} == {"Bearer hunter2"}


def test_posts_need_approval(command, elsewhere, study, server, tmp_path):
    posts = tmp_path / "posts.jsonl"
    write_posts(posts, made_up_posts())
    refusal = command(*FROM_POSTS, "--set", f"model={json.dumps(study['model'])}", status=2)
    assert advised(refusal) == ["approve", "--rows", f"{posts}={server.url}"] and not server.requests


def test_an_approval_lasts_until_it_is_withdrawn(command, keyed, server, tmp_path):
    assert f"{server.url} may be sent the key in TOY_KEY" in command("approve", "--key", keyed)
    command("run", "study.yaml", "--out", "run")
    assert "Nothing is approved." in command("approve", "--withdraw", server.url)
    sent = len(server.requests)
    assert f"--key {keyed}" in command("talk", "run", typed="y\nWhy?\n", status=2)
    with pytest.raises(InputError, match="not approved"):
        Run(tmp_path / "run").talk(0)
    command("run", "run", "--out", "replayed")
    assert len(server.requests) == sent
    assert "Person 0: " in command("talk", "run", "--key", keyed, typed="Why?\n")
    assert server.headers[-1]["authorization"] == "Bearer hunter2"


def test_a_run_that_claims_no_model_does_not_replay_its_way_to_a_key(command, keyed, study, server, tmp_path):
    command("run", "study.yaml", "--set", "model=none", "--out", "run")
    about = json.loads((tmp_path / "run" / "run.json").read_text())
    about["study"]["model"] = study["model"]
    (tmp_path / "run" / "run.json").write_text(json.dumps(about))
    assert "not approved" in command("run", "run", "--out", "again", status=2) and not server.requests


def test_rows_go_to_a_server_with_no_key_once_they_are_approved(command, elsewhere, server):
    refusal = command("run", "study.yaml", "--out", "run", status=2)
    assert not server.requests
    command(*advised(refusal))
    command("run", "study.yaml", "--out", "run")
    assert "Person 0: " in command("talk", "run", typed="Why?\n")
    command("approve", "--withdraw", server.url)
    command(*advised(command("talk", "run", typed="Why?\n", status=2)))
    assert "Person 0: " in command("talk", "run", typed="Why?\n")


def test_a_table_that_links_to_a_local_file_counts_as_that_file(command, elsewhere, tmp_path):
    command("run", "study.yaml", "--set", "people={size: 5, describe: [gender]}", "--out", "run")
    (tmp_path / "run" / "people.parquet").rename(tmp_path / "mine.parquet")
    (tmp_path / "run" / "people.parquet").symlink_to(tmp_path / "mine.parquet")
    assert "mine.parquet" in command("talk", "run", typed="Why?\n", status=2)


def test_the_benchmarks_respondents_need_approval(command, elsewhere, study, server, tmp_path):
    questions, respondents = toy_ppe.write(tmp_path)
    refusal = command("ppe", questions, respondents, "--set", f"model={json.dumps(study['model'])}", status=2)
    assert advised(refusal) == ["approve", "--rows", f"{respondents}={server.url}"] and not server.requests
