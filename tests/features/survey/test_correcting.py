"""New questions, put to a toy model whose one error is to say Yes too readily."""

import numpy as np
import polars as pl
import pytest
from toy import BIAS, WAGE, one, toy_humans, toy_model, true_share

import manyfolk
from manyfolk.predictors import correction
from manyfolk.predictors.backends.prefill import WORDS
from manyfolk.predictors.backends.protocol import DEFAULT_MODEL
from manyfolk.predictors.correction import Correction, MeanErrors, Trial, corrected, terms

WON, LOST = MeanErrors(corrected=0.08, raw=0.25, uniform=0.2), MeanErrors(corrected=0.22, raw=0.25, uniform=0.2)
PEOPLE = {"from": "us-adults", "size": 3000, "describe": ["ideology", "party"]}
REALLY_SHIPPED = correction.SHIPPED


def trial(subgroups, saving=0.05):
    return Trial(questions=20, overall=WON, subgroups=subgroups, least_saving=saving, worst=0.3, deviations=(0.1, 0.15))


@pytest.fixture(autouse=True)
def shipped(study, tmp_path, monkeypatch):
    made_up = Correction(
        model={"name": "toy"},
        source="40 toy questions",
        coefficients={"level": 1, "politics": 1, "rest": 1, "assent": -BIAS, "popular": 0.5},
        trials={"yes or no": trial(WON), "2 options": trial(LOST)},
    )
    monkeypatch.setattr(correction, "SHIPPED", tmp_path)
    (tmp_path / "toy.json").write_text(made_up.model_dump_json())
    study["people"] = PEOPLE


def test_the_corrected_result_leads_and_raw_is_unchanged(run):
    done, plain = run(), run(correct=False)
    truth = true_share(done.table("people")).mean()
    found = one(done.estimates, method="corrected")
    assert found["estimate"] == pytest.approx(truth, abs=0.01)
    assert done.estimates.filter(pl.col("method") != "corrected").equals(plain.estimates)
    assert one(plain.estimates, method="raw")["estimate"] > truth + 0.2
    assert (done.table("answers")["answer"] == "Yes").mean() == pytest.approx(truth, abs=0.03)
    assert done.table("probabilities").filter(option="Yes")["corrected"].mean() == pytest.approx(found["estimate"])

    independents = one(done.estimates, method="corrected", subgroup="party=Independent")
    assert found["high"] - found["low"] == pytest.approx(2 * 1.96 * 0.1, rel=0.1)
    assert independents["high"] - independents["low"] > 0.48
    assert not independents["extrapolated"]
    assert one(done.validity, method="corrected")["claim"] == "unvalidated"
    for text in (repr(done), done.report.read_text()):
        assert "40 toy questions" in text
        assert "off by 8 points on average and 30 at worst" in text


def test_it_leans_to_what_the_model_thinks_popular_and_counts_those_prompts(run, study, server):
    def no_is_popular(prompt, options):
        if any(words in prompt for words in ("most Americans", "the popular", "majority", "mainstream")):
            return [0.1 if option == "Yes" else 0.9 for option in options]
        return toy_model(prompt, options)

    server.probabilities = no_is_popular
    done = run()
    expected = true_share(done.table("people"), 0.5 * (np.log(1 / 9) - BIAS)).mean()
    assert one(done.estimates, method="corrected")["estimate"] == pytest.approx(expected, abs=0.01)
    most, plain = (manyfolk.Study(study | {"correct": correct}).estimate().prompts[1] for correct in (True, False))
    assert most - plain == done.table("prompts").height - run(correct=False).table("prompts").height == 16


def test_a_win_that_could_be_chance_does_not_count():
    assert trial(WON).won
    assert not trial(WON, saving=-0.01).won


def test_humans_score_it_unless_they_anchor(run, tmp_path):
    humans = {"from": toy_humans(tmp_path / "humans.csv", 4000), "answers": {"wage": "q1"}}
    cards = run(humans=humans | {"anchor": 0}).validity
    assert one(cards, method="raw")["claim"] == "none"
    assert one(cards, method="corrected")["mean_error"] < 0.03
    assert one(cards, method="corrected")["n_anchoring"] == 0
    assert "corrected" not in run(humans=humans | {"anchor": 100}).validity["method"]


@pytest.mark.parametrize(
    ("keys", "why"),
    [
        ({"correct": False}, "switches that off"),
        ({"people": PEOPLE | {"state": "WY"}}, "US adults as a whole"),
        ({"people": PEOPLE | {"margins": {"gender": {"Female": 90, "Male": 10}}}}, "US adults as a whole"),
        ({"people": {"margins": {"party": {"Red": 50, "Blue": 50}}, "size": 100}}, "US adults as a whole"),
        ({"people": PEOPLE | {"describe": ["party"]}}, "party and ideology"),
        ({"arms": ["control", "told"], "timeline": [{"tell": "It would cost jobs.", "arms": ["told"]}]}, "messages"),
        (
            {"factors": {"job": ["a teacher", "a cook"]}, "questions": {"wage": WAGE | {"text": "For {job}?"}}},
            "factors",
        ),
        ({"questions": {"wage": WAGE | {"type": "scale"}}}, "not tested on questions of this kind"),
        ({"questions": {"wage": WAGE | {"options": ["Yes", "No", "Later"]}}}, "not tested on questions of this kind"),
        ({"questions": {"wage": WAGE | {"options": ["Tea", "Coffee"]}}}, "did not win"),
    ],
)
def test_it_is_used_only_where_it_has_won(run, keys, why):
    done = run(**keys)
    assert "corrected" not in done.estimates["method"]
    assert why in repr(done)


def test_another_model_is_left_alone(run, study):
    done = run(model=study["model"] | {"name": "other"})
    assert "corrected" not in done.estimates["method"]
    assert "correction" not in repr(done)


def test_politics_can_be_stretched_alone_and_no_answer_stays_missing():
    people = pl.DataFrame({"party": ["Democrat"] * 2 + ["Republican"] * 3, "ideology": "Moderate", "weight": 1.0})
    yes = 1 / (1 + np.exp(-np.array([1.5, 0.5, -0.5, -1.5, np.nan])))
    known = terms(np.column_stack([yes, 1 - yes]), np.full((16, 2), 0.5), ["Yes", "No"], people)
    found = corrected(known, {"politics": 2})
    assert np.log(found[:4, 0] / found[:4, 1]) == pytest.approx([2, 2, -2, -2], abs=0.02)
    assert np.isnan(found[4]).all()


def test_the_shipped_fit_suits_the_default_models_prompts(monkeypatch):
    """A change of template would switch the correction off in silence."""
    monkeypatch.setattr(correction, "SHIPPED", REALLY_SHIPPED)
    (fit,) = [found for found in correction.shipped_corrections() if found.model["name"] == DEFAULT_MODEL]
    assert fit.model["template"] == repr(WORDS)
    people = pl.DataFrame({"party": ["Democrat", "Republican"], "ideology": "Moderate", "weight": 1.0})
    assert set(fit.coefficients) <= set(terms(np.eye(2), np.full((16, 2), 0.5), ["Tea", "Coffee"], people))
