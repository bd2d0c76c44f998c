"""How unlike the learnt questions a new one is, by its distance from the nearest of their clusters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.predictors.calibrated.readout import subject_of

_CLUSTERS = 48
_QUESTIONS_IN_A_CLUSTER = 10


@dataclass(frozen=True)
class Familiar:
    """The regions of the model's states in which a calibration has seen questions."""

    centres: Floats
    """[cluster, channel]."""
    limits: Floats
    """The distances at which a question begins to count as novel, and at which it is wholly so."""

    @classmethod
    def of(cls, subjects: Floats, folds: Ints) -> "Familiar":
        """`subjects` is [question, channel]. The limits come from how far each fold lies from the others."""
        distances = np.concatenate(
            [_nearest(subjects[folds == own], _centres(subjects[folds != own])) for own in np.unique(folds)]
        )
        usual, far = np.quantile(distances, [0.5, 0.95])
        return cls(_centres(subjects), np.array([far, far + (far - usual)]))

    def including(self, subjects: Floats) -> "Familiar":
        return replace(self, centres=np.vstack([self.centres, _centres(subjects)]))

    def novelty(self, views: Floats) -> float:
        return float(np.interp(_nearest(subjects_of([views]), self.centres)[0], self.limits, (0, 1)))


def subjects_of(views: Sequence[Floats]) -> Floats:
    return np.array([subject_of(own) for own in views])


def _centres(subjects: Floats) -> Floats:
    from sklearn.cluster import KMeans

    count = int(np.clip(len(subjects) // _QUESTIONS_IN_A_CLUSTER, 1, _CLUSTERS))
    return KMeans(count, n_init=1, random_state=0).fit(subjects).cluster_centers_


def _nearest(subjects: Floats, centres: Floats) -> Floats:
    squares = np.sum(subjects**2, axis=1)[:, None] - 2 * subjects @ centres.T + np.sum(centres**2, axis=1)
    return np.sqrt(squares.min(axis=1).clip(0))
