"""What a world measures is `anchored` only where human data set its level."""

import polars as pl
import pytest
from toy import WAGE, toy_humans
from toy_town import Counter

from manyfolk import Study

PEOPLE = {"size": 100, "describe": ["gender"]}
HOUR = [{"live": "1 hour"}]


def methods(run, table="estimates"):
    rows = run.table(table).filter(pl.col("method") != "human").group_by("measure").agg(pl.col("method").unique())
    return {measure: " ".join(sorted(found)) for measure, found in rows.rows()}


def of_days(column):
    return {"sql": f"select arm, replicate, avg({column}) as value from days group by all"}


@pytest.mark.parametrize("worlds", [{}, {"worlds": ["town"]}])
def test_a_users_world_is_raw_with_a_model_and_the_baseline_without(town, study, tmp_path, worlds):
    settings = {"people": PEOPLE, "timeline": HOUR, "measures": {"total": of_days("coins")}, **worlds}
    for model, method in ((study["model"], "raw"), ("none", "baseline")):
        run = Study(settings | {"model": model}, worlds=[Counter()]).run(tmp_path / method, progress=False)
        for table in ("estimates", "series", "validity"):
            assert (methods(run, table)["coins"], methods(run, table)["total"]) == (method, method)


def test_only_what_diaries_set_is_anchored_in_a_society(town):
    measures = {
        "idle": {"column": "trips = 0"},
        "thrift": {"column": "trips = 0 and spending < 1"},
        "moves": of_days("trips"),
        "paid": {"sql": "select arm, replicate, sum(cents) as value from ledger group by all"},
    }
    found = methods(town(people=PEOPLE, worlds=["town", "social", "economy"], timeline=HOUR, measures=measures))
    assert {found[name] for name in ("trips", "asleep", "idle", "moves")} == {"anchored"}
    assert {found[name] for name in ("spending", "messages_sent", "fear", "thrift", "paid")} == {"raw"}


def test_a_compared_history_adds_a_method_only_to_what_it_changes(town):
    run = town(people=PEOPLE, worlds={"town": {"compare": ["raw", "baseline"]}}, timeline=HOUR)
    assert (methods(run)["asleep"], methods(run)["fear"]) == ("anchored baseline raw", "baseline raw")
    keys = ["measure", "option", "arm", "time", "subgroup", "method"]
    assert not run.estimates.select(keys).is_duplicated().any()


def test_a_topic_has_the_method_of_the_question_that_it_begins_from(town, tmp_path):
    humans = {"from": toy_humans(tmp_path / "humans.csv", 300), "answers": {"wage": "q1"}}
    keys = {"questions": {"wage": WAGE}, "humans": humans, "timeline": [{"ask": "wage"}, *HOUR]}
    topics = {"pay": {"about": "higher wages", "from": "wage"}, "bikes": "cycling"}
    found = methods(town(people=PEOPLE, worlds=["social"], topics=topics, **keys))
    assert (found["pay"], found["bikes"]) == ("anchored", "raw")
