"""Type aliases for NumPy arrays, and a way to work on a long array in slices."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

ROWS_AT_ONCE = 1 << 15


def slices(rows: int, at_once: int = ROWS_AT_ONCE) -> list[slice]:
    """Splits rows into one or more slices, each small enough to stay in the processor's cache."""
    return [slice(start, start + at_once) for start in range(0, max(rows, 1), at_once)]
