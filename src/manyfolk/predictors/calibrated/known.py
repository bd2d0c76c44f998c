"""Questions whose real answers are known, from which a calibration learns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from manyfolk.core.arrays import Flags, Floats, Ints

NEAR_DUPLICATE = 0.6
"""The share of their words that two questions must have in common to count as one."""
_FEWEST_APART = 15
"""The fewest respondents off an axis's commonest score from whom its slope is estimated."""


@dataclass(frozen=True, eq=False)
class KnownQuestion:
    """A closed question, with how real people answered it."""

    text: str
    options: tuple[str, ...]
    source: str
    """The publisher or survey. A calibration is always scored on sources that it has not seen."""
    shares: Floats
    size: float
    """The effective number of respondents."""
    slopes: Floats
    """[axis, option]: the change in the shares for one unit of each axis, with nothing held fixed. NaN is unknown."""
    slope_sizes: Floats
    """[axis]: the effective number of respondents behind each slope."""
    real: bool = True
    """False if a model estimated the answers. Such a question may teach, but it scores nothing."""


def slopes_of(positions: Floats, answers: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """A question's `slopes` and `slope_sizes`, from respondents' positions on the axes and answers [human, option]."""
    slopes, sizes = np.full((positions.shape[1], answers.shape[1]), np.nan), np.zeros(positions.shape[1])
    for axis, scores in enumerate(positions.T):
        known = ~np.isnan(scores)
        if known.sum() - np.unique(scores[known], return_counts=True)[1].max(initial=0) >= _FEWEST_APART:
            shares = weights[known] / weights[known].sum()
            centred = scores[known] - shares @ scores[known]
            slopes[axis] = (shares * centred) @ answers[known] / (shares @ centred**2)
            sizes[axis] = 1 / (shares @ shares)
    return slopes, sizes


def distinct_groups(questions: Sequence[KnownQuestion]) -> Ints:
    """[question]: a number that near-duplicates share."""
    return connected_components(near_duplicates(questions), directed=False)[1] if questions else np.zeros(0, int)


def near_duplicates(questions: Sequence[KnownQuestion]) -> Flags:
    """[question, question]: whether two texts share most of their words, by Jaccard's index."""
    numbers: dict[str, int] = {}
    words = [set(re.findall(r"\w+", question.text.casefold())) for question in questions]
    rows = [row for row, own in enumerate(words) for _ in own]
    columns = [numbers.setdefault(word, len(numbers)) for own in words for word in own]
    has = sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=(len(words), len(numbers)))
    shared = (has @ has.T).toarray()
    return shared >= NEAR_DUPLICATE * (shared.diagonal() + shared.diagonal()[:, None] - shared)
