"""Turns shares into whole people, with almost none of the noise of independent draws."""

import numpy as np

from manyfolk.core.arrays import Floats, Ints


def _round_systematically(expected: Floats, rng: np.random.Generator) -> Ints:
    """Rounds up or down without bias, so that every run of neighbours is within one of its expected total."""
    return np.diff(np.floor(np.cumsum(expected) + rng.random()), prepend=0).astype(np.int64)


def allocate(weights: Floats, size: int, rng: np.random.Generator) -> Ints:
    """How many of `size` people each row gets."""
    running = np.cumsum(weights)
    return np.diff(np.floor(running / running[-1] * size + rng.random()), prepend=0).astype(np.int64)


def split(counts: Ints, chances: Floats, rng: np.random.Generator) -> Ints:
    """Divides each group's people among levels, in proportion to `chances[group, level]`."""
    # Level by level, so that the rounding evens out along each level's total and not just within each group.
    still_open = np.cumsum(chances[:, ::-1], axis=1)[:, ::-1]
    divided = np.zeros(chances.shape, np.int64)
    left = counts.astype(np.int64)
    for level in range(chances.shape[1] - 1):
        chance: Floats = np.divide(
            chances[:, level], still_open[:, level], out=np.zeros(len(left)), where=chances[:, level] > 0
        )
        divided[:, level] = np.where(chance == 1, left, np.minimum(_round_systematically(chance * left, rng), left))
        left -= divided[:, level]
    divided[:, -1] = left
    return divided


def shuffled_rows(counts: Ints, rng: np.random.Generator) -> Ints:
    """Each row's index as often as its count, in random order, so that any prefix is a fair sample."""
    return rng.permutation(np.repeat(np.arange(len(counts), dtype=np.int32), counts))
