"""How many requests go out at once, to which address, and in what order."""

import random
import time
from itertools import chain

import pytest
from mock_server import ERRORS, MockServer, error
from server_asking import SHARES, ask, choice, merged

from manyfolk.core.errors import InputError
from manyfolk.predictors.backends.meter import Meter
from manyfolk.predictors.backends.server import retry
from manyfolk.predictors.backends.server.backend import ServerModel
from manyfolk.predictors.backends.server.concurrency import FIRST_WINDOW, ConcurrencyWindow
from manyfolk.predictors.backends.server.settings import ServerSettings


def people(count):
    return [choice(age) for age in range(count)]


def settled(limit, seconds_under):
    """The longest wait over 3,000 replies, each sent into a full window."""
    longest = 0
    for load in chain(range(1, FIRST_WINDOW), (int(limit.window) for _ in range(3000))):
        limit.note(load, seconds := seconds_under(load))
        longest = max(longest, seconds)
    return longest


@pytest.mark.parametrize("seconds", [0.05, 1, 30])
def test_the_window_opens_fully_on_a_server_that_works_in_parallel(seconds):
    limit, stream = ConcurrencyWindow(256, timeout=120), random.Random(1)
    settled(limit, lambda load: seconds * stream.lognormvariate(0, 0.3))
    assert limit.window > 200


@pytest.mark.parametrize("seconds", [0.1, 2, 25])
def test_the_queue_stays_short_on_a_server_that_takes_one_at_a_time(seconds):
    limit = ConcurrencyWindow(256, timeout=120)
    assert settled(limit, lambda load: seconds * load) <= max(3, FIRST_WINDOW * seconds)


def test_the_window_closes_when_a_server_slows_down():
    limit = ConcurrencyWindow(256, timeout=120)
    settled(limit, lambda load: 0.5)
    settled(limit, lambda load: 0.5 * load)
    assert limit.window < 5


def test_connections_are_reused_and_concurrency_is_a_ceiling(serve, connect):
    server = serve(seconds=0.05)
    assert len(merged(connect(server, concurrency=12).choose(people(120), Meter()))) == 120
    assert FIRST_WINDOW < server.peak <= 12
    assert len(server.connections) < 60


def test_a_rate_limit_closes_the_window_and_it_opens_again_afterwards(serve, connect):
    server = serve(seconds=0.01, most_at_once=3)
    model = connect(server)
    assert set(merged(model.choose(people(100), Meter()))) == set(range(100))
    assert len(server.requests) < 150
    server.most_at_once, server.peak, server.seconds = 1000, 0, 0.03
    merged(model.choose(people(150), Meter()))
    assert server.peak > 8


def test_nothing_is_sent_until_retry_after_has_passed(serve, connect, monkeypatch):
    server, arrivals = serve(), []
    model = connect(server, concurrency=1)
    monkeypatch.setitem(ERRORS, "rate_limit", error(429, "Slow down.", {"Retry-After": "0.2"}))
    server.fault = lambda number, prompt: arrivals.append(time.monotonic()) or (None if number else "rate_limit")
    assert len(merged(model.choose(people(2), Meter()))) == 2
    assert arrivals[1] - arrivals[0] >= 0.2


def test_prompts_that_start_alike_are_sent_together(serve, connect):
    server, choices = (
        serve(),
        [choice(age, options) for age in (52, 31, 51) for options in (("Up", "Down"), ("Yes", "No"))],
    )
    model = connect(server, concurrency=1)
    merged(model.choose(choices, Meter()))
    assert [request["messages"][0]["content"] for request in server.requests] == sorted(map(model.show, choices))


def test_load_goes_to_the_address_that_is_free(serve, connect):
    slow, quick = serve(seconds=0.2), serve()
    model = connect(slow, server=[slow.url, quick.url], concurrency=2)
    assert len(merged(model.choose(people(40), Meter()))) == 40
    assert 0 < len(slow.requests) < len(quick.requests)


def test_further_addresses_keep_the_cached_answers(serve, connect):
    first, second = serve(), serve()
    assert connect(first, server=[first.url, second.url]).identity() == connect(first).identity()


@pytest.mark.parametrize("fault", ["drop", "overloaded", "hang"])
def test_an_address_that_dies_is_passed_over_and_later_used_again(serve, tmp_path, monkeypatch, fault):
    monkeypatch.setattr(retry, "FIRST_WAIT", 0.05)
    frail, sound, said = serve(), serve(), []
    settings = ServerSettings(server=[frail.url, sound.url], name="m", timeout=0.5 if fault == "hang" else 60)
    (model := ServerModel(settings, tmp_path, said.append)).connect(Meter())
    frail.sold.clear()
    frail.fault = lambda *_: fault
    assert list(merged(model.choose(people(80), Meter())).values()) == [SHARES] * 80
    assert len(frail.requests) < 40
    assert f"Passing over {frail.url}" in said[0]
    frail.fault, until = MockServer.fault, time.monotonic() + 30
    while not frail.sold and time.monotonic() < until:
        time.sleep(0.05)
        ask(model)
    assert frail.sold


def test_a_run_starts_while_any_address_is_up(serve, build):
    with MockServer() as gone, MockServer() as also_gone:
        pass
    (model := build([gone.url, serve().url])).connect(Meter())
    assert ask(model) == SHARES
    with pytest.raises(InputError, match="Cannot reach"):
        build([also_gone.url, gone.url]).connect(Meter())


def test_an_address_that_lacks_the_model_is_named(serve, connect):
    right, wrong = serve(), serve(name="other")
    with pytest.raises(InputError, match=f"{wrong.url} has no model"):
        merged(connect(right, server=[right.url, wrong.url]).choose(people(8), Meter()))
