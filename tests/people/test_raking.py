import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from manyfolk.people.raking import ipf, rake

tables = arrays(float, (3, 4), elements=st.floats(0.1, 10))
GENDER = pl.DataFrame({"attribute": "gender", "level": ["Female", "Male"], "target": [0.5, 0.5]})


def odds_ratios(table):
    return table * table[0, 0] / np.outer(table[:, 0], table[0])


@given(tables, tables)
def test_fitting_meets_the_margins_and_keeps_the_odds_ratios(seed, wanted):
    rows, columns = np.indices(seed.shape).reshape(2, -1)
    row_shares, column_shares = wanted.sum(axis=1) / wanted.sum(), wanted.sum(axis=0) / wanted.sum()
    fitted = ipf(seed.ravel(), [(rows, row_shares), (columns, column_shares)]).reshape(seed.shape)
    assert fitted.mean() == pytest.approx(1)
    assert fitted.sum(axis=1) / fitted.size == pytest.approx(row_shares, abs=1e-6)
    assert fitted.sum(axis=0) / fitted.size == pytest.approx(column_shares, abs=1e-6)
    assert odds_ratios(fitted) == pytest.approx(odds_ratios(seed))


def test_a_row_of_unknown_level_keeps_its_weight():
    fitted = ipf(np.ones(5), [(np.array([0, 0, 0, 1, -1]), np.array([0.5, 0.5]))])
    assert fitted == pytest.approx([2 / 3, 2 / 3, 2 / 3, 2, 1])


def test_respondents_are_raked_to_the_margins_that_they_have():
    margins = pl.concat([GENDER, GENDER.with_columns(attribute=pl.lit("absent"))])
    weights = rake(pl.DataFrame({"gender": ["Female"] * 75 + ["Male"] * 25}), margins)
    assert weights[[0, -1]] == pytest.approx([2 / 3, 2])


def test_nobody_counts_for_too_much():
    weights = rake(pl.DataFrame({"gender": ["Female"] * 95 + ["Male"] * 5}), GENDER)
    assert weights.max() == pytest.approx(5, abs=1e-3)  # Meeting the margin would take 10.


def test_a_level_with_very_few_respondents_is_not_raked():
    assert rake(pl.DataFrame({"gender": ["Female"] * 23 + ["Male"] * 2}), GENDER) == pytest.approx(np.ones(25))
