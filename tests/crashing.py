"""Runs a study in a process that is killed at a chosen moment. The tests use it, and so does the benchmark."""

import multiprocessing
import os
import time

from toy import WAGE

_PROCESSES = multiprocessing.get_context("spawn")

POLL = {
    "people": {"size": 2000, "describe": ["gender", "party", "age_group", "education"]},
    "surrogate": {"prompts": 100},
    "groups": ["party"],
    "questions": {"wage": WAGE, "why": {"text": "Why?", "type": "text", "sample": 5}},
    "arms": ["control", "warned"],
    "timeline": [{"tell": "It would cost jobs.", "arms": ["warned"]}, {"ask": ["wage", "why"]}],
}
SOCIETY = {
    "people": {"size": 200, "describe": ["gender"]},
    "worlds": ["town", "social", "economy"],
    "topics": {"bikes": "cycling"},
    "questions": {"wage": WAGE},
    "spotlight": 1,
    "arms": ["control", "told"],
    "timeline": [{"live": "1 day"}, {"tell": "Flee.", "arms": ["told"]}, {"live": "26 hours"}, {"ask": ["wage"]}],
}


def _run(study, out, cache, started):
    from toy_town import bag_of_words

    from manyfolk import Study
    from manyfolk.predictors.backends.embedding import Embedder

    os.environ["MANYFOLK_CACHE"], Embedder.embed = str(cache), bag_of_words
    started.set()
    Study(study).run(out, progress=False)


def start(study, out, cache):
    process = _PROCESSES.Process(target=_run, args=(study, out, cache, started := _PROCESSES.Event()))
    process.start()
    assert started.wait(120)
    return process


def run_for(study, out, cache, seconds=None):
    """Kills it after so long. Gives its exit status, which is negative if it was killed, and the seconds taken."""
    process, began = start(study, out, cache), time.perf_counter()
    process.join(seconds)
    process.kill()
    process.join()
    return process.exitcode, time.perf_counter() - began
