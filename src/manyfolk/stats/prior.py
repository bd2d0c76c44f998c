"""What a calibrated prediction says of an item before any human has answered it."""

from dataclasses import dataclass

import numpy as np

from manyfolk.core.arrays import Floats

_TAILS = 4.0
"""The degrees of freedom of the prior's Student t, which lets a few humans overrule a prediction that is far off."""


@dataclass(frozen=True)
class PriorShares:
    """The predicted overall shares, and the number of random humans who would estimate them as well."""

    shares: Floats
    worth: float
    logits: Floats
    """[option]: the people's mean centred logits."""
    score_scale: float
    """The weight that gives the predicted gaps between people their own size."""

    def doubted(self, observed: Floats, size: float) -> float:
        """The prediction's worth, lowered as far as the shares of `size` humans are further off than it foresaw."""
        expected = (1 / self.worth + 1 / size) * (1 - self.shares @ self.shares)
        freedom = 1 / (self.shares @ self.shares) - 1 if len(self.shares) > 2 else 1
        surprise = freedom * np.sum((observed - self.shares) ** 2) / expected
        return self.worth / max(1.0, float((_TAILS + surprise) / (_TAILS + freedom)))
