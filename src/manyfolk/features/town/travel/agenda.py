"""The order in which vehicles move: by the second at which each is due, and then by its trip's id.

It is a calendar queue: time is cut into short buckets, each with a list, and only the present one is kept in order.
"""

from typing import NamedTuple

import numpy as np

from manyfolk.core.arrays import Ints
from manyfolk.core.compiled import compiled_inline

END = -1
_BUCKETS_PER_VEHICLE = 4


class Agenda(NamedTuple):
    """The vehicles that are due to move from `start` to `until`, each known by its slot in the array of vehicles.

    A bucket's linked list begins at `first` and goes on through `after`. `heap` holds the present bucket's vehicles.
    """

    start: float
    until: float
    first: Ints
    after: Ints
    heap: Ints


def new_agenda(start: float, until: float, slots: int, due: int) -> Agenda:
    """An empty agenda for `slots` vehicles, of which `due` are due to move before `until`."""
    lists = np.full(_BUCKETS_PER_VEHICLE * due + 1, END, np.int32)
    return Agenda(float(start), float(until), lists, np.empty(slots, np.int32), np.empty(slots, np.uint32))


@compiled_inline
def enter(agenda: Agenda, vehicles: np.ndarray, slot: int, present: int, size: int) -> int:
    """Adds a vehicle, unless it is due later than the agenda runs. Gives the heap's new size."""
    due = vehicles[slot].due
    if due >= agenda.until:
        return size
    bucket = int(max(due - agenda.start, 0) * ((len(agenda.first) - 1) / (agenda.until - agenda.start)))
    if bucket <= present:
        return _push(agenda.heap, vehicles, slot, size)
    agenda.after[slot], agenda.first[bucket] = agenda.first[bucket], slot
    return size


@compiled_inline
def first_in(agenda: Agenda, bucket: int) -> int:
    """The first slot in a bucket's list, or `END`."""
    return agenda.first[bucket] if bucket < len(agenda.first) else END


@compiled_inline
def begin_bucket(agenda: Agenda, vehicles: np.ndarray, bucket: int) -> int:
    """Moves a bucket's vehicles into the empty heap, and returns its size."""
    slot, size = agenda.first[bucket], 0
    while slot != END:
        size = _push(agenda.heap, vehicles, slot, size)
        slot = agenda.after[slot]
    return size


@compiled_inline
def take_first(heap: Ints, vehicles: np.ndarray, size: int) -> int:
    """Removes and returns the slot that is due soonest. `size` is the heap's size after the removal."""
    first, last, place = heap[0], heap[size], 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size and _sooner(vehicles, heap[child + 1], heap[child]):
            child += 1
        if _sooner(vehicles, last, heap[child]):
            break
        heap[place], place = heap[child], child
    heap[place] = last
    return first


@compiled_inline
def _push(heap: Ints, vehicles: np.ndarray, slot: int, size: int) -> int:
    place = size
    while place and _sooner(vehicles, slot, heap[(place - 1) >> 1]):
        heap[place], place = heap[(place - 1) >> 1], (place - 1) >> 1
    heap[place] = slot
    return size + 1


@compiled_inline
def _sooner(vehicles: np.ndarray, one: int, other: int) -> bool:
    first, second = vehicles[one], vehicles[other]
    return first.id < second.id if first.due == second.due else first.due < second.due
