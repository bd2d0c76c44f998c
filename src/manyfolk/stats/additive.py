"""Main effects of some attributes on any numbers, by light ridge regression."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats
from manyfolk.people.attributes import Attribute
from manyfolk.stats.terms import levels_of


def main_effects(table: pl.DataFrame, attributes: Sequence[Attribute], values: Floats, weights: Floats) -> Floats:
    """[level, column]: a constant, and each level's effect on `values`, which is [row, column]. Unseen levels get 0."""
    levels = levels_of(table, attributes).matrix()
    weighted = levels.T.multiply(weights / weights.mean())
    gram = (weighted @ levels).toarray()
    # Shrinking by each level's size leaves an attribute's effects centred on the population.
    penalty = 1e-3 * gram.diagonal() + 1e-6
    penalty[0] = 1e-9
    return np.linalg.solve(gram + np.diag(penalty), weighted @ values).astype(np.float32)
