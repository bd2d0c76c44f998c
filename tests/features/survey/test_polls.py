"""Whole polls of the toy model, against the toy humans."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from toy import BIAS, PULLS, WAGE, one, toy_humans, true_share

from manyfolk import InputError
from manyfolk.core.randomness import uniform
from manyfolk.study.schema import TABLES


@pytest.fixture
def humans(tmp_path):
    return {"from": toy_humans(tmp_path / "humans.csv", 6000), "answers": {"wage": "q1"}}


def test_raw_estimates_average_the_models_probabilities(run):
    done = run()
    democrats = one(done.estimates, method="raw", subgroup="party=Democrat")
    assert democrats["estimate"] == pytest.approx(expit(BIAS + PULLS["Democrat"]), abs=1e-4)
    drawn = done.query("select avg((answer = 'Yes')::int) from answers").item()
    assert drawn == pytest.approx(one(done.estimates, method="raw")["estimate"], abs=0.02)
    assert set(done.validity["claim"]) == {"unvalidated"}
    assert "anchored" not in done.estimates["method"]


def test_an_anchor_must_leave_two_humans_to_score(run, humans):
    with pytest.raises(InputError, match="fewer than two to score"):
        run(humans=humans | {"anchor": 5999})


def test_anchoring_mends_the_level_and_the_card_tells_the_methods_apart(run, humans):
    done = run(humans=humans | {"anchor": 1500})
    truth = true_share(done.table("people")).mean()
    anchored = one(done.estimates, method="anchored")
    assert anchored["low"] < truth < anchored["high"] < anchored["low"] + 0.06
    assert (anchored["n_human"], one(done.estimates, method="human")["n_human"]) == (1500, 4500)
    assert one(done.validity, method="raw")["claim"] == "none"
    assert one(done.validity, method="raw")["mean_error"] == pytest.approx(0.26, abs=0.03)
    assert one(done.validity, method="anchored")["answers_question"]


def test_the_baseline_is_the_same_run_with_no_model(run, humans):
    with_model, without = (run(humans=humans | {"anchor": 50}, **model) for model in ({}, {"model": "none"}))
    assert with_model.estimates.filter(method="baseline").equals(without.estimates.filter(method="baseline"))
    assert set(without.estimates["method"]) == {"baseline", "human"}


def test_held_out_humans_do_not_touch_the_estimate(run, humans, tmp_path):
    humans |= {"anchor": 40}
    before = run(humans=humans)
    file = pl.read_csv(humans["from"])
    anchors = np.argsort(uniform(np.arange(file.height), 1, "anchor"))[:40]
    held_out = ~pl.int_range(pl.len()).is_in(anchors.tolist())
    file.with_columns(q1=pl.when(held_out).then(pl.lit("No")).otherwise("q1")).write_csv(humans["from"])
    after = run(humans=humans)
    assert before.estimates.filter(method="anchored").equals(after.estimates.filter(method="anchored"))
    assert one(after.validity, method="anchored")["claim"] == "none"


def test_a_model_that_ranks_people_rightly_is_trusted_and_one_that_inverts_them_is_not(run, humans, server, study):
    right = one(run(humans=humans | {"anchor": 200}).validity, method="anchored")
    good = server.probabilities
    server.probabilities = lambda prompt, options: good(prompt, options)[::-1]
    wrong = run(humans=humans | {"anchor": 200}, model=study["model"] | {"name": "contrary"})
    assert right["model_weight"] > 0.3 > one(wrong.validity, method="anchored")["model_weight"]
    by_party = [
        one(wrong.estimates, method="anchored", subgroup=f"party={p}")["estimate"] for p in ("Democrat", "Republican")
    ]
    assert by_party[0] > by_party[1] + 0.3


def test_cross_fitting_few_humans_is_inconclusive(run, tmp_path):
    done = run(humans={"from": toy_humans(tmp_path / "few.csv", 30), "answers": {"wage": "q1"}}, groups=["state"])
    card = one(done.validity, method="anchored")
    assert (card["claim"], card["n_anchoring"], card["n_scoring"]) == ("inconclusive", 30, 30)
    assert card["humans_needed"] > 250
    states = done.estimates.filter(method="anchored")
    assert states["extrapolated"].equals(states["n_human"] == 0, check_names=False) and states["extrapolated"].any()


def test_more_simulated_people_do_not_buy_a_narrow_interval(run, humans, study, server):
    server.probabilities = lambda prompt, options: [
        0.7 if (o == "Yes") == ("interviewer" in prompt) else 0.3 for o in options
    ]
    done = run(people=study["people"] | {"size": 200_000}, humans=humans | {"anchor": 25})
    for method in ("raw", "anchored", "baseline"):
        row = one(done.estimates, method=method)
        assert row["high"] - row["low"] > 0.25


def test_humans_from_elsewhere_validate_nothing(run, humans):
    assert set(run(humans=humans | {"same_population": False}).validity["claim"]) == {"unvalidated"}
    texas = run(
        people={"state": "TX", "size": 500},
        model="none",
        questions={"wage": WAGE | {"options": ["Support", "Oppose"]}},
        humans={"from": "ces2020", "answers": {"wage": "china_tariffs"}, "anchor": 50},
    )
    assert set(texas.validity["claim"]) == {"unvalidated"}


def test_a_repeated_run_sends_nothing_and_gives_the_same_tables(run, humans, server):
    keys = {"people": {"size": 2000}, "humans": humans | {"anchor": 30}}
    first = run(**keys)
    sent = len(server.requests)
    second = run(**keys)
    assert first.table("audits").height == 1
    assert len(server.requests) == sent == first.table("usage")["model_prompts"].item()
    assert second.table("usage")["model_prompts"].item() == 0 < second.table("usage")["cache_hits"].item()
    assert all(first.table(name).equals(second.table(name)) for name in {table.name for table in TABLES} - {"usage"})


def test_refusals_are_left_out_and_counted(run, server):
    server.fault = lambda number, prompt: "refusal" if "Republican" in prompt else None
    done = run()
    assert "party=Republican" not in done.estimates.filter(method="raw")["subgroup"]
    unanswered = done.query("select distinct party from answers join people using (person) where answer is null")
    assert unanswered.to_series().cast(pl.String).to_list() == ["Republican"]
    assert "8 prompts got no answer (refused)" in done.report.read_text("utf-8")


def test_humans_with_no_attributes_still_set_the_level_and_an_unchosen_option_stays_possible(run, tmp_path):
    (tmp_path / "h.csv").write_text("q1\n" + "No\n" * 100)
    done = run(humans={"from": tmp_path / "h.csv", "answers": {"wage": "q1"}})
    for method in ("anchored", "baseline", "human"):
        # Wilson's upper bound for none in a hundred is 0.037.
        assert 0.03 < one(done.estimates, method=method)["high"] < 0.06


def test_humans_who_are_only_one_part_of_the_population_validate_nothing(run, humans):
    pl.read_csv(humans["from"]).filter(party="Democrat").write_csv(humans["from"])
    card = one(run(humans=humans).validity, method="anchored")
    assert card["claim"] == "unvalidated" and "by party, 65%" in card["reason"]


def test_an_answer_cannot_be_its_own_predictor(run, humans):
    with pytest.raises(InputError, match="predict itself"):
        run(people={"from": humans["from"], "describe": ["age", "q1"]}, humans=humans)
