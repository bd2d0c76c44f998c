"""Known questions as the rows of a regression: one for each option, with its views and its real answers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from manyfolk.core.arrays import Flags, Floats, Ints
from manyfolk.predictors.calibrated import passage, personas
from manyfolk.predictors.calibrated.axes import Axis, us_reference_on
from manyfolk.predictors.calibrated.calibration import Calibration
from manyfolk.predictors.calibrated.known import KnownQuestion, distinct_groups, near_duplicates
from manyfolk.predictors.calibrated.reading import Reads
from manyfolk.predictors.calibrated.readout import FLOOR, features, form, spreads

_COMPONENTS = 300
"""The principal components that are kept of each view. Ridge regression would all but ignore the later ones."""
_FEWEST_FOR_AN_AXIS = 20
_FOLDS, _FEWEST_SOURCES = 5, 3
TEACHING, DUPLICATED = -1, -2
"""The folds of questions that are never scored, and of those that teach only the last fit."""
# The prior standard deviation of the weights on each view, for the level and for any axis. An axis gets `_OWN` on the
# view that contrasts its own groups.
_FOR_THE_LEVEL = {"option": 1.0, "share": 1.5, "common": 1.0, "among": 0.5, "everyone": 1.0, "popularity": 0.7}
_FOR_AN_AXIS = {"share": 0.4, "among": 0.5, "party": 0.5, "education": 0.3}
_OWN = 1.1
_VIEWS_OF_ATTRIBUTE = {
    "party": ("party", "ideology"),
    "ideology": ("party", "ideology"),
    "age_group": ("age",),
    "income": ("education",),
}
_ON_TOP_OF_A_START = 0.5
"""What is left for the weights on the views, as a share, once an earlier calibration has had its say."""


@dataclass(frozen=True)
class Examples:
    """What a calibration is fitted to. Rows are options, and outputs are the level and then the axes."""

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
        rows = [
            np.column_stack([np.log(question.shares + FLOOR), (own / spreads(question.shares).clip(FLOOR**0.5)).T])
            for question, own in zip(self.questions, self.covariances, strict=True)
        ]
        return np.concatenate([own - own.mean(axis=0) for own in rows])

    def design(self, reads: Reads) -> "Design":
        from sklearn.utils.extmath import randomized_svd

        rows = np.concatenate([features(own) for own in self.views])
        count, channels = self.views[0].shape[1:]
        blocks, scales = [], []
        for view in np.split(rows[:, : count * channels], count, axis=1):
            # Halfway to unit variances: a few huge channels lose their hold, and nearly dead ones stay small.
            scale = 1 / np.sqrt(view.std(axis=0) + 1e-6)
            scale /= np.sqrt(np.mean(np.square(view) @ scale**2)) + 1e-6
            components = randomized_svd(view * scale, min(_COMPONENTS, *view.shape), n_iter=2, random_state=0)[2]
            blocks.append((components * scale).T)
            scales.append(scale)
        reduced = [
            view @ own for view, own in zip(np.split(rows[:, : count * channels], count, 1), blocks, strict=True)
        ]
        reduced.append(rows[:, count * channels :])
        basis = block_diag(*blocks, np.eye(form(2).shape[1], dtype=np.float32))
        names = passage.VIEWS if reads == "states" else personas.VIEWS
        by_view = np.array([[self._prior(name, axis) for axis in (None, *self.axes)] for name in names])
        priors = np.repeat(by_view * (_ON_TOP_OF_A_START if self.start else 1), blocks[0].shape[1], axis=0)
        priors = np.vstack([priors, np.outer(np.ones(form(2).shape[1]), np.eye(1 + len(self.axes))[0])])
        weights = np.zeros((len(basis), 1 + len(self.axes)), np.float32)
        if self.start:
            earlier = self.start.readout.weights
            signals = rows @ earlier
            reduced.append(signals / signals.std(axis=0).clip(1e-6))
            basis = np.hstack([basis, earlier / signals.std(axis=0).clip(1e-6)])
            priors = np.vstack([priors, np.full((earlier.shape[1], priors.shape[1]), 0.15)])
            outputs: list[Axis | None] = [None, *self.start.about.axes]
            for place, axis in enumerate([None, *self.axes]):
                if axis in outputs:
                    weights[:, place] = earlier[:, outputs.index(axis)]
        return Design(np.hstack(reduced), basis, priors, weights, rows @ weights, np.array(scales))

    def _prior(self, view: str, axis: Axis | None) -> float:
        if axis is None:
            return _FOR_THE_LEVEL.get(view, 0.0)
        if view in _VIEWS_OF_ATTRIBUTE.get(axis.attribute, (axis.attribute,)):
            return _OWN
        return _FOR_AN_AXIS.get(view, 0.0 if axis.is_standard else 0.4)


@dataclass(frozen=True)
class Design:
    """The examples' features, reduced to few enough columns for a regression."""

    rows: Floats
    """[row, column]."""
    basis: Floats
    """[feature, column]: what turns features into those columns."""
    priors: Floats
    """[column, output]."""
    start: Floats
    """[feature, output]: the weights that the regression adds to."""
    offsets: Floats
    """[row, output]: the signals that those give."""
    scales: Floats
    """[view, channel]: what evened out the channels."""
