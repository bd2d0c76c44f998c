"""A toy world for calibrations. A question's words hold its truth, which a biased, overconfident model reads."""

import re

import numpy as np
import polars as pl
from scipy.special import expit

from manyfolk.people.build import build_population
from manyfolk.people.settings import PeopleSettings

BIAS, OVERCONFIDENCE = 1.5, 2.0
_WORDS = [str(number) for number in range(100, 999)]


def toy_question(number, level=None, gap=None):
    """Its text gives the log odds of Yes among Independents, and how far each party lies from that, in tenths."""
    stream = np.random.default_rng(number)
    level, gap = (stream.integers(-15, 16) if given is None else given for given in (level, gap))
    return {
        "text": f"Would you agree with {' '.join(stream.choice(_WORDS, 8))} L{level} G{gap}?",
        "options": ["Yes", "No"],
    }


def truth(text, side):
    """The chance of Yes for someone on a side of 1, 0 or -1."""
    level, gap = map(int, re.search(r"L(-?\d+) G(-?\d+)", text).groups())
    return expit((level + gap * side) / 10)


def sides(people):
    party = people["party"].cast(pl.String).to_numpy()
    return 1.0 * np.isin(party, ["Democrat", "Red"]) - np.isin(party, ["Republican", "Blue"])


def toy_reader(prompt, options):
    if not re.search(r"L-?\d+ G", prompt) or set(options) != {"Yes", "No"}:
        return [1 / len(options)] * len(options)
    yes = truth(prompt, ("Democrat" in prompt) - ("Republican" in prompt))
    pull = 0.8 * ("a teacher" in prompt) - 1.0 * ("cost jobs" in prompt) + 1.0 * ("angry" in prompt)
    yes = expit(BIAS + OVERCONFIDENCE * np.log(yes / (1 - yes)) + pull)
    return [yes if option == "Yes" else 1 - yes for option in options]


def past_survey(folder, name, numbers, model, people=None, size=1500, noise=0.4):
    """A study whose humans answered these toy questions. Each question's real level is off its words' by `noise`."""
    people = people or {"from": "us-adults"}
    table = build_population(PeopleSettings(**people | {"size": size}), seed=99).table.drop("person", "weight")
    questions = {f"q{number}": toy_question(number) for number in numbers}
    stream = np.random.default_rng(numbers[0])
    for key, question in questions.items():
        yes = truth(question["text"], sides(table))
        yes = expit(np.log(yes / (1 - yes)) + stream.normal(0, noise))
        table = table.with_columns(pl.Series(key, np.where(stream.random(size) < yes, "Yes", "No")))
    table.write_csv(folder / f"{name}.csv")
    humans = {"from": str(folder / f"{name}.csv"), "answers": {key: key for key in questions}}
    return {"model": model, "people": people | {"size": 2000}, "questions": questions, "humans": humans}
