"""Turns predicted effects, which are shares of people or of a scale's range, into logits and into errors."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.stats.shares import in_slots
from manyfolk.stats.subgroups import Subgroups

WEIGHT = "weight of effects"
"""The source of the one error that every predicted effect shares, whatever the question."""
LEAST_SLOPE = 0.4
"""People whose answers vary less than this share of an even split's variance move less than the prediction says."""
_BEND = 0.3
"""The assumed size of an effect on a scale's middle against its ends, as a share of the effect on its mean."""


@dataclass(frozen=True)
class Movable:
    """Some people's probabilities [row, option], with their weights. It says what logits move them by how much."""

    probabilities: Floats
    weights: Floats
    least_slope: float = LEAST_SLOPE

    def logits(self, pulls: Floats) -> Floats:
        """[option]: the logits that move these people as far as the pulls' range, in the order of the pulls."""
        if not np.ptp(pulls):
            return np.zeros(len(pulls), np.float32)
        places = (pulls - pulls.min()) / np.ptp(pulls)
        variances = np.nan_to_num(self.probabilities @ places**2 - (self.probabilities @ places) ** 2)
        slope = max(self.weights @ variances / max(self.weights.sum(), 1e-300), self.least_slope * places.var())
        return ((pulls - pulls.mean()) / slope).astype(np.float32)


@dataclass(frozen=True)
class Doubt:
    """An error in a predicted effect. Doubts with the same source are one error, which shows in several places."""

    source: Hashable
    exposure: Callable[[Ints], Floats]
    """How far the error applies to each of some rows."""
    pulls: Floats
    """[part, option]"""
    in_groups: float = 0.0
    """Each subgroup's own further error, as a multiple of this one."""


def unit_pulls(options: int, values: Sequence[float] | None) -> Floats:
    """[part, option]: independent pulls that together move a share, or a scale's mean, by 1."""
    if values is None:
        return np.eye(options) / np.sqrt(2)
    places = (np.array(values) - min(values)) / np.ptp(values)
    return np.array([places, _BEND * np.abs(2 * places - 1)])


def errors_of(
    doubts: Iterable[Doubt], probabilities: Floats, groups: Subgroups, seed: int, least_slope: float = LEAST_SLOPE
) -> dict[Hashable, Floats]:
    """What doubts do to the shares, by source: [part, subgroup, option]. It is computed on a sample of the people."""
    if not (doubts := list(doubts)):
        return {}
    sample = groups.sample(seed)
    sampled, usual = groups.of(sample.rows, sample.weights), probabilities[sample.rows]
    errors: dict[Hashable, Floats] = {}
    for doubt in doubts:
        exposure = doubt.exposure(sample.rows)
        logits = map(Movable(usual, sample.weights * np.abs(exposure), least_slope).logits, doubt.pulls)
        changes = (usual * exposure[:, None] * (own - (usual @ own)[:, None]) for own in logits)
        parts = np.nan_to_num(np.array([sampled.means(change) for change in changes]))
        errors[doubt.source] = errors.get(doubt.source, 0) + parts
        if doubt.in_groups:
            strays = in_slots(parts * doubt.in_groups * (groups.attribute_of >= 0)[:, None])
            errors[doubt.source, "groups"] = errors.get((doubt.source, "groups"), 0) + strays
    return errors
