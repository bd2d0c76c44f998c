"""A server that answers to any name, and whose model is swapped."""

import json
import shutil

import pytest
from mock_server import MockServer
from server_asking import SECRET, choice

from manyfolk.core.errors import RunStopped
from manyfolk.core.progress import Progress
from manyfolk.predictors.backends.meter import Budget, Meter
from manyfolk.predictors.cache import AnswerCache
from manyfolk.predictors.client import CachedModelClient
from manyfolk.predictors.record import find_record, save_record


@pytest.fixture
def client(build, tmp_path):
    def opened(server, budget=None, **settings):
        return CachedModelClient(build(server.url, **settings), AnswerCache(tmp_path), Meter(budget), Progress())

    return opened


def load(server, model, share):
    server.serves, server.probabilities = model, lambda *_: (share, 1 - share)
    server.requests.clear()


def support(client):
    return round(client.choose([choice()], "wage")[0, 0], 6)


@pytest.mark.parametrize(("first", "second"), [("a.gguf", "b.gguf"), ("m", "b.gguf"), ("a.gguf", "m")])
def test_each_model_has_its_own_answers_and_keeps_them(serve, client, first, second):
    server = serve()
    load(server, first, 0.8)
    assert support(client(server)) == 0.8
    load(server, second, 0.2)
    assert support(client(server)) == 0.2
    load(server, first, 0.8)
    assert support(client(server)) == 0.8
    assert len(server.requests) == 1


def test_another_model_is_probed_afresh_and_has_no_record(serve, client, cache_folder):
    cache_folder.mkdir()
    server = serve(serves="a.gguf")
    save_record(client(server).identity, [])
    assert find_record(client(server).identity)
    server.serves, server.thinks = "b.gguf", "tags"
    identity = client(server).identity
    assert identity["read"] == "stated" and find_record(identity) is None


def test_a_swap_during_a_run_stops_it_and_no_answer_is_misfiled(serve, client):
    server = serve(serves="a.gguf")
    running = client(server)
    load(server, "b.gguf", 0.2)
    with pytest.raises(RunStopped, match=r"answered with 'b\.gguf', not 'a\.gguf'"):
        support(running)
    load(server, "a.gguf", 0.8)
    assert support(client(server)) == 0.8


def test_answers_cached_with_no_note_of_their_model_are_used_until_it_is_swapped(serve, client, tmp_path):
    server = serve()
    assert support(client(server)) == 0.7
    shutil.rmtree(tmp_path / "served")
    load(server, "a.gguf", 0.8)
    assert support(client(server)) == 0.7
    load(server, "b.gguf", 0.2)
    assert support(client(server)) == 0.2


def test_a_fully_cached_run_needs_no_budget_key_or_server(client, monkeypatch):
    monkeypatch.setenv("MY_KEY", SECRET)
    with MockServer(key=SECRET) as server:
        load(server, "a.gguf", 0.8)
        assert support(client(server, key="MY_KEY")) == 0.8
        assert support(client(server, Budget(prompts=0), key="MY_KEY")) == 0.8
        assert support(client(server, key="UNSET_KEY")) == 0.8
    assert support(client(server, key="MY_KEY")) == 0.8


def test_a_run_records_the_model_without_its_folder(run, server):
    server.serves = "/home/ann/models/a.gguf"
    about = run().report.with_name("run.json").read_text("utf-8")
    assert json.loads(about)["model"]["served"] == "a.gguf" and "/home/ann" not in about
