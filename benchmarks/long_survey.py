"""A survey of 100 questions with 1,000 humans beside one of 10, and what piping costs for ten times the people.

Usage: python benchmarks/long_survey.py

An instant mock server stands in for the model, so that only manyfolk's own work is timed.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from comparison import report

import manyfolk
from manyfolk.people.build import build_population
from manyfolk.people.settings import PeopleSettings

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from mock_server import MockServer

HUMANS, OPTIONS = 1000, ["Never", "Seldom", "Often", "Always"]


def run(keys, model, people=5000):
    """The run, and its seconds on the processor, with nothing in the cache."""
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MANYFOLK_CACHE"] = scratch
        study = {"model": model, "people": {"size": people, "describe": ["gender", "party"]}, "groups": ["party"]}
        started = time.process_time()
        done = manyfolk.Study(study | keys).run(Path(scratch, "run"), progress=False)
        return done.table("usage")["model_prompts"][0], time.process_time() - started


def survey(count):
    """Questions whose answers all go with one trait."""
    random = np.random.default_rng(0)
    humans = build_population(PeopleSettings(size=HUMANS), seed=9).table.select("gender", "party", "age_group")
    scores = 0.6 * random.standard_normal((HUMANS, 1)) + random.standard_normal((HUMANS, count))
    answers = np.array(OPTIONS)[np.digitize(scores, [-0.8, 0, 0.8])]
    questions = {
        f"q{at}": {"text": f"Do you do thing {at}?", "type": "scale", "options": OPTIONS} for at in range(count)
    }
    return {"questions": questions, "humans": humans.with_columns(map(pl.Series, questions, answers.T))}


def main():
    with MockServer() as server:
        model = {"server": server.url, "name": "mock"}
        run(survey(2), model)  # Imports and compiles.
        (_, short), (_, long) = (run(survey(count), model) for count in (10, 100))
        report("100 questions", "10", long / short, 11, at_most=True, note=f"They took {long:.0f} and {short:.0f} s.")
        piped = {
            "fav": {"text": "Which do you cook most?", "options": ["Rice", "Pasta", "Beans"]},
            "often": {"text": "How often do you cook {fav}?", "options": OPTIONS},
        }
        (few, _), (many, _) = (run({"questions": piped}, model, people) for people in (5000, 50_000))
        report("prompts that pipe, for 50,000 people", "for 5,000", many / few, 1, at_most=True)


if __name__ == "__main__":
    main()
