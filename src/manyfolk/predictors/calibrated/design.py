"""The regression's columns: each view's principal components, with a prior for what each says of each output."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from manyfolk.core.arrays import Floats
from manyfolk.predictors.calibrated import passage, personas
from manyfolk.predictors.calibrated.axes import Axis
from manyfolk.predictors.calibrated.examples import Examples
from manyfolk.predictors.calibrated.reading import Reads
from manyfolk.predictors.calibrated.readout import features, form

_COMPONENTS = 300
"""The principal components that are kept of each view. Ridge regression would all but ignore the later ones."""
# The prior standard deviation of the weights on each view, for the level and for any axis. An axis gets `_OWN` on the
# view that contrasts its own groups.
_FOR_THE_LEVEL = {"option": 0.7, "share": 1.05, "common": 0.7, "among": 0.35, "everyone": 1.0, "popularity": 0.7}
_FOR_AN_AXIS = {"share": 0.4, "among": 0.5, "party": 0.5, "education": 0.3}
_FOR_ANOTHER_AXIS, _OWN = 0.4, 1.1
_VIEWS_OF_ATTRIBUTE = {
    "party": ("party", "ideology"),
    "ideology": ("party", "ideology"),
    "age_group": ("age",),
    "income": ("education",),
}
_ON_TOP_OF_A_START = 0.5
"""What is left of those priors once an earlier calibration has had its say."""
_FOR_AN_EARLIER_SIGNAL = 0.15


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

    @classmethod
    def of(cls, examples: Examples, reads: Reads) -> "Design":
        rows = np.concatenate([features(own) for own in examples.views])
        count, channels = examples.views[0].shape[1:]
        *views, forms, subjects, _ = np.split(rows, np.cumsum([*[channels] * count, form(2).shape[1], channels]), 1)
        scales, bases = zip(*map(_components, views), strict=True)
        centre = subjects.mean(axis=0)
        _, of_subjects = _components(subjects - centre)
        # The last feature is a constant, which centres the subjects.
        shared = np.block([[of_subjects, np.zeros((channels, 1))], [-centre @ of_subjects, np.ones(1)]])
        basis = block_diag(*bases, np.eye(forms.shape[1]), shared).astype(np.float32)
        reduced = [*map(np.matmul, views, bases), forms, (subjects - centre) @ of_subjects, rows[:, -1:]]

        axes, nothing = examples.axes, [0.0] * len(examples.axes)
        names = passage.VIEWS if reads == "states" else personas.VIEWS
        by_block = [[_FOR_THE_LEVEL.get(name, 0.0), *(_prior(name, axis) for axis in axes), *nothing] for name in names]
        by_block += [[1.0, *nothing, *nothing], *[[0.0, *nothing, *[1.0] * len(axes)]] * 2]
        priors = np.repeat(by_block, [own.shape[1] for own in reduced], axis=0)

        start = np.zeros((len(basis), priors.shape[1]), np.float32)
        if examples.start:
            earlier, outputs = examples.start.readout.weights, _outputs(examples.start.about.axes)
            for place, output in enumerate(_outputs(tuple(axes))):
                start[:, place] = earlier[:, outputs.index(output)] if output in outputs else 0
            # Any earlier shift may stand in for a new one, as American parties may for another country's.
            shifts = earlier[:, : 1 + len(examples.start.about.axes)]
            shifts = shifts / (rows @ shifts).std(axis=0).clip(1e-6)
            basis, reduced = np.hstack([basis, shifts]), [*reduced, rows @ shifts]
            for_shifts = np.tile([_FOR_AN_EARLIER_SIGNAL] * (1 + len(axes)) + nothing, (shifts.shape[1], 1))
            priors = np.vstack([priors * _ON_TOP_OF_A_START, for_shifts])
        return cls(np.hstack(reduced).astype(np.float32), basis, priors, start, rows @ start, np.array(scales))


def _components(view: Floats) -> tuple[Floats, Floats]:
    """A scale for each channel, and the map [channel, component] to principal components whose variances sum to 1."""
    from sklearn.utils.extmath import randomized_svd

    # Halfway to unit variances: a few huge channels lose their hold, and nearly dead ones stay small.
    scale = 1 / np.sqrt(view.std(axis=0) + 1e-3)
    scale /= np.sqrt(np.mean(np.square(view) @ scale**2)) + 1e-3
    components = randomized_svd(view * scale, min(_COMPONENTS, *view.shape), n_iter=2, random_state=0)[2]
    return scale, (components * scale).T


def _prior(view: str, axis: Axis) -> float:
    if view in _VIEWS_OF_ATTRIBUTE.get(axis.attribute, (axis.attribute,)):
        return _OWN
    return _FOR_AN_AXIS.get(view, 0.0 if axis.is_standard else _FOR_ANOTHER_AXIS)


def _outputs(axes: tuple[Axis, ...]) -> list[tuple[str, Axis | None]]:
    return [("level", None), *((kind, axis) for kind in ("shift", "size") for axis in axes)]
