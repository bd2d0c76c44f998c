"""Two simple predictors to compare against, which need no model and no regression."""

import numpy as np

from manyfolk.core.arrays import Floats, Ints


def commonest(answers: Floats, count: int) -> Floats:
    """Probabilities [row, option] for `count` rows, each of which gives the commonest of `answers`."""
    return np.tile(np.eye(answers.shape[1])[answers.sum(axis=0).argmax()], (count, 1))


def lookup(party: Ints, ideology: Ints, answers: Floats, fitting: Ints, scoring: Ints) -> Floats:
    """Probabilities [scoring row, option]: the shares among the fitting rows of the same party and ideology.

    Each cell gets one answer's worth of its party's shares, and each party of everyone's, so no cell is empty.
    """
    shares = np.tile(answers[fitting].mean(axis=0), (len(scoring), 1))
    for cells in (party, party * (ideology.max() + 1) + ideology):
        counts = np.zeros((cells.max() + 1, answers.shape[1]))
        np.add.at(counts, cells[fitting], answers[fitting])
        shares = counts[cells[scoring]] + shares
        shares /= shares.sum(axis=1, keepdims=True)
    return shares
