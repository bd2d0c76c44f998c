"""The effects of a question's factors, from a model's readings of some vignettes."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.linalg import lsqr

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.one_hot import one_hot
from manyfolk.features.survey.factor_terms import FactorTerm
from manyfolk.people.attributes import Attribute
from manyfolk.stats.responses import WEIGHT, Doubt, Movable

_NOISE_OF_ALL, _NOISE_OF_A_SAMPLE = 0.3, 1.5
"""What the terms leave of a reading, against a level's effect, when all vignettes were read and when not."""


def fit_terms(terms: Sequence[FactorTerm], design: pl.DataFrame, pulls: Floats, whole: bool) -> list[Floats]:
    """Each term's pulls [use, cell, option], by ridge regression on the readings' `pulls` [vignette, option]."""
    options = np.eye(pulls.shape[1])
    blocks: list[sparse.csr_array] = []
    for term in terms:
        cells = [
            one_hot(own.codes(design)[:, None], [own.missing]) @ sparse.csr_array(term.basis) for own, _ in term.uses
        ]
        aims = [options if option is None else options[:, [option]] for _, option in term.uses]
        blocks.append(sum(sparse.kron(own, aim - aim.mean(axis=0)) for own, aim in zip(cells, aims, strict=True)))
    centred = pulls - pulls.mean(axis=1, keepdims=True)
    noise = _NOISE_OF_ALL if whole else _NOISE_OF_A_SAMPLE
    fitted = lsqr(sparse.hstack(blocks), (centred - centred.mean(axis=0)).ravel(), noise, 1e-10, 1e-10)[0]
    found = []
    for term, own in zip(terms, np.split(fitted, np.cumsum([block.shape[1] for block in blocks])[:-1]), strict=True):
        effects = term.basis @ own.reshape(term.basis.shape[1], -1)
        found.append(np.array([effects if option is None else effects * options[option] for _, option in term.uses]))
    return found


def factor_logits(
    terms: Sequence[FactorTerm], pulls: Sequence[Floats], people: pl.DataFrame, movable: Movable
) -> Floats:
    """[row, option]: what each person's vignette adds to their logits."""
    logits = np.zeros((people.height, movable.probabilities.shape[1]), np.float32)
    for term, by_use in zip(terms, pulls, strict=True):
        for (attribute, _), by_cell in zip(term.uses, by_use, strict=True):
            logits += np.array([movable.logits(own) for own in by_cell])[attribute.codes(people)]
    return logits


def factor_doubts(
    terms: Sequence[FactorTerm], doubtful: Sequence[Floats], people: pl.DataFrame, units: Floats, error: float
) -> Iterator[Doubt]:
    """What the readings miss. `doubtful` is the part of each term's pulls that the doubt about their weight covers.

    A level errs alike whichever profile has it.
    """
    for term, by_use in zip(terms, doubtful, strict=True):
        for (attribute, option), by_cell in zip(term.uses, by_use, strict=True):
            exposure = partial(_exposure, attribute, people)
            pulls = units if option is None else np.eye(units.shape[1])[[option]]
            for place, pattern in enumerate(term.basis.T):
                yield Doubt(("factors", term.factors, term.paired, place), partial(exposure, pattern), error * pulls)
            for pattern, own in zip(np.eye(len(by_cell)), by_cell, strict=True) if len(term.factors) == 1 else ():
                yield Doubt(WEIGHT, partial(exposure, pattern), own[None])


def _exposure(attribute: Attribute, people: pl.DataFrame, pattern: Floats, rows: Ints) -> Floats:
    columns = [own.name for own in getattr(attribute, "parts", [attribute])]
    return pattern[attribute.codes(people.select(columns)[rows])]
