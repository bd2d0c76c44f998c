import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from manyfolk.people.allocation import allocate, allocate_balanced, shuffled_rows, split

weights = st.just(0.0) | st.floats(1e-3, 1e3)
generators = st.integers(0, 2**32).map(np.random.default_rng)


@given(arrays(float, st.integers(1, 30), elements=weights).filter(np.any), st.integers(1, 10**6), generators)
def test_each_row_gets_its_share_to_within_one_person(weights, size, rng):
    counts = allocate(weights, size, rng)
    assert counts.sum() == size
    assert np.abs(counts - size * weights / weights.sum()).max() < 1
    assert not counts[weights == 0].any()


@given(
    arrays(int, 6, elements=st.integers(0, 10_000)),
    arrays(float, (6, 4), elements=weights).filter(lambda chances: chances.any(axis=1).all()),
    generators,
)
def test_splitting_keeps_each_group_whole_and_near_its_chances(counts, chances, rng):
    divided = split(counts, chances, rng)
    assert divided.sum(axis=1).tolist() == counts.tolist()
    assert divided.min() >= 0
    assert not divided[chances == 0].any()
    assert np.abs(divided - counts[:, None] * chances / chances.sum(axis=1, keepdims=True)).max() < 3


def test_rounding_evens_out_across_groups_of_one():
    divided = split(np.ones(1000, int), np.tile([0.2, 0.3, 0.5], (1000, 1)), np.random.default_rng(1))
    assert divided.sum(axis=0) == pytest.approx([200, 300, 500], abs=1)


def test_rounding_favours_no_row():
    rng = np.random.default_rng(1)
    chosen = [allocate(np.array([1.0, 2, 7]), 1, rng) for _ in range(2000)]
    assert np.mean(chosen, axis=0) == pytest.approx([0.1, 0.2, 0.7], abs=0.03)


def test_a_prefix_of_shuffled_rows_is_a_fair_sample():
    rows = shuffled_rows(np.array([3000, 0, 1000]), np.random.default_rng(1))
    assert np.bincount(rows).tolist() == [3000, 0, 1000]
    assert (rows[:500] == 0).mean() == pytest.approx(0.75, abs=0.06)


def test_a_balanced_draw_gives_each_row_its_chance():
    rng = np.random.default_rng(0)
    weights, attributes = rng.random(30) + 0.1, [rng.integers(4, size=30), rng.integers(3, size=30)]
    draws = np.array([allocate_balanced(weights, attributes, 12, rng) for _ in range(3000)])
    assert (draws.sum(axis=1) == 12).all()
    assert np.abs(draws.mean(axis=0) - 12 * weights / weights.sum()).max() < 0.04
