"""Strata: the groups of people, by employment, age and gender, whose days differ."""

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.people.align import standard_codes

FULL_TIME, PART_TIME, STUDENT, NOT_WORKING = range(4)
SHAPE = (4, 3, 2)
"""The numbers of levels of employment, age (under 30, under 60, older) and gender. One past the last is unknown."""
_WITH_UNKNOWN = tuple(size + 1 for size in SHAPE)
STRATA = int(np.prod(_WITH_UNKNOWN))
_CODES = {
    "employment": (FULL_TIME, PART_TIME, *[NOT_WORKING] * 4, STUDENT, NOT_WORKING, 4),
    "age_group": (0, 1, 1, 1, 2, 2, 3),
    "gender": (0, 1, 2),
}
ATTRIBUTES = tuple(_CODES)


def strata_of(table: pl.DataFrame, in_work: Ints | None = None) -> Ints:
    """Each person's stratum.

    `in_work` overrules a person's own employment: 1 if they have a job, 0 if they seek one, and -1 if neither.
    """
    codes = [np.array(coded)[standard_codes(table, name)] for name, coded in _CODES.items()]
    if in_work is not None:
        codes[0][(in_work == 1) & (codes[0] == NOT_WORKING)] = FULL_TIME
        codes[0][in_work == 0] = NOT_WORKING
    # Surveys tell students apart only among the young.
    codes[1] = np.where(codes[0] == STUDENT, SHAPE[1], codes[1])
    return np.ravel_multi_index(codes, _WITH_UNKNOWN).astype(np.int16)


def employment_of(strata: Ints) -> Ints:
    return np.unravel_index(strata, _WITH_UNKNOWN)[0]


def age_of(strata: Ints) -> Ints:
    return np.unravel_index(strata, _WITH_UNKNOWN)[1]


def cell_sums(strata: Ints, values: Floats) -> Floats:
    """[*SHAPE, column]: sums of [respondent, column]. Someone with an unknown attribute is shared among its levels."""
    sums = np.array([np.bincount(strata, column, STRATA) for column in values.T], float).T.reshape(*_WITH_UNKNOWN, -1)
    for axis, size in enumerate(SHAPE):
        known, unknown = np.split(sums, [size], axis)
        sums = known + unknown / size
    return sums


def by_stratum(cells: Floats, borrowed: float) -> Floats:
    """[stratum, column]: the `cell_sums` of each stratum, including those with unknown attributes.

    Each stratum also gets the share `borrowed` of the sums of everyone with its employment, so that none is empty.
    """
    for axis in range(len(SHAPE)):
        cells = np.concatenate([cells, cells.sum(axis, keepdims=True)], axis)
    alike, everyone = cells[:, -1:, -1:], cells[-1:, -1:, -1:]
    return (cells + borrowed * (alike + borrowed * everyone)).reshape(STRATA, -1)
