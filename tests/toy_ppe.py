"""A made-up PPE benchmark, in which the toy model's party is all that matters to the respondents."""

import json

import numpy as np
import polars as pl

PARTIES = ["Strong Democrat", "Not very strong Democrat", "Independent-Democrat", "Independent"]
PARTIES += ["Independent-Republican", "Not very strong Republican", "Strong Republican"]
LABELS = ["Very much so", "A little", "Cannot say", "Not really", "Not at all"]


def question(code="Q1", **keys):
    return {
        "code": code,
        "topic": "Trams",
        "question": f"Should the town build tram line {code}?",
        "options": ["Refused", "Yes", "No"],
        "options_code": [-2, 1, 3],
        "is_merged": True,
        "merge_mapping": {"-9": -2, "1": 1, "2": 1, "3": -2, "4": 3, "5": 3},
    } | keys


def respondents(size=400, codes=("Q1", "Q2")):
    """Under the ANES's names and codes. Nine in ten on the Democratic side say Yes, and one in ten of the rest."""
    stream = np.random.default_rng(3)
    party = stream.integers(1, 8, size)
    table = {"V201231x": party, "V201200": stream.choice([2, 4, 6, 99], size), "V201600": stream.integers(1, 3, size)}
    for code in codes:
        said = np.where(stream.random(size) < np.where(party < 4, 0.9, 0.1), 1, 4) + stream.integers(0, 2, size)
        table[code] = np.where(stream.random(size) < 0.1, stream.choice([-9, 3], size), said)
    return pl.DataFrame(table)


def counts(table, code):
    return [table[code].is_in(codes).sum() for codes in ([-9, 3], [1, 2], [4, 5])]


def write(folder, questions=None, table=None):
    table = respondents() if table is None else table
    if questions is None:
        questions = [question(code, answer=counts(respondents(), code)) for code in ("Q1", "Q2")]
    (folder / "questions.json").write_text(json.dumps(questions))
    table.write_csv(folder / "people.csv")
    return folder / "questions.json", folder / "people.csv"
