"""Measures over people's answers carry the error of the estimates behind them, and their method."""

import numpy as np
import polars as pl
import pytest
from toy import WAGE, one, toy_humans

YES = "select arm, replicate, person, (answer = 'Yes')::int as value from answers where measure = '{}'"


def width(row):
    return row["high"] - row["low"]


@pytest.mark.parametrize(
    "sql",
    [
        YES.format("wage"),
        "select arm, replicate, avg((answer = 'Yes')::int) as value from answers group by all",
        "select arm, 0 as replicate, person, baseline as value from probabilities where option = 'Yes'",
    ],
)
def test_a_query_of_one_question_has_that_questions_interval(run, tmp_path, sql):
    humans = {"from": toy_humans(tmp_path / "h.csv", 60), "answers": {"wage": "q1"}}
    estimates = run(model="none", humans=humans, measures={"yes": {"sql": sql}}).estimates.filter(method="baseline")
    for subgroup in estimates.filter(measure="yes")["subgroup"]:
        asked = one(estimates, measure="wage", subgroup=subgroup)
        queried = one(estimates, measure="yes", option="mean", subgroup=subgroup)
        assert width(queried) == pytest.approx(width(asked), rel=0.1 if subgroup == "all" else 0.35)


def test_an_effect_in_a_query_has_the_questions_interval(run, tmp_path):
    done = run(
        model="none",
        arms=["control", "warned"],
        timeline=[{"tell": "It would cost jobs.", "arms": ["warned"]}, {"ask": ["wage"]}],
        humans={"from": toy_humans(tmp_path / "h.csv", 200, warning=-1), "answers": {"wage": "q1"}, "arm": "arm"},
        measures={"yes": {"sql": YES.format("wage")}},
    )
    asked = one(done.effects, measure="wage", method="baseline")
    assert width(one(done.effects, measure="yes", option="mean")) == pytest.approx(width(asked), rel=0.25)


def test_a_query_has_the_method_of_the_answers_that_it_reads(run, tmp_path):
    both = "select arm, replicate, person, avg((answer = 'Yes')::int) as value from answers group by all"
    done = run(
        questions={"wage": WAGE, "pay": WAGE | {"text": "Should pay rise?"}},
        humans={"from": toy_humans(tmp_path / "h.csv", 60), "answers": {"wage": "q1"}},
        measures={"a": {"sql": YES.format("wage")}, "b": {"sql": YES.format("pay")}, "c": {"sql": both}},
    )
    assert [one(done.validity, measure=name)["method"] for name in "abc"] == ["anchored", "raw", "raw"]


@pytest.mark.parametrize("shared", [0.0, 0.9])
def test_totals_and_agreements_have_the_error_of_the_humans_own(run, tmp_path, shared):
    stream, size, rows = np.random.default_rng(3), 120, ["a", "b", "c", "d"]
    latent = shared**0.5 * stream.normal(size=(size, 1)) + (1 - shared) ** 0.5 * stream.normal(size=(size, 4))
    given = np.digitize(latent, [-0.5, 0.5]) + 1
    pl.DataFrame(given, rows).write_csv(tmp_path / "h.csv")
    by_person = "select arm, replicate, person, {} as value from answers where measure in {} group by all"
    done = run(
        model="none",
        questions={"mood": {"text": "How often?", "type": "matrix", "rows": rows, "options": ["1", "2", "3"]}},
        humans={"from": tmp_path / "h.csv", "answers": {f"mood.{row}": row for row in rows}},
        measures={
            "scale": {"scale": "mood"},
            "total": {"sql": by_person.format("sum(answer::int)", tuple(f"mood.{row}" for row in rows))},
            "same": {"sql": by_person.format("min(answer) = max(answer)", ("mood.a", "mood.b"))},
        },
        groups=[],
    )
    own = {"scale": given.sum(axis=1), "total": given.sum(axis=1), "same": given[:, 0] == given[:, 1]}
    for name, values in own.items():
        found = one(done.estimates, measure=name, option="mean")
        assert found["low"] < values.mean() < found["high"]
        assert width(found) == pytest.approx(2 * 1.96 * values.std() / size**0.5, rel=0.35)


def test_a_query_of_votes_has_the_forecasts_interval(run):
    race = {
        "office": "mayor",
        "candidates": {"Ann": "a nurse.", "Bob": "a banker."},
        "poll": {"Ann": 52, "Bob": 48},
        "turnout": 60,
    }
    sql = "select arm, replicate, person, answer = 'Ann' as value from answers where measure = 'vote'"
    estimates = run(model="none", questions={}, election=race, measures={"ann": {"sql": sql}}).estimates
    forecast = one(estimates, measure="vote", option="Ann")
    assert width(one(estimates, measure="ann", option="mean")) == pytest.approx(width(forecast), rel=0.2)


def test_a_query_of_another_measure_has_that_measures_interval(run, tmp_path):
    again = "select arm, replicate, value from series where measure = 'yes'"
    humans = {"from": toy_humans(tmp_path / "h.csv", 60), "answers": {"wage": "q1"}}
    done = run(model="none", humans=humans, measures={"yes": {"sql": YES.format("wage")}, "again": {"sql": again}})
    first, second = (one(done.estimates, measure=name, option="mean") for name in ("yes", "again"))
    assert width(second) == pytest.approx(width(first), rel=0.05)
