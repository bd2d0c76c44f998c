"""Turns shares into whole people, with almost none of the noise of independent draws."""

from collections.abc import Sequence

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


def allocate_balanced(weights: Floats, attributes: Sequence[Ints], size: int, rng: np.random.Generator) -> Ints:
    """Like `allocate`, but each level of each attribute gets its share too, the first attributes most exactly."""
    rows = np.arange(len(weights))
    groups = np.zeros(len(weights), np.int64)
    counts: Ints = np.array([size])
    for codes in attributes:
        width = int(codes.max()) + 1
        cells = groups * width + codes[rows]
        totals = np.bincount(cells, weights[rows], len(counts) * width).astype(float)
        counts = split(counts, totals.reshape(-1, width), rng).ravel()
        # Only the cells that got somebody go on, as the groups that the next attribute splits.
        taken = counts[cells] > 0
        rows = rows[taken]
        groups = (np.cumsum(counts > 0) - 1)[cells[taken]]
        counts = counts[counts > 0]
    expected = weights[rows] * (counts / np.bincount(groups, weights[rows]))[groups]
    order = np.argsort(groups + rng.random(len(rows)), kind="stable")
    allocated = np.zeros(len(weights), np.int64)
    allocated[rows[order]] = allocate(expected[order], size, rng)
    return allocated


def shuffled_rows(counts: Ints, rng: np.random.Generator) -> Ints:
    """Each row's index as often as its count, in random order, so that any prefix is a fair sample."""
    return rng.permutation(np.repeat(np.arange(len(counts), dtype=np.int32), counts))
