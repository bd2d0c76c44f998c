import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from manyfolk import InputError
from manyfolk.people.margins import TargetMargin
from manyfolk.people.raking import ipf, meet_margins

SEEDS = st.integers(0, 10**6)


def sample(seed, size):
    """Weights, and three margins of three levels with any shares."""
    random = np.random.default_rng(seed)
    return random.uniform(0.2, 5, size), [(random.integers(0, 3, size), random.dirichlet([3] * 3)) for _ in range(3)]


@given(SEEDS, st.integers(1, 40))
def test_margins_are_met_or_else_refused(seed, size):
    weights, targets = sample(seed, size)
    margins = [
        (codes, TargetMargin(name, tuple("xyz"), shares)) for name, (codes, shares) in zip("abc", targets, strict=True)
    ]
    try:
        fitted = meet_margins(weights, margins, "the sample")
    except InputError as error:
        assert "cannot be met" in str(error)
    else:
        assert fitted.min() >= 0
        for codes, shares in targets:
            assert np.bincount(codes, fitted) / size == pytest.approx(shares, abs=1e-3)


@given(SEEDS, st.floats(1e-3, 1e6))
def test_the_fit_owes_nothing_to_the_weights_scale_or_to_any_order(seed, scale):
    weights, targets = sample(seed, 300)
    turned = ipf(scale * weights[::-1], [(codes[::-1], shares) for codes, shares in targets[::-1]])
    assert turned[::-1] == pytest.approx(ipf(weights, targets), rel=1e-5)


@given(SEEDS, st.integers(1, 60), st.floats(2, 7))
def test_a_cap_holds_whether_or_not_the_margins_can(seed, size, cap):
    fitted = ipf(*sample(seed, size), cap=cap)
    assert fitted.mean() == pytest.approx(1)
    assert 0 < fitted.min() <= fitted.max() <= cap + 1e-3
