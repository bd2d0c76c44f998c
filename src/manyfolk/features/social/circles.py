"""Generates ties. People fall into circles, which gives the clustering and the skewed degrees of real networks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import ndtri

from manyfolk.core.arrays import Floats, Ints, slices
from manyfolk.core.compiled import compiled
from manyfolk.core.randomness import uniform
from manyfolk.features.social.ties import COLLEAGUE, FAMILY, FRIEND, Ties
from manyfolk.minds.columns import Columns
from manyfolk.people.align import standard_codes
from manyfolk.people.attributes import Attribute
from manyfolk.people.labels import same_name
from manyfolk.people.vocabulary import LEVELS


@dataclass(frozen=True)
class Layer:
    """One way of dividing everyone into circles of friends, whose sizes are log-normal."""

    size: float
    """The median circle's size, as a multiple of the mean number of friends."""
    spread: float
    """The standard deviation of the logarithm of a circle's size."""
    share: float
    """The share of all friendships that this layer makes."""


# These three were set so that degree and clustering come near those of the ego-Facebook graph.
_LAYERS = (Layer(0.33, 1.1, 0.98), Layer(0.05, 0.5, 0.02))
_SOCIABILITY = 1.4
_LARGEST_CIRCLE = 8
_GOLDEN = (5**0.5 - 1) / 2
_TELLING_ATTRIBUTES = 3
_TEAM, _LARGEST_FAMILY = 6, 12
_STRENGTHS = {FAMILY: (0.6, 0.9), FRIEND: (0.1, 0.6), COLLEAGUE: (0.2, 0.5)}


def generate_ties(
    people: pl.DataFrame, describe: Sequence[str], columns: Columns, friends: float, homophily: float, seed: int
) -> Ties:
    """Generates family, colleague and friend ties. `columns` has `household` and `job` if a world provides them."""
    ids, size = np.arange(people.height), people.height
    codes = [Attribute.banded(people[name]).codes(people) for name in describe[-_TELLING_ATTRIBUTES:]]
    sociability = np.exp(_SOCIABILITY * ndtri(uniform(ids, seed, "sociability").clip(1e-6)))
    pairs = [(FAMILY, _cliques(ids, _households(people, columns, homophily, seed), _LARGEST_FAMILY, seed))]
    working = np.isin(standard_codes(people, "employment"), (0, 1, len(LEVELS["employment"])))
    pairs += [(COLLEAGUE, _cliques(ids[working], columns.get("job", ids * 0)[working], _TEAM, seed))]
    layers = _LAYERS if friends else ()
    for number, layer in enumerate(layers):
        key = (seed, "circles", number)
        # Even steps give every population its share of the few large circles, as independent draws would not.
        spreads = layer.spread * ndtri((0.5 + _GOLDEN * ids) % 1)
        sizes = friends * (layer.size * np.exp(spreads)).clip(0, _LARGEST_CIRCLE)
        circle = np.searchsorted(np.cumsum(sizes.clip(1)), ids, "right")
        ends = _within(_by_likeness(codes, size, homophily, *key), circle)
        if wanted := min(round(layer.share * friends * size / 2), len(ends)):
            pairs += [(FRIEND, _sample_pairs(ends, wanted, sociability, *key))]
    ends = np.concatenate([ends for _, ends in pairs])
    kinds = np.repeat(np.array([kind for kind, _ in pairs], np.int8), [len(ends) for _, ends in pairs])
    pairs.clear()
    return Ties.of(size, ends, kinds, usual_strengths(kinds, seed))


def usual_strengths(kinds: Ints, seed: int) -> Floats:
    """Draws each tie's first strength from the range for its kind."""
    low, high = np.array([_STRENGTHS[kind] for kind in sorted(_STRENGTHS)], np.float32).T
    strengths = np.empty(len(kinds), np.float32)
    for some in slices(len(kinds)):
        draws = uniform(some.start + np.arange(len(kinds[some])), seed, "strength")
        strengths[some] = low[kinds[some]] + (high - low)[kinds[some]] * draws
    return strengths


def _sample_pairs(ends: Ints, wanted: int, sociability: Floats, *key: str | int) -> Ints:
    """Draws the wanted number of these pairs, favouring those between sociable people."""
    waits = np.empty(len(ends))
    for some in slices(len(ends)):
        one, other = ends[some].T.astype(np.int64)
        waits[some] = uniform(one * len(sociability) + other, *key) / (sociability[one] * sociability[other])
    return ends.compress(waits <= np.partition(waits, wanted - 1)[wanted - 1], axis=0)


def _by_likeness(codes: Sequence[Ints], size: int, homophily: float, *key: str | int) -> Ints:
    """An ordering of everyone, in which similar people are mostly next to each other."""
    ids = np.arange(size)
    passing = []
    for number, own in enumerate(codes):
        someone = (uniform(ids, *key, "someone", number) * size).astype(int)
        passing.append(np.where(uniform(ids, *key, "own kind", number) < homophily, own, own[someone]))
    return np.lexsort([uniform(ids, *key, "order"), *passing])


def _households(people: pl.DataFrame, columns: Columns, homophily: float, seed: int) -> Ints:
    """Each person's household: from a world, or else from the people's own column, or else generated."""
    ids = np.arange(people.height)
    if "household" in columns:
        return columns["household"]
    if column := same_name("household", people.columns):
        named = people[column].rank("dense")
        return np.where(named.is_null(), -1 - ids, named.fill_null(0))
    line = _by_likeness([standard_codes(people, "age_group")], len(ids), homophily, seed, "families")
    return np.cumsum((uniform(ids, seed, "new family") < 0.5).astype(int))[line.argsort()]


def _cliques(members: Ints, group: Ints, largest: int, seed: int) -> Ints:
    """All pairs within each group, after splitting any group with more than `largest` members."""
    order = np.lexsort([uniform(members, seed, "cliques"), group])
    place = np.arange(len(order)) - np.searchsorted(group[order], group[order])
    return _within(members[order], np.cumsum(place % largest == 0))


def _within(line: Ints, circle: Ints) -> Ints:
    """All pairs [pair, 2] who share a circle. `line` orders the people, and `circle` has their circles, ascending."""
    later = np.searchsorted(circle, circle, "right") - np.arange(len(line)) - 1
    return _pairs(line.astype(np.int32), later)


@compiled
def _pairs(line: Ints, later: Ints) -> Ints:
    """Pairs each person in `line` with the next `later` people."""
    ends, count = np.empty((later.sum(), 2), np.int32), 0
    for first in range(len(line)):
        for second in range(first + 1, first + 1 + later[first]):
            ends[count, 0], ends[count, 1] = line[first], line[second]
            count += 1
    return ends
