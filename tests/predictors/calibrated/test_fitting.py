"""Fits on made-up views, of which one channel holds the truth and the rest are noise."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax

from manyfolk.predictors.backends.protocol import DEFAULT_MODEL
from manyfolk.predictors.calibrated.axes import US_AXES
from manyfolk.predictors.calibrated.calibration import Calibration
from manyfolk.predictors.calibrated.examples import DUPLICATED, Examples
from manyfolk.predictors.calibrated.finding import SHIPPED, shipped_calibration
from manyfolk.predictors.calibrated.fitting import Fitter, calibration_of
from manyfolk.predictors.calibrated.known import KnownQuestion
from manyfolk.predictors.calibrated.novelty import Familiar
from manyfolk.predictors.calibrated.passage import VIEWS


def made_up(count, skill=1.0, seed=0, channels=4):
    stream = np.random.default_rng(seed)
    questions, views = [], []
    for number in range(count):
        own = stream.normal(size=(2 + number % 4, len(VIEWS), channels)).astype(np.float32)
        hidden = stream.normal(size=(2, len(own)))
        shares = softmax(0.8 * skill * own[:, VIEWS.index("share"), 0] + 0.4 * hidden[0])
        lean = 0.4 * skill * own[:, VIEWS.index("party"), 1] + 0.15 * hidden[1]
        slopes = (shares * (lean - shares @ lean))[None]
        text = " ".join(f"w{word}" for word in stream.integers(10_000, size=6))
        options = tuple(map(str, range(len(own))))
        questions.append(KnownQuestion(text, options, f"s{number % 3}", shares, 1e4, slopes, np.full(1, 1e4)))
        views.append(own)
    return questions, views


def fitter(questions, views, start=None):
    return Fitter(Examples.of(questions, views, US_AXES[:1], None, start), "states")


def fitted(*arguments):
    return calibration_of(fitter(*arguments), {"name": "toy"}, "US", "made-up questions")


@pytest.fixture(scope="module")
def calibration():
    return fitted(*made_up(300))


def test_it_finds_the_signal_at_its_size_and_covers_what_is_left(calibration):
    score = calibration.about.score
    assert score.error < 0.55 * score.even_error
    assert 0.92 < score.coverage < 0.98
    assert score.gaps["party"].correlation > 0.8
    assert score.gaps["party"].slope == pytest.approx(1, abs=0.1)


def test_a_model_with_no_skill_gets_no_weight():
    score = fitted(*made_up(300, skill=0)).about.score
    assert score.error == pytest.approx(score.even_error, rel=0.05)
    assert abs(score.gaps["party"].correlation) < 0.15
    assert 0.92 < score.coverage < 0.98


def test_a_sources_answers_never_reach_its_own_forecasts():
    questions, views = made_up(90)
    questions[1] = replace(questions[1], text=questions[0].text + " too")
    assert fitter(questions, views).examples.folds()[1][:3].tolist() == [DUPLICATED, DUPLICATED, 2]
    changed = [
        replace(own, shares=own.shares[::-1], slopes=-own.slopes) if own.source == "s0" else own for own in questions
    ]
    before, after = fitter(questions, views).held_out, fitter(changed, views).held_out
    for place, own in enumerate(questions):
        same = np.array_equal(before[place].covariances, after[place].covariances)
        assert same == (own.source == "s0")
    assert before[0].errors.level == after[0].errors.level


def test_a_few_questions_do_better_on_top_of_an_earlier_calibration(calibration):
    few = made_up(30, seed=1)
    alone, on_top = fitted(*few).about.score, fitted(*few, calibration).about.score
    assert on_top.error < 0.95 * alone.error
    assert on_top.error < 1.15 * on_top.error_before


def test_a_subject_far_from_those_learnt_is_novel():
    stream = np.random.default_rng(0)
    familiar = Familiar.of(stream.normal(size=(300, 50)), np.arange(300) % 3)
    usual, far = (stream.normal(shift, size=(40, 1, 1, 50)) for shift in (0, 1.5))
    assert np.mean(list(map(familiar.novelty, usual))) < 0.1
    assert np.mean(list(map(familiar.novelty, far))) > 0.9
    assert np.mean(list(map(familiar.including(far[:, 0, 0]).novelty, far))) < 0.1


def test_the_shipped_calibration_suits_todays_prompts_and_is_small():
    shipped = shipped_calibration()
    assert shipped.about.model == {"name": DEFAULT_MODEL} and shipped.about.axes == US_AXES
    assert shipped.familiar and shipped.relatedness and shipped.probe is not None
    assert SHIPPED.stat().st_size < 4_000_000


def test_it_is_saved_whole(calibration):
    (views,) = made_up(1, seed=2)[1]
    stored = Calibration.of_bytes(calibration.to_bytes(), "stored")
    assert stored.about == calibration.about and stored.digest == calibration.digest
    usual, read = (own.forecast(own.readout.signals(views), 0) for own in (calibration, stored))
    assert read.covariances == pytest.approx(usual.covariances, abs=1e-5)
    assert stored.forecast(stored.readout.signals(views), 1).errors.level >= 2 * read.errors.level
