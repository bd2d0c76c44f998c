"""Stops a run whose model gives NaN or infinity, which would otherwise be cached as an answer."""

import numpy as np
from numpy.typing import ArrayLike

from manyfolk.core.errors import RunStopped


def require_finite(numbers: ArrayLike) -> None:
    if not np.isfinite(numbers).all():
        raise RunStopped(
            "The model computed NaN or infinity, so that answer was not kept. Its weights may be damaged: fetch them "
            "again, or choose another model."
        )
