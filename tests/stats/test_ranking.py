import numpy as np
import pytest
from scipy.stats import norm

from manyfolk.stats.ranking import Contest


def contest(means, error):
    return Contest(np.array(means), np.eye(len(means)) * error**2, seed=0)


def test_the_chance_of_being_best_is_the_normal_one_and_copies_share_theirs():
    assert contest([0.03, 0.0], 0.02).chances[0] == pytest.approx(norm.cdf(0.03 / 0.02 / 2**0.5), abs=0.015)
    copies = Contest(np.zeros(3), np.array([[1.0, 1, 0], [1, 1, 0], [0, 0, 1]]) * 1e-3, seed=0)
    assert copies.chances == pytest.approx([0.25, 0.25, 0.5], abs=0.01)


def test_only_contenders_are_fielded_and_noisier_answers_need_more_humans():
    close = contest([0.05, 0.05, 0.045, -0.2], 0.04)
    assert sorted(close.shortlist(0.005)) == [0, 1, 2]
    assert close.humans_needed(np.arange(3), 0.25, 0.01) >= 3 * close.humans_needed(np.arange(3), 0.05, 0.01) > 0
    clear = contest([0.2, 0.0, 0.0], 0.02)
    assert clear.humans_needed(clear.shortlist(0.01), 0.25, 0.01) == 0
