"""Seats people in groups, and picks the groups that really talk."""

from collections.abc import Sequence

import numpy as np

from manyfolk.core.arrays import Ints

NO_GROUP = -1
_TRIES_WITH_TIES = 12


def seat(order: Ints, people: int, size: int, alike: Sequence[Ints], mixed: Sequence[Ints]) -> Ints:
    """Each person's group. `order` has the rows of those who come, shuffled, and the codes are by row.

    Groups differ in size by at most one. Someone who is like nobody else has no group.
    """
    cells, kinds = (_combined([codes[order] for codes in own], len(order)) for own in (alike, mixed))
    by_cell = np.lexsort((kinds, cells))
    cells = cells[by_cell]
    counts = np.bincount(cells)
    tables = np.minimum(-(-counts // size), counts // 2)
    places = np.arange(len(cells)) - (counts.cumsum() - counts)[cells]
    # People are dealt round the tables like cards, which spreads each kind evenly.
    dealt = (tables.cumsum() - tables)[cells] + places % tables[cells].clip(1)
    groups = np.full(people, NO_GROUP)
    groups[order[by_cell]] = np.where(tables[cells] > 0, dealt, NO_GROUP)
    return _numbered(groups, order, _combined(alike, people))


def seat_with_ties(order: Ints, people: int, size: int, ends: Ints) -> Ints:
    """Each person's group, which is a host and some of their ties. `ends` has the two people [tie, 2] of each tie."""
    groups, rank = np.full(people, NO_GROUP), np.full(people, -1)
    rank[order] = np.arange(len(order))
    links = np.concatenate([ends, ends[:, ::-1]])
    for attempt in range(_TRIES_WITH_TIES):
        links = links[((rank[links] >= 0) & (groups[links] == NO_GROUP)).all(axis=1)]
        hosting = rank % size == attempt % size
        hosts, guests = links[hosting[links[:, 0]] & ~hosting[links[:, 1]]].T
        # A guest goes to the first host whom they know, and a host takes the first who come.
        by_host = np.lexsort((rank[guests], rank[hosts]))
        chosen = by_host[np.sort(np.unique(guests[by_host], return_index=True)[1])]
        hosts, guests = hosts[chosen], guests[chosen]
        seated = _places(hosts) < size - 1
        groups[guests[seated]] = groups[hosts[seated]] = hosts[seated]
    return _numbered(groups, order, np.zeros(people, int))


def members_of(groups: Ints) -> Ints:
    """[group, seat]: the rows of each group's people, and -1 for an empty seat."""
    rows = np.flatnonzero(groups != NO_GROUP)
    seats = _places(groups[rows])
    members = np.full((groups.max() + 1, seats.max(initial=0) + 1), -1)
    members[groups[rows], seats] = rows
    return members


def _numbered(groups: Ints, order: Ints, cells: Ints) -> Ints:
    """Numbers the groups so that any first few are a random sample, in which the cells take turns."""
    seated = order[groups[order] != NO_GROUP]
    firsts = seated[np.sort(np.unique(groups[seated], return_index=True)[1])]
    firsts = firsts[_places(cells[firsts]).argsort(kind="stable")]
    numbers = np.full(len(groups) + 1, NO_GROUP)
    numbers[groups[firsts]] = np.arange(len(firsts))
    return numbers[groups]


def _places(keys: Ints) -> Ints:
    """How many earlier entries have the same key as each."""
    order = keys.argsort(kind="stable")
    places = np.empty(len(keys), int)
    places[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return places


def _combined(codes: Sequence[Ints], size: int) -> Ints:
    """One code for each combination of some codes, none of which is under -1."""
    combined = np.zeros(size, int)
    for own in codes:
        combined = np.unique(combined * (int(own.max(initial=0)) + 2) + own + 1, return_inverse=True)[1]
    return combined
