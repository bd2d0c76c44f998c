"""Arms, factors and the kinds of question, on the toy model."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from toy import BIAS, PULLS, WAGE, one, toy_humans, true_share

from manyfolk.predictors.effects.trust import CAUTIOUS

WARNING = {"tell": "It would cost jobs.", "arms": ["warned"]}
ARMS = {"arms": ["control", "warned"], "timeline": [WARNING, {"ask": ["wage"]}]}


def test_an_effect_reaches_only_those_told_and_arms_share_their_random_draws(run, server):
    timeline = [WARNING | {"who": "party <> 'Democrat'"}, {"ask": ["wage"]}]
    done = run(arms=ARMS["arms"], timeline=timeline, replicates=3)
    effect = one(done.effects, method="raw", subgroup="party=Independent")
    assert effect["estimate"] == pytest.approx(expit(BIAS + PULLS["cost jobs"]) - expit(BIAS), abs=1e-4)
    assert one(done.effects, method="raw", subgroup="party=Democrat")["estimate"] == 0
    answers = done.table("answers").pivot("arm", index=["person", "replicate"], values="answer")
    assert answers.filter(control="No", warned="Yes").is_empty()
    assert answers.filter(control="Yes", warned="No").height > 500 * CAUTIOUS.weight
    assert answers.group_by("person").agg(pl.col("control").n_unique())["control"].max() == 2
    assert all("You have just read" in prompt for prompt in done.table("prompts")["question"])


def test_a_question_asked_before_the_message_shows_no_effect(run):
    done = run(arms=ARMS["arms"], timeline=[{"ask": ["wage"]}, *ARMS["timeline"]])
    assert [one(done.effects, method="raw", time=time)["estimate"] < 0 for time in (0, 1)] == [False, True]


def test_without_humans_in_the_arms_the_models_shift_is_shrunk_and_its_interval_is_wide(run, tmp_path):
    done = run(**ARMS, humans={"from": toy_humans(tmp_path / "h.csv", 500), "answers": {"wage": "q1"}})
    control, warned = (one(done.estimates, method="anchored", arm=arm, subgroup="party=Other") for arm in ARMS["arms"])
    played = expit(BIAS + PULLS["cost jobs"]) - expit(BIAS)
    assert warned["estimate"] - control["estimate"] == pytest.approx(CAUTIOUS.weight * played, abs=0.012)
    assert one(done.effects, method="anchored")["high"] > 0.05
    assert warned["extrapolated"] and not control["extrapolated"]
    baseline = one(done.effects, method="baseline")
    assert baseline["low"] < -0.1 < baseline["estimate"] == 0
    assert "has not been measured on enough real experiments" in done.report.read_text("utf-8")
    sizes = done.table("power").sort("shrinkage")["humans_per_arm"]
    assert sizes[0] / sizes[2] == pytest.approx(16, rel=0.15)


@pytest.mark.parametrize("true_effect", [0.0, -1.0])
def test_humans_who_got_the_arms_set_the_effects_size(run, tmp_path, true_effect):
    file = toy_humans(tmp_path / "h.csv", 4000, warning=true_effect)
    done = run(**ARMS, humans={"from": file, "answers": {"wage": "q1"}, "arm": "arm"})
    anchored, human = (one(done.effects, method=method) for method in ("anchored", "human"))
    people = done.table("people")
    truth = np.mean(true_share(people, true_effect) - true_share(people))
    assert [anchored["estimate"], human["estimate"]] == pytest.approx([truth, truth], abs=0.05)
    assert 0.045 < anchored["high"] - anchored["low"] < human["high"] - human["low"] < 0.07
    assert one(done.validity, method="anchored")["response_low"] is not None


def test_a_later_answer_sees_an_earlier_one(run):
    done = run(
        questions={"wage": WAGE, "more": {**WAGE, "text": "And again next year?", "recall": ["wage"]}}, replicates=2
    )
    answers = done.table("answers").pivot("measure", index=["person", "replicate"], values="answer")
    again = dict(answers.group_by("wage").agg((pl.col("more") == "Yes").mean()).rows())
    assert again["Yes"] > 0.93 > 0.8 > again["No"]


def test_a_vignette_recovers_the_factor_that_matters(run):
    factors = {"job": ["a lawyer", "a teacher"], "party": ["red", "blue"]}
    done = run(
        factors=factors, questions={"vote": {**WAGE, "text": "Would you vote for {job} in {party}?"}}, replicates=2
    )
    teacher, blue = (one(done.table("factors"), method="raw", level=level) for level in ("a teacher", "blue"))
    assert 0.07 < teacher["amce_low"] < teacher["amce"] < teacher["amce_high"] < 0.13
    assert abs(blue["amce"]) < 2 * (blue["amce_high"] - blue["amce"]) < 0.03


def test_a_choice_between_profiles_pools_both_positions(run, server):
    def prefers_teachers(prompt, options):
        first = expit(("Ann is a teacher" in prompt) - ("Bob is a teacher" in prompt) + 0.5)
        return [first if option == "Ann" else 1 - first for option in options]

    server.probabilities = prefers_teachers
    question = {"text": "Ann is {job.1}. Bob is {job.2}. Who?", "options": ["Ann", "Bob"]}
    done = run(factors={"job": ["a lawyer", "a teacher"]}, questions={"vote": question})
    teacher = one(done.table("factors"), method="raw", level="a teacher", option="chosen")
    # With one factor of two levels, a teacher always faces a lawyer.
    assert teacher["amce"] == pytest.approx(expit(1.5) - expit(-0.5), abs=0.01)
    assert teacher["marginal_mean"] == pytest.approx(0.5 + teacher["amce"] / 2, abs=0.01)


def test_every_kind_of_question(run, server):
    server.text = lambda prompt: "I said yes. Because" if 'My answer is "Yes"' in prompt else "I said no."
    questions = {
        "wage": WAGE,
        "media": {"text": "Which do you use?", "type": "multiple", "options": ["TV", "Radio"]},
        "trust": {
            "text": "Trust?",
            "type": "matrix",
            "rows": ["Banks", "Courts"],
            "options": ["Low", "Medium", "High"],
        },
        "mood": {"text": "From 1 to 5?", "type": "scale", "range": [1, 5]},
        "hours": {"text": "How many hours?", "type": "number", "range": [0, 8]},
        "why": {"text": "Why?", "type": "text", "recall": "wage", "sample": 20},
    }
    done = run(questions=questions)
    raw = done.estimates.filter(method="raw", subgroup="all")
    means = dict(raw.filter(option="mean").select("measure", "estimate").rows())
    assert means == pytest.approx({"trust.Banks": 2, "trust.Courts": 2, "mood": 3, "hours": 4}, abs=0.05)
    assert one(raw, measure="media.TV")["estimate"] == one(raw, measure="wage")["estimate"]
    said = done.query("select distinct answer, text from texts join answers a using (person) where a.measure = 'wage'")
    assert sorted(said.rows()) == [("No", "I said no."), ("Yes", "I said yes.")]


def test_anchoring_keeps_what_the_humans_cannot_speak_to(run, tmp_path):
    file = tmp_path / "h.csv"
    pl.read_csv(toy_humans(file, 600)).select("gender", "q1").write_csv(file)
    question = {**WAGE, "text": "Would you vote for {job}?"}
    humans = {"from": file, "answers": {"vote": "q1"}}
    done = run(factors={"job": ["a lawyer", "a teacher"]}, questions={"vote": question}, humans=humans)
    assert one(done.table("factors"), method="anchored", level="a teacher")["amce"] == pytest.approx(0.05, abs=0.015)
    democrats, republicans = (
        one(done.estimates, method="anchored", subgroup=f"party={p}") for p in ("Democrat", "Republican")
    )
    assert democrats["extrapolated"] and democrats["estimate"] > republicans["estimate"] + 0.1
    assert "has not been measured on enough real experiments" in repr(done)


def test_humans_from_one_arm_fit_no_effect(run, tmp_path):
    file = tmp_path / "h.csv"
    pl.read_csv(toy_humans(file, 600, warning=-1)).filter(arm="warned").write_csv(file)
    done = run(**ARMS, humans={"from": file, "answers": {"wage": "q1"}, "arm": "arm"})
    assert one(done.validity, method="anchored")["response_weight"] == pytest.approx(CAUTIOUS.weight)
    assert "has not been measured on enough real experiments" in repr(done)
