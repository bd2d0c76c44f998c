"""The voter-wise scores for one question: PPE's F1, and manyfolk's own measures of error and variance."""

import numpy as np
from sklearn.metrics import f1_score

from manyfolk.core.arrays import Floats, Ints
from manyfolk.stats.scores import Fold, score
from manyfolk.stats.subgroups import Subgroups


def likeliest(probabilities: Floats) -> Ints:
    """Each row's likeliest option, or -1 where it has no probabilities."""
    return np.where(np.isnan(probabilities[:, 0]), -1, probabilities.argmax(axis=1))


def f1(picked: Ints, given: Ints) -> tuple[float, float]:
    """The micro and macro F1. No answer (-1) counts as wrong, and an option neither picked nor given is left out."""
    options = np.union1d(given, picked[picked >= 0])
    micro = f1_score(given, picked, average="micro")
    macro = f1_score(given, picked, labels=options, average="macro")
    return float(micro), float(macro)


def question_scores(probabilities: Floats, given: Ints, groups: Subgroups) -> dict[str, float | None]:
    """All the scores for one question. The rows are the respondents who answered it."""
    fold = Fold(groups.means(probabilities), np.eye(probabilities.shape[1])[given], groups)
    card = score([fold], fold, None)
    micro, macro = f1(likeliest(probabilities), given)
    return {
        "micro_f1": micro,
        "macro_f1": macro,
        "distribution_error": float(np.abs(fold.predicted[0] - card.human_shares).sum() / 2),
        "subgroup_error": card.subgroup_error,
        "variance_ratio": card.variance_ratio.value if card.variance_ratio else None,
    }
