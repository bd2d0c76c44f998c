"""Servers that fail, for a moment or for good."""

import os
import signal
import subprocess
import sys
from threading import Barrier, Event

import pytest
from mock_server import PASSING_FAULTS, MockServer, at_random
from server_asking import NO_LOGPROBS, SECRET, SHARES, ask, choice, merged, until_stopped

from manyfolk.core.errors import InputError, RunStopped
from manyfolk.core.progress import Progress
from manyfolk.predictors.backends.meter import Meter
from manyfolk.predictors.backends.protocol import Message, Missing, Prompt
from manyfolk.predictors.backends.server import retry
from manyfolk.predictors.cache import AnswerCache
from manyfolk.predictors.client import CachedModelClient


def test_a_server_that_is_gone_is_a_mistake_at_first_and_an_outage_later(connect, build):
    with MockServer() as server:
        model = connect(server)
    with pytest.raises(RunStopped, match="failed 10 times"):
        ask(model)
    with pytest.raises(InputError, match="Cannot reach") as raised:
        ask(build(server.url))
    assert raised.value.key == ("model", "server")


@pytest.mark.parametrize("fault", [*PASSING_FAULTS, "in_flight_budget", "hang", "refusal", "chatter", "all_thought"])
def test_a_passing_fault_is_retried(serve, connect, build, fault):
    server, meter = serve(), Meter()
    connect(server)
    server.fault = lambda number, prompt: fault if number == 0 else None
    assert ask(build(server.url, timeout=0.5 if fault == "hang" else 60), meter=meter) == SHARES
    assert meter.spent.prompts == len(server.requests) == 2


@pytest.mark.parametrize("read", ["logprobs", "stated", "samples"])
def test_a_flaky_server_gives_the_clean_answers(serve, connect, read):
    server = serve(probabilities=MockServer.probabilities)
    model, choices = connect(server, read=read), [choice(age) for age in range(20)]
    clean = merged(model.choose(choices, Meter()))
    server.fault = at_random(PASSING_FAULTS, 0.2, seed=1)
    assert merged(model.choose(choices, Meter())) == clean
    assert len(set(clean.values())) > 1


@pytest.mark.parametrize(
    ("fault", "reason", "requests"),
    [
        ("refusal", "refused", 3),
        ("filtered", "refused", 1),
        ("prohibited", "refused", 3),
        ("empty", "the reply is empty", 8),
        ("all_thought", "the token limit came before any answer", 3),
        ("chatter", "the options hold too little of the probability", 3),
    ],
)
def test_an_answer_that_never_comes_is_missing(serve, connect, fault, reason, requests):
    server = serve()
    model = connect(server)
    server.fault = lambda number, prompt: fault if "I am 1 " in prompt else None
    assert merged(model.choose([choice(0), choice(1)], Meter())) == {0: SHARES, 1: Missing(reason)}
    assert len(server.requests) == 1 + requests


def test_a_limit_that_comes_as_an_error_costs_only_its_own_answer(serve, connect):
    server = serve(limit_is_an_error=True, text=lambda prompt: "word " * 40 if "Why" in prompt else "Yes.")
    model, meter = connect(server), Meter()
    prompts = [Prompt((Message("user", text),), max_tokens=32) for text in ("Why?", "Well?")]
    assert merged(model.write(prompts, meter)) == {0: Missing("the token limit came before any answer"), 1: "Yes."}
    assert meter.spent.tokens >= server.billed_tokens


def test_a_keys_spending_limit_is_named_and_the_key_is_not(serve, connect, monkeypatch):
    monkeypatch.setenv("MY_KEY", SECRET)
    server = serve(key=SECRET)
    model = connect(server, key="MY_KEY")
    server.fault = lambda *_: "key_limit"
    with pytest.raises(RunStopped, match=r"\(HTTP 403: Key limit exceeded for \[key\]\).*raise the key's limit"):
        ask(model)


def test_a_prompt_past_the_context_is_missing(serve, connect):
    server = serve(context=2048)
    assert ask(connect(server), choice("very " * 3000)) == retry.TOO_LONG
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("fault", "words", "tries"),
    [
        ("quota", "quota is spent", 1),
        ("no_credit", "quota is spent", 1),
        ("long_rate_limit", "pause of 3,600 seconds", 1),
        ("overloaded", "failed 10 times in a row .HTTP 503: Overloaded", 10),
    ],
)
def test_a_lasting_fault_stops_after_yielding_what_was_paid_for(serve, connect, fault, words, tries):
    server, all_in_flight = serve(), Barrier(4)
    model = connect(server, concurrency=4)

    def fail_one(number, prompt):
        if number < 4:
            all_in_flight.wait(30)
        return fault if "I am 0 " in prompt else None

    server.fault = fail_one
    answers = until_stopped(model.choose([choice(age) for age in range(4)], Meter()), RunStopped, words)
    assert answers == {1: SHARES, 2: SHARES, 3: SHARES}
    assert len(server.requests) == 3 + tries


def test_sampling_ends_once_too_few_replies_can_be_usable(serve, connect):
    server = serve(rejects=("n",))
    model = connect(server, read="samples")
    server.fault = lambda *_: "chatter"
    assert ask(model) == Missing("most replies name no option")
    assert len(server.requests) == 11


INTERRUPTED = """
import pathlib, signal, sys
from manyfolk.predictors.backends.meter import Meter
from manyfolk.predictors.backends.server.backend import ServerModel, ServerSettings
signal.signal(signal.SIGINT, signal.default_int_handler)
model, meter = ServerModel(ServerSettings(server=sys.argv[1], name="m"), pathlib.Path(sys.argv[2])), Meter()
print("aiohttp" in sys.modules)
try:
    model.connect(meter)
except KeyboardInterrupt:
    print(meter.spent.prompts)
"""


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_ctrl_c_ends_the_process_while_a_request_hangs(serve, tmp_path):
    hanging = Event()
    server = serve(fault=lambda *_: hanging.set() or "hang")
    with subprocess.Popen([sys.executable, "-c", INTERRUPTED, server.url, tmp_path], stdout=subprocess.PIPE) as child:
        assert hanging.wait(60)
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=60)[0].split() == [b"False", b"1"]


def test_a_server_that_stops_giving_logprobs_stops_the_run(serve, connect):
    server = serve()
    model = connect(server)
    server.ignores = NO_LOGPROBS
    with pytest.raises(RunStopped, match=r"no logprobs 8 times.*delete"):
        ask(model)


def test_a_blank_reply_does_not_change_the_seed_of_a_text(serve, connect):
    server = serve()
    model = connect(server)
    server.fault = lambda number, prompt: "empty" if number < 4 else None
    assert merged(model.write([Prompt((Message("user", "Why?"),), seed=7)], Meter())) == {0: "It depends on the cost."}
    assert [request["seed"] for request in server.requests] == [7] * 5


def test_with_a_fifth_of_calls_failing_a_run_gives_the_clean_tables(run, server, tmp_path, monkeypatch):
    clean, bought = run(), server.sold.copy()
    server.sold.clear()
    server.requests.clear()
    monkeypatch.setenv("MANYFOLK_CACHE", str(tmp_path / "another cache"))
    server.fault = at_random(PASSING_FAULTS, 0.2, seed=1)
    flaky = run()
    assert len(server.requests) > 1.1 * bought.total()
    assert server.sold == bought
    for table in ("estimates", "answers", "prompts"):
        assert flaky.table(table).equals(clean.table(table))


def test_a_run_that_is_asked_to_stop_keeps_the_answers_in_flight(serve, build, tmp_path):
    def stop(label, done, total):
        if done:
            raise RunStopped("It was asked to stop.")

    server, choices = serve(seconds=0.03, slots=1), [choice(age) for age in range(12)]
    with pytest.raises(RunStopped, match="asked to stop"):
        CachedModelClient(build(server.url), AnswerCache(tmp_path), Meter(), Progress(watch=stop)).choose(choices, "")
    again = CachedModelClient(build(server.url), AnswerCache(tmp_path), Meter(), Progress())
    again.choose(choices, "")
    assert 4 <= again.cache_hits < 12
    assert {count for prompt, count in server.sold.items() if "years old" in prompt} == {1}
