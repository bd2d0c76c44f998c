"""Small seeded studies on a toy model, and the figures of each that tests/pinned/ stores."""

import re
from pathlib import Path
from unittest.mock import patch

import polars as pl
from mock_server import MockServer
from toy import WAGE, toy_humans, toy_model
from toy_society import OUTRAGE, sociable
from toy_town import PLAN, bag_of_words

import manyfolk
from manyfolk.minds.emotions import EMOTIONS
from manyfolk.minds.needs import NEEDS
from manyfolk.predictors.backends.embedding import Embedder

STORE = Path(__file__).parent / "pinned"
FLIPS = 3
"""A figure may move by as much as if this many people had done otherwise, as they may on another processor."""
SPREAD_FLIPS, SPREAD_SHARE = 20, 0.05
"""Where traffic and messages pass a flipped draw on to others: more people, and besides, a share of any effect."""

TIGER, HARD_TIMES = "A tiger is loose downtown.", "Hard times are coming."
_PULLS = {
    "Take time off": ["income has gone up", "pays you less"],
    "Work overtime": ["income has dropped", "pays you more"],
    "Spend more": ["income has gone up"],
    "Spend less": ["income has dropped", HARD_TIMES],
    "Talk to someone": ["very angry", "lonely"],
    "Ames": ["Democrat"],
    "Bell": ["Republican", "Ames stole"],
}


def _treated(*steps):
    return [{**step, "arms": ["treated"]} for step in steps]


_TWO_ARMS = {"arms": ["control", "treated"]}
_SURVEY = {"people": {"size": 2000, "describe": ["gender", "party"]}, "groups": ["party"]}
_HUMANS = {"from": "humans.csv", "answers": {"wage": "q1"}}
_SHELTER = {"do": "go to a shelter", "places": "kind = 'school'", "capacity": 2, "lasts": "3 hours"}
STUDIES = {
    "poll": {**_SURVEY, "questions": {"wage": WAGE}, "humans": _HUMANS},
    "experiment": {
        **_SURVEY,
        **_TWO_ARMS,
        "questions": {"wage": WAGE},
        "timeline": [{"ask": ["wage"]}, *_treated({"tell": "It will cost jobs."}), {"ask": ["wage"]}],
    },
    "election": {
        **_SURVEY,
        **_TWO_ARMS,
        "election": {
            "office": "mayor",
            "candidates": {"Ames": "a nurse.", "Bell": "a banker."},
            "poll": {"Ames": 48, "Bell": 42},
            "turnout": 40,
        },
        "timeline": _treated({"tell": "Ames stole from the town."}),
    },
    "town": {
        **_TWO_ARMS,
        "people": {"size": 1500, "describe": ["gender"]},
        "worlds": {"town": {"residents": 60_000, "activities": {"shelter": _SHELTER}}},
        "topics": {"bikes": "cycling"},
        "timeline": [
            {"live": "3 hours"},
            *_treated(
                {"tell": TIGER, "who": "person % 3 = 0"},
                {"tell": "Bikes are great.", "who": "person % 3 = 1"},
                {"tell": "Flee.", "who": "person % 30 = 2"},
                {"tell": "Take cover.", "who": "person % 30 = 5"},
                {"set": {"loneliness": 1, "hunger": 0.9}, "who": "person % 6 = 2"},
                {"close": {"places": "kind = 'work' and place % 4 = 0"}},
            ),
            {"live": "29 hours"},
            *_treated({"weather": "It is pouring."}),
            {"live": "16 hours"},
        ],
        "measures": {"going_out_norm": {"column": "norm_out"}, "liking_for_cars": {"column": "attitude_car"}},
    },
    "social": {
        **_TWO_ARMS,
        "people": {"size": 1000, "describe": ["party"]},
        "worlds": {"social": {"persuasion": 0.1}},
        "topics": {"tax": "the tax"},
        "timeline": [
            {"set": {"tax": 0.9}, "who": "party = 'Democrat'"},
            {"set": {"tax": 0.2}, "who": "party = 'Republican'"},
            {"live": "4 hours"},
            *_treated({"post": OUTRAGE, "who": "person % 20 = 0"}, {"policy": {"social": {"ranking": "likeness"}}}),
            {"live": "44 hours"},
        ],
        "measures": {"held_by_democrats": {"column": "case when party = 'Democrat' then tax end"}},
    },
    "economy": {
        **_TWO_ARMS,
        "people": {"size": 2000, "describe": ["gender"]},
        "worlds": {"economy": {"funding": "outside"}},
        "timeline": [
            *_treated({"set": {"basic_income": 1000}}, {"tell": HARD_TIMES}),
            {"live": "1 year"},
        ],
    },
    "society": {
        **_TWO_ARMS,
        "people": {"size": 600, "describe": ["party"]},
        "worlds": ["town", "social", "economy"],
        "topics": {"tax": "the tax"},
        "spotlight": 2,
        "questions": {"wage": WAGE},
        "timeline": [
            {"live": "4 hours"},
            *_treated(
                {"tell": TIGER, "who": "person % 2 = 0"},
                {"post": OUTRAGE, "who": "person < 30"},
                {"set": {"basic_income": 500}},
                {"set": {"employment": "Unemployed"}, "who": "person % 5 = 0"},
            ),
            {"live": "20 hours"},
        ],
    },
}
_COUNTED = {
    "answers": ("answer", "Yes", "Ames"),
    "trips": ("mode", "walk", "bike", "car", "bus"),
    "memories": ("kind", "event", "perception", "thought"),
    "messages": ("kind", "message", "talk", "post", "repost", "read"),
    "ledger": ("kind", "wage", "unemployment_benefit", "basic_income"),
}
"""By table: a column, and the values of it whose rows are counted."""


def _model(prompt, options):
    # Options that begin alike are numbered, and the reply then goes by that list's order.
    options = re.findall(r"^\d\. (.*)", prompt, re.M) or options
    if "wage rise" in prompt:
        return toy_model(prompt, options)
    if _PULLS.keys().isdisjoint(options):
        return sociable(prompt, options)
    weights = [5 if any(cue in prompt for cue in _PULLS.get(option, ())) else 1 for option in options]
    return [weight / sum(weights) for weight in weights]


def _writer(prompt):
    return PLAN if "Write my schedule" in prompt else "it matters."


def run_pinned(name, folder, **keys):
    """Runs one of the studies, with any top-level keys replaced."""
    study = STUDIES[name] | keys
    if "humans" in study:
        study["humans"] = study["humans"] | {"from": toy_humans(folder / "humans.csv", 400)}
    with MockServer(_model, _writer) as server, patch.object(Embedder, "embed", bag_of_words):
        study["model"] = {"server": server.url, "name": "toy"}
        return manyfolk.Study(study).run(folder / "run", progress=False)


def figures_of(run):
    """The columns `figure`, `value` and `tolerance`."""
    flips, share = (SPREAD_FLIPS, SPREAD_SHARE) if run.table("days").height else (FLIPS, 0)
    rows = [*_results(run, flips, share), *_counts(run, flips), *_summaries(run)]
    return pl.DataFrame(rows, ["figure", "value", "tolerance"], orient="row").drop_nulls("value")


def differences(name, run):
    """The figures that are new, gone, or further from the stored ones than their tolerance."""
    both = pl.read_csv(STORE / f"{name}.csv").join(
        figures_of(run).select("figure", now="value"), "figure", how="full", coalesce=True
    )
    return both.filter(((pl.col("now") - pl.col("value")).abs() > pl.col("tolerance")).fill_null(True))


def _results(run, flips, share):
    """The first arm's estimates and the others' effects, at the first time and the last."""
    periods = run.table("days") if run.table("days").height else run.table("months")
    size, time = run.table("people").height, pl.col("time")
    ends = (time == time.min().over("measure")) | (time == time.max().over("measure"))
    for table, rows in (("estimate", run.estimates.filter(arm="control")), ("effect", run.effects)):
        for row in rows.filter(ends).iter_rows(named=True):
            measure = row["measure"]
            if measure in periods.columns:
                values = periods[measure].drop_nulls()
                one_person = (values.max() - values.min()) / size if len(values) else 0
                one_person = max(one_person, 0.1 / size)  # A measure that is 0 for all may not stay so.
            else:
                one_person = max(1, run.estimates.filter(measure=measure)["estimate"].abs().max() or 0) / size
            figure = f"{table} {measure} {row['option']} {row['subgroup']} {row['method']} time={row['time']}"
            of_effect = share * abs(row["estimate"] or 0) if table == "effect" else 0
            yield figure, row["estimate"], flips * one_person + of_effect + 1e-6
            if periods.is_empty() and row["low"] is not None:
                yield f"{figure} width", row["high"] - row["low"], 2 * flips * one_person


def _counts(run, flips):
    for table, (column, *kinds) in _COUNTED.items():
        for (arm,), rows in run.table(table).partition_by("arm", as_dict=True).items():
            counts = {"all": rows.height} | {kind: (rows[column] == kind).sum() for kind in kinds}
            for kind, count in counts.items():
                yield f"rows {table} {kind} {arm}", float(count), 4 * flips + count / 50


def _summaries(run):
    """Means that show a response directly, where the estimates show only what follows from it."""
    minds, ties, answers = (run.table(name) for name in ("minds", "ties", "answers"))
    for (arm,), rows in minds.partition_by("arm", as_dict=True).items():
        for name in (*NEEDS, *EMOTIONS):
            level = rows[name].cast(pl.Float64).mean()
            yield f"hourly mean {name} {arm}", level, level / 10 + 0.001
    if ties.height:
        party = run.table("people")["party"]
        yield "ties within a party", (party[ties["source"]] == party[ties["target"]]).mean(), 0.005
    if answers["time"].n_unique() == 2:
        first, second = (own["answer"] for own in answers.partition_by("time"))
        yield "answers repeated", (first == second).mean(), 0.005
