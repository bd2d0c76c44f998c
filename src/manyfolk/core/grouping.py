"""A counting sort, which groups rows by a small whole number in linear time."""

import numpy as np

from manyfolk.core.arrays import Ints
from manyfolk.core.compiled import compiled_in_place


def grouped(keys: Ints, count: int) -> tuple[Ints, Ints]:
    """The rows in stable order of their keys, and where each key's rows start in that order.

    Keys are under `count`. The starts have one more entry, which is where the last key's rows end.
    """
    order: Ints = np.empty(len(keys), np.int32) if len(keys) < 2**31 else np.empty(len(keys), np.int64)
    starts = np.zeros(count + 2, np.int64)
    _group(np.ascontiguousarray(keys, np.int32), order, starts)
    return order, starts[:-1]


@compiled_in_place
def _group(keys: Ints, order: Ints, starts: Ints) -> None:
    for key in keys:
        starts[key + 2] += 1
    for key in range(2, len(starts)):
        starts[key] += starts[key - 1]
    for row, key in enumerate(keys):
        order[starts[key + 1]] = row
        starts[key + 1] += 1
