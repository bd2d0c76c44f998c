"""The benchmark's measures and its rows."""

import numpy as np
import polars as pl
import pytest
from scipy.stats import ttest_rel
from toy_ppe import question, respondents, write

from manyfolk import InputError
from manyfolk.core.progress import Progress
from manyfolk.evaluation.ppe.benchmark import Benchmark, averaged, lead
from manyfolk.evaluation.ppe.lookup import lookup
from manyfolk.evaluation.ppe.metrics import f1, likeliest


def scores(files, *assignments):
    rows = averaged(Benchmark(*files, assignments).run(Progress()).voters).to_dicts()
    return {row["method"] if row["profiles"] == "matched" else row["profiles"]: row for row in rows}


def test_f1_counts_no_answer_as_wrong_and_leaves_out_unused_options():
    given, picked = np.array([0, 0, 1, 1, 4]), np.array([0, -1, 1, 1, 3])
    # Options 0, 1, 3 and 4 score 2/3, 1, 0 and 0.
    assert f1(picked, given) == pytest.approx((3 / 5, 5 / 12))


def test_a_lead_pairs_the_questions():
    ours, theirs = [0.9, 0.6, 0.75], [0.88, 0.59, 0.72]
    rows = {"method": [*"aaabbb"], "question": [*"XYZZYX"], "micro_f1": [*ours, *theirs[::-1]]}
    low, high = ttest_rel(ours, theirs).confidence_interval()
    assert lead(pl.DataFrame(rows), "a", "b", "micro_f1") == pytest.approx((0.02, (high - low) / 2))


def test_the_lookup_uses_both_attributes_and_falls_back_on_party():
    party, ideology = np.array([0, 0, 0, 0, 0, 1, 1, 0, 0, 1]), np.array([0, 0, 0, 1, 1, 0, 0, 0, 1, 1])
    answers = np.eye(2)[[0, 0, 0, 1, 1, 0, 0, 1, 0, 1]]
    assert likeliest(lookup(party, ideology, answers, np.arange(7), np.arange(7, 10))).tolist() == [0, 1, 0]


def test_each_row_gets_what_it_may_know(server, tmp_path):
    def reads_party(prompt, options):
        yes = 0.8 if "Democrat" in prompt else 0.3
        return [yes if option == "Yes" else 1 - yes for option in options]

    server.probabilities = reads_party
    rows = scores(write(tmp_path), f"model={{server: {server.url}, name: toy}}", "surrogate.prompts=64")
    for name in ("raw", "anchored", "baseline", "lookup", "no ideology"):
        assert rows[name]["micro_f1"] == pytest.approx(0.9, abs=0.04), name
    for name in ("random", "no party", "commonest"):
        assert rows[name]["micro_f1"] < 0.62, name
    # The model's gap between the parties is 0.5 where the respondents' is 0.8, and it says Yes too readily.
    assert rows["raw"]["variance_ratio"] == pytest.approx((0.5 / 0.8) ** 2, abs=0.1)
    assert rows["raw"]["distribution_error"] > 0.04 > rows["anchored"]["distribution_error"]
    assert rows["random"]["variance_ratio"] < 0.1


def test_nobody_is_predicted_from_their_own_answer(tmp_path):
    """With a religion for every pair of people, a fit that saw an answer would repeat it."""
    coins = np.random.default_rng(0).choice([1, 5], 200)
    table = respondents(200).with_columns(Q1=coins, religion=pl.format("sect {}", pl.int_range(200) // 2))
    rows = scores(write(tmp_path, [question()], table), "model=none")
    assert set(rows) == {"baseline", "lookup", "commonest"}
    assert max(row["micro_f1"] for row in rows.values()) < 0.6


def test_only_the_model_and_its_costs_can_be_set(tmp_path):
    with pytest.raises(InputError, match="Set only model, correct, raw, seed, surrogate, budget"):
        Benchmark(*write(tmp_path), ["humans.anchor=100"])
    with pytest.raises(InputError, match="--set seed"):
        Benchmark(*write(tmp_path), ["seed=soon"])
