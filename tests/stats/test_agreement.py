import numpy as np
import pytest

from manyfolk.stats.agreement import Agreement


def test_a_textbook_table():
    counts = [20, 5, 10, 15]
    found = Agreement.of(np.repeat([0, 0, 1, 1], counts), np.repeat([0, 1, 0, 1], counts))
    assert (found.share, found.commonest, found.kappa) == pytest.approx((0.7, 0.6, 0.4))


def test_agreeing_on_the_only_label_is_no_better_than_chance():
    assert Agreement.of(np.ones(9, int), np.ones(9, int)).kappa == 0
