import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from manyfolk.core.randomness import pick, uniform


@given(st.lists(st.integers(0, 10**9), min_size=1), st.integers())
def test_a_draw_does_not_depend_on_who_else_is_drawn(ids, seed):
    ids = np.array(ids)
    assert np.array_equal(uniform(ids[::-3], seed, "vote"), uniform(ids, seed, "vote")[::-3])


def test_draws_are_pinned():
    assert uniform(np.arange(3), 1, "answer").round(6).tolist() == [0.914883, 0.323167, 0.188985]


def test_streams_are_uniform_and_unrelated():
    ids = np.arange(100_000)
    streams = [uniform(ids, 1, "a"), uniform(ids, 2, "a"), uniform(ids + 1, 1, "a"), uniform(ids, 1, "b")]
    assert np.histogram(streams[0], 10, (0, 1))[0] == pytest.approx(10_000, rel=0.03)
    assert np.abs(np.corrcoef(streams) - np.eye(4)).max() < 0.015


def test_pick_follows_the_probabilities_and_invents_nothing():
    probabilities = np.array([[0.2, 0.3, 0.5]] * 3 + [[0, 1, 0], [np.nan] * 3])
    assert pick(probabilities, np.array([0.1, 0.4, 0.99, 0.0, 0.5])).tolist() == [0, 1, 2, 1, -1]
