"""Estimates that carry their errors by source, so that sums and differences of them get the right intervals."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field

import numpy as np

from manyfolk.core.arrays import Floats

Z95 = 1.959964


@dataclass(frozen=True)
class Uncertain:
    """An array of estimates, with their errors by source."""

    value: Floats
    errors: Mapping[Hashable, Floats] = field(default_factory=dict)
    """Each source's error, [part, *value.shape]. The parts are independent, so their squares sum to the variance.

    Two estimates with a source in common have the same parts in it, and so what they share cancels in a difference.
    """

    def map(self, linear: Callable[[Floats], Floats]) -> "Uncertain":
        """Applies a linear function, which must act on an array's last axes, to the value and its errors."""
        return Uncertain(linear(self.value), {source: linear(parts) for source, parts in self.errors.items()})

    def __add__(self, other: "Uncertain") -> "Uncertain":
        sources = {**self.errors, **other.errors}
        errors = {source: np.add(self.errors.get(source, 0), other.errors.get(source, 0)) for source in sources}
        return Uncertain(self.value + other.value, errors)

    def __sub__(self, other: "Uncertain") -> "Uncertain":
        return self + other.map(np.negative)

    @property
    def variance(self) -> Floats:
        return sum((np.square(parts).sum(axis=0) for parts in self.errors.values()), np.zeros(self.value.shape))

    def interval(self) -> tuple[Floats, Floats]:
        """The ends of the normal 95% interval."""
        half = Z95 * np.sqrt(self.variance)
        return self.value - half, self.value + half

    def interval_within(self, least: Floats, most: Floats) -> tuple[Floats, Floats]:
        """The 95% interval of a bounded quantity: Wilson's, at the sample size that would give this variance."""
        reach = most - least
        share = ((self.value - least) / reach).clip(0, 1)
        variance = np.maximum(self.variance / reach**2, 1e-18)
        # At the very edge, the size is that at which half an answer would give this variance.
        size = np.maximum(share * (1 - share) / variance, np.sqrt(0.5 / variance))
        low, high = (least + end * reach for end in wilson(share, size))
        return np.minimum(low, self.value), np.maximum(high, self.value)


def wilson(share: Floats, size: Floats) -> tuple[Floats, Floats]:
    """The ends of Wilson's 95% interval for a share in a sample of this size."""
    pull = Z95**2 / size
    centre = (share + pull / 2) / (1 + pull)
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return (centre - half).clip(0), (centre + half).clip(None, 1)
