"""PPE's voter-wise scores for one question, and ours beside them."""

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.stats.scores import Fold, score
from manyfolk.stats.subgroups import Subgroups


def likeliest(probabilities: Floats) -> Ints:
    """Each row's likeliest option, or -1 where it has no probabilities."""
    return np.where(np.isnan(probabilities[:, 0]), -1, probabilities.argmax(axis=1))


def f1(picked: Ints, given: Ints) -> tuple[float, float]:
    """Micro and macro. No answer counts as wrong; an option that is neither picked nor given is left out."""
    options = np.union1d(given, picked[picked >= 0])[:, None]
    hits = np.sum((picked == options) & (given == options), axis=1)
    sizes = np.sum(picked == options, axis=1) + np.sum(given == options, axis=1)
    return float(np.mean(picked == given)), float(np.mean(2 * hits / sizes))


def question_scores(probabilities: Floats, given: Ints, groups: Subgroups) -> dict[str, float | None]:
    """The rows are those who answered the question."""
    fold = Fold(groups.means(probabilities), np.eye(probabilities.shape[1])[given], groups)
    card = score([fold], fold, None)
    return {
        **dict(zip(("micro_f1", "macro_f1"), f1(likeliest(probabilities), given), strict=True)),
        "distribution_error": float(np.abs(fold.predicted[0] - card.human_shares).sum() / 2),
        "subgroup_error": card.subgroup_error,
        "variance_ratio": card.variance_ratio.value if card.variance_ratio else None,
    }
