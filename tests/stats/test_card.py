"""Each claim, from predictions and humans made to deserve it."""

import numpy as np
import polars as pl
import pytest

from manyfolk.people.attributes import Attribute
from manyfolk.stats.card import Match, judge
from manyfolk.stats.items import Item
from manyfolk.stats.power import humans_per_arm
from manyfolk.stats.scores import Fold, score
from manyfolk.stats.subgroups import Subgroups
from manyfolk.stats.uncertain import Uncertain, wilson

SPLIT = [[0.8, 0.2], [0.2, 0.8]]


def card(predicted, true=SPLIT, humans=20_000, needs="mean", values=None, seed=0):
    """Two equal subgroups, each with its predicted and its true shares."""
    sides = np.arange(humans) % 2
    answers = np.random.default_rng(seed).multinomial(1, np.array(true)[sides]).astype(float)
    table = pl.DataFrame({"side": sides.astype(str), "weight": 1.0})
    shares = np.array([np.mean(predicted, axis=0), *predicted])
    fold = Fold(shares, answers, Subgroups([Attribute("side", ("0", "1"))], table))
    scores = score([fold], fold, values)
    return scores, judge(scores, Item("q", ("?",), tuple("abc"[: len(true[0])]), values, needs), Match())


@pytest.mark.parametrize(
    ("predicted", "humans", "claim", "ratio"),
    [
        (SPLIT, 20_000, "distribution", 1),
        ([[0.6, 0.4], [0.4, 0.6]], 20_000, "pattern", 1 / 9),
        ([[1.0, 0.0], [0.4, 0.6]], 20_000, "none", 1),
    ],
)
def test_claims(predicted, humans, claim, ratio):
    scores, verdict = card(predicted, humans=humans)
    assert verdict.claim == claim
    assert scores.variance_ratio.value == pytest.approx(ratio, rel=0.06)


def test_a_few_humans_confirm_nothing_and_the_number_asked_for_would_do():
    verdicts = [card(SPLIT, humans=26, seed=seed)[1] for seed in range(20)]
    assert not any(verdict.answers_question for verdict in verdicts)
    needed = next(verdict.humans_needed for verdict in verdicts if verdict.claim == "inconclusive")
    assert np.mean([card(SPLIT, humans=needed, seed=seed)[1].answers_question for seed in range(20)]) > 0.75


@pytest.mark.parametrize(("needs", "answers"), [("mean", True), ("subgroups", False), ("distribution", False)])
def test_people_who_are_too_alike_answer_only_a_question_about_the_mean(needs, answers):
    assert card([[0.5, 0.5]] * 2, needs=needs)[1].answers_question == answers


def test_a_scale_is_judged_on_its_total_variance():
    scores, verdict = card([[0.1, 0.8, 0.1]] * 2, [[0.4, 0.2, 0.4]] * 2, needs="tails", values=(1, 2, 3))
    assert scores.variance_ratio.value == pytest.approx(0.25, abs=0.01)
    assert (verdict.claim, verdict.answers_question) == ("pattern", False)


def test_sampling_noise_is_not_taken_for_differences_between_subgroups():
    true = [[0.6, 0.4], [0.4, 0.6]]
    human_variances = [0.01 / card(true, true, humans=50, seed=seed)[0].variance_ratio.value for seed in range(300)]
    # Negative estimates give no ratio and count as zero here, which costs a little; the noise itself is 0.005.
    assert np.nan_to_num(human_variances).mean() == pytest.approx(0.01, abs=0.003)


def test_shared_errors_cancel_in_a_difference_and_others_add():
    shared, own = np.array([[0.3]]), np.array([[0.04]])
    first, second = Uncertain(np.array([1.0]), {"same": shared, "a": own}), Uncertain(np.array([3.0]), {"same": shared})
    assert (second - first).variance == pytest.approx(0.04**2)


def test_textbook_figures():
    assert np.ravel(wilson(np.array([0.0]), np.array([10.0]))) == pytest.approx([0, 0.2775], abs=1e-4)
    assert humans_per_arm(0.5, 1, 1) == 63
    assert humans_per_arm(0, 1, 1) is None
