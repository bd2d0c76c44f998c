"""Multinomial logits of one attribute or answer on the attributes of us-adults."""

import math

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from surveys import DEGREES, HAS_DEGREE, Codes, encode

from manyfolk.core.arrays import Floats, Ints
from manyfolk.people.us_summaries import joint_codes
from manyfolk.people.vocabulary import LEVELS


def prior_root(term: str, state_leans: Floats | None) -> Floats:
    """[cell, parameter]: a term's coefficients as sums of parameters with standard normal priors.

    Small states are shrunk towards their region and, given `state_leans`, towards the states that voted like them.
    """
    cells = np.eye(math.prod(len(LEVELS[axis]) for axis in term.split(" x ")))
    if term != "state":
        return cells * (0.3 if " x " in term else 2.0)
    if state_leans is None:
        return 0.2 * cells
    return np.column_stack([0.2 * cells, 2.0 * state_leans])


def indicators(codes: Codes, term: str) -> sparse.csr_array:
    """One column for each cell of a term. A row whose cell is unknown gets the shares of the rest."""
    axes = tuple(term.split(" x "))
    known = np.all([codes[axis] >= 0 for axis in axes], axis=0)
    cells = joint_codes({axis: codes[axis][known] for axis in axes}, axes)
    columns = np.zeros((len(known), math.prod(len(LEVELS[axis]) for axis in axes)))
    columns[known.nonzero()[0], cells] = 1
    columns[~known] = columns[known].mean(axis=0)
    return sparse.csr_array(columns)


def fit_conditional(
    answers: Ints, terms: list[str], codes: Codes, weights: Floats, state_leans: Floats | None = None
) -> dict[str, Floats]:
    """A multinomial logit with normal priors: for each term, coefficients[cell, level]."""
    roots = {term: prior_root(term, state_leans) for term in terms}
    blocks = {term: indicators(codes, term) @ sparse.csr_array(roots[term]) for term in terms}
    effective_weights = weights * weights.sum() / (weights**2).sum()
    model = LogisticRegression(solver="newton-cg", tol=1e-6, max_iter=200)
    model.fit(sparse.hstack(list(blocks.values()), format="csr"), answers, sample_weight=effective_weights)
    # Of two levels, only the second gets coefficients.
    slopes, intercept = (np.array([0 * x[0], x[0]]) if len(x) == 1 else x for x in (model.coef_, model.intercept_))
    pieces = np.split(slopes.T, np.cumsum([block.shape[1] for block in blocks.values()])[:-1])
    coefficients = {term: roots[term] @ piece for term, piece in zip(blocks, pieces, strict=True)}
    coefficients["gender"] += intercept  # Everyone has exactly one, so it can carry the intercept.
    return coefficients


def fit_on_2016(
    answers: Ints, terms: list[str], answered: pl.DataFrame, state_leans: Floats | None = None
) -> dict[str, Floats]:
    """CES 2016 tells only who has a degree, so two levels of education stand for all five."""
    stand_ins = 3 * HAS_DEGREE
    codes = encode(answered) | {"education": np.where(answered["raw_education"] == DEGREES[1], 3, 0)}
    coefficients = fit_conditional(answers, terms, codes, answered["weight"].to_numpy(), state_leans)
    for term in [term for term in coefficients if term.endswith("education")]:
        by_education = coefficients[term].reshape(-1, len(stand_ins), coefficients[term].shape[1])
        coefficients[term] = by_education[:, stand_ins].reshape(coefficients[term].shape)
    return coefficients
