"""Known questions as the rows of a regression: one for each option, with its views and its real answers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from manyfolk.core.arrays import Flags, Floats, Ints
from manyfolk.predictors.calibrated.axes import Axis, us_reference_on
from manyfolk.predictors.calibrated.calibration import Calibration
from manyfolk.predictors.calibrated.known import KnownQuestion, distinct_groups, near_duplicates
from manyfolk.predictors.calibrated.readout import FLOOR, spreads

_FEWEST_FOR_AN_AXIS = 20
_FOLDS, _FEWEST_SOURCES = 5, 3
TEACHING, DUPLICATED = -1, -2
"""The folds of questions that are never scored, and of those that teach only the last fit."""
_TRUST_IN_ESTIMATED_LEVELS = 0.3
"""A model's own estimates teach as much as real answers of which way groups lean, but less of the overall shares."""
_LEAST_SIZE, _USUAL_SIZE = 0.04, 0.1
"""A shift's size, as a correlation, that sampling alone gives, and that of an ordinary question."""


@dataclass(frozen=True)
class Examples:
    """What a calibration is fitted to. Rows are options, and outputs are those of a `Readout`."""

    questions: Sequence[KnownQuestion]
    views: Sequence[Floats]
    axes: Sequence[Axis]
    people: Floats | None
    reference: Floats
    covariances: Sequence[Floats]
    """For each question, [axis, option]: its real covariances with the standardised axes."""
    noise: Floats
    """[question, axis]: one over the number of respondents behind those."""
    start: Calibration | None

    @classmethod
    def of(
        cls,
        questions: Sequence[KnownQuestion],
        views: Sequence[Floats],
        axes: Sequence[Axis],
        people: Floats | None,
        start: Calibration | None = None,
    ) -> "Examples":
        """`people` is a sample [person, axis], or None for US adults. Axes with too few questions are dropped."""
        reference = us_reference_on(axes) if people is None else people
        known = np.array([own.slope_sizes > 0 for own in questions if own.real]).sum(axis=0)
        kept = (known >= _FEWEST_FOR_AN_AXIS) & (reference.std(axis=0) > 0)
        reference = reference[:, kept]
        covariances = [own.slopes[kept] * reference.std(axis=0)[:, None] for own in questions]
        noise = 1 / np.array([own.slope_sizes[kept] for own in questions]).clip(1)
        axes = [axis for axis, keep in zip(axes, kept, strict=True) if keep]
        return cls(questions, views, axes, None if people is None else reference, reference, covariances, noise, start)

    @property
    def real(self) -> Flags:
        return np.array([own.real for own in self.questions])

    @property
    def by_source(self) -> bool:
        """Whether there are enough sources to leave out a whole one at a time."""
        sources = [own.source for own in self.questions if own.real]
        return len(set(sources)) >= _FEWEST_SOURCES and max(map(sources.count, set(sources))) < 0.8 * len(sources)

    def folds(self) -> tuple[Ints, Ints]:
        """The fold in which each question is scored, and the one in which it teaches.

        A question with a near-duplicate in another fold teaches no fit that is scored.
        """
        if self.by_source:
            scored = np.unique([own.source if own.real else "" for own in self.questions], return_inverse=True)[1]
            scored -= not self.real.all()
        else:
            scored = np.where(self.real, distinct_groups(self.questions) % _FOLDS, TEACHING)
        elsewhere = (scored[:, None] != scored) & (scored != TEACHING)
        return scored, np.where((near_duplicates(self.questions) & elsewhere).any(axis=1), DUPLICATED, scored)

    def targets(self) -> Floats:
        """[row, output]: what the signals should be."""
        rows = []
        for question, covariances in zip(self.questions, self.covariances, strict=True):
            shifts = (covariances / spreads(question.shares).clip(FLOOR**0.5)).T
            centred = np.column_stack([np.log(question.shares + FLOOR), shifts])
            centred -= centred.mean(axis=0)
            sizes = np.log((centred[:, 1:].std(axis=0) + _LEAST_SIZE) / _USUAL_SIZE)
            rows.append(np.hstack([centred, np.tile(sizes, (len(centred), 1))]))
        return np.concatenate(rows)

    def trust(self) -> Floats:
        """[question, output]: how much each question's targets count, which is 0 where they are unknown."""
        known = np.array([~np.isnan(own[:, 0]) for own in self.covariances]).reshape(len(self.questions), -1)
        return np.column_stack([np.where(self.real, 1, _TRUST_IN_ESTIMATED_LEVELS), known, known])
