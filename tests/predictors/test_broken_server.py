"""A server whose replies cannot be read: for good, for a while, or for some people alone."""

import numpy as np
import pytest
from server_asking import choice

from manyfolk import RunStopped
from manyfolk.core.progress import Progress
from manyfolk.predictors.backends.meter import Meter
from manyfolk.predictors.backends.settings import open_model
from manyfolk.predictors.cache import AnswerCache
from manyfolk.predictors.client import CachedModelClient
from manyfolk.study.study import CheckedStudy

CHOICES = [choice(age) for age in range(20, 60)]


@pytest.fixture
def client(server, study, cache_folder):
    server.probabilities = lambda prompt, options: [0.7, 0.3]
    study["model"]["concurrency"] = 1
    settings = CheckedStudy.load(study).settings.model
    return lambda: CachedModelClient(open_model(settings, Progress()), AnswerCache(cache_folder), Meter(), Progress())


def chatter_between(server, first, last):
    before = len(server.requests)
    server.fault = lambda number, prompt: "chatter" if first < len(server.requests) - before <= last else None


def test_a_server_that_breaks_is_blamed_and_its_replies_are_not_kept(client, server):
    first = client()
    chatter_between(server, 25, 1000)
    with pytest.raises(RunStopped, match=r"answered 25 of 40 prompts for wage.*probability \(15\).*the server's"):
        first.choose(CHOICES, "wage")
    chatter_between(server, 0, 0)
    second = client()
    assert second.choose(CHOICES, "wage")[:, 0] == pytest.approx([0.7] * 40)
    assert second.cache_hits == 25


def test_those_whom_a_passing_fault_left_out_are_asked_again(client, server):
    asking = client()
    chatter_between(server, 5, 50)
    assert asking.choose(CHOICES, "wage")[:, 0] == pytest.approx([0.7] * 40)


def test_prompts_that_a_working_server_will_not_answer_stay_missing(client, server):
    server.fault = lambda number, prompt: "chatter" if "I am 5" in prompt else None
    assert np.isnan(client().choose(CHOICES, "wage")[:, 0]).tolist() == [False] * 30 + [True] * 10
    again = client()
    again.choose(CHOICES, "wage")
    assert again.cache_hits == 40


def test_a_poll_that_nobody_answers_gives_the_cause(run, server):
    server.fault = lambda number, prompt: "refusal" if "I am a" in prompt and "wage" in prompt else None
    with pytest.raises(RunStopped, match=r"answered 0 of \d+ prompts for wage\. The others: refused"):
        run()
