"""Moves vehicles from link to link, one event at a time. Each link is a queue, and only its head can move."""

import heapq
import math
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from manyfolk.core.arrays import Ints
from manyfolk.worlds.town.map.junctions import CLEAR, FIRST_GREEN, GIVE_WAY
from manyfolk.worlds.town.travel.driving import (
    ACCELERATION,
    BOARDING,
    BRAKING,
    CALLING,
    CYCLE,
    DRIVING,
    ENDED,
    FETCHING,
    GAP,
    GIVE_WAY_SPEED,
    GREEN,
    LONGEST_DRIVE,
    LONGEST_TAXI_WAIT,
    PATIENCE,
    RETHINK,
    TAXI_RETRY,
    TURNING_SPEED,
    WAVE_SPEED,
)
from manyfolk.worlds.town.travel.routing import Router, search, write_route
from manyfolk.worlds.town.travel.trips import ARRIVED, CUT_OFF, GRIDLOCK, NO_TAXI, UNREACHABLE

Record = Any


class Roads(NamedTuple):
    """Arrays of the records in `driving`."""

    links: np.ndarray
    queues: np.ndarray
    nodes: np.ndarray
    taxis: np.ndarray
    vehicles: np.ndarray
    routes: Ints


@njit(cache=True)
def run(roads: Roads, router: Router, stack: Ints, scale: float, until: float) -> None:
    """Makes every move that is due before `until`. Ties go by trip id, so the vehicles' slots make no difference."""
    links, queues, nodes, taxis, vehicles, routes = roads
    driveways = len(links) - len(nodes)
    events = [(until, -1, -1)]
    for slot in range(len(vehicles)):
        if vehicles[slot].due < until:
            heapq.heappush(events, (vehicles[slot].due, vehicles[slot].id, slot))
    while len(events) > 1:
        now, _, slot = heapq.heappop(events)
        car, follower = vehicles[slot], -1
        if car.stage == CALLING:
            _dispatch(car, taxis, nodes, router, now)
        elif car.link < 0:
            _join(queues, vehicles, slot, driveways + car.node, now, now)
        else:
            link, queue = links[car.link], queues[car.link]
            car.node = link.end
            target = car.pickup if car.stage == FETCHING else car.goal
            onward, failure = -1, ARRIVED
            if now - car.set_out > LONGEST_DRIVE and car.node != target:
                failure = GRIDLOCK
            elif car.node != target:
                stale = now - max(car.planned, car.since) > RETHINK
                if car.step == car.steps or stale or queues[routes[slot, car.step]].closed:
                    car.step, car.steps = 0, write_route(router, car.node, target, routes[slot], stack)
                    car.planned = now
                if car.steps:
                    onward = routes[slot, car.step]
                else:
                    failure = CUT_OFF if car.metres else UNREACHABLE

            car.due = now if onward < 0 else _right_of_way(car, link, nodes[car.node], now, scale)
            queue.blocked_by = -1
            if car.due == now and onward >= 0 and _is_full(links[onward], queues[onward], now):
                queue.blocked_by = onward
                if not _is_locked_in_ring(queues, car.link):
                    car.due = now + min(1 + (now - car.since) / 20, 5.0)
            if car.due == now:
                follower = _leave(car, link, queue, vehicles, now, scale)
                if onward < 0:
                    _stop(car, taxis, failure, now)
                else:
                    if link.control == CLEAR:
                        nodes[car.node].busy_until = now + GAP * scale
                    ready = now + _crossing_seconds(car, link, links[onward], now)
                    car.step += 1
                    queues[onward].cars += scale
                    _join(queues, vehicles, slot, onward, now, ready)
        for moved in (slot, follower):
            if moved >= 0 and vehicles[moved].due < until:
                heapq.heappush(events, (vehicles[moved].due, vehicles[moved].id, moved))


@njit(cache=True)
def _join(queues: np.ndarray, vehicles: np.ndarray, slot: int, link: int, now: float, ready: float) -> None:
    car, queue = vehicles[slot], queues[link]
    car.link, car.entered, car.ready, car.behind = link, now, ready, -1
    if queue.head < 0:
        queue.head = slot
        car.due = car.since = max(ready, queue.free_at)
    else:
        vehicles[queue.tail].behind = slot
        car.due = np.inf
    queue.tail = slot


@njit(cache=True)
def _leave(car: Record, link: Record, queue: Record, vehicles: np.ndarray, now: float, scale: float) -> int:
    """Takes the head off its link, and returns the slot of the new head, or -1."""
    headway = link.headway * scale
    if link.control >= FIRST_GREEN and _into_cycle(link, now) < GREEN:
        # A vehicle that stands for many takes its time out of green lights alone.
        headway += (_into_cycle(link, now) + headway) // GREEN * (CYCLE - GREEN)
    queue.free_at, queue.blocked_by, queue.head = now + headway, -1, car.behind
    queue.gaps, queue.gaps_at = _gaps(link, queue, now) + scale, now
    queue.cars = queue.cars - scale if car.behind >= 0 else 0.0
    queue.spent += now - car.entered
    queue.passed += 1
    if car.stage == FETCHING:
        car.empty_metres += link.metres
    else:
        car.metres += link.metres
    if car.behind >= 0:
        follower = vehicles[car.behind]
        follower.due = follower.since = max(follower.ready, queue.free_at)
    return car.behind


@njit(cache=True)
def _stop(car: Record, taxis: np.ndarray, failure: int, now: float) -> None:
    car.link, car.step, car.steps = -1, 0, 0
    if car.stage == FETCHING and failure == ARRIVED:
        car.stage, car.node, car.due = DRIVING, car.origin, now + BOARDING
        return
    if car.taxi >= 0:
        taxis[car.taxi].hired = 0
        if failure == ARRIVED:
            taxis[car.taxi].node = car.stand
    car.failure = NO_TAXI if car.stage == FETCHING else failure
    car.stage, car.due, car.ready = ENDED, np.inf, now


@njit(cache=True)
def _dispatch(car: Record, taxis: np.ndarray, nodes: np.ndarray, router: Router, now: float) -> None:
    """Sends the nearest free taxi that can get there."""
    chosen, nearest, caller = -1, np.inf, nodes[car.pickup]
    for index in range(len(taxis)):
        taxi = taxis[index]
        distance = (nodes[taxi.node].x - caller.x) ** 2 + (nodes[taxi.node].y - caller.y) ** 2
        if not taxi.hired and distance < nearest and search(router, taxi.node, car.pickup)[1] >= 0:
            chosen, nearest = index, distance
    if chosen >= 0:
        taxis[chosen].hired = 1
        car.stage, car.taxi, car.node = FETCHING, chosen, taxis[chosen].node
    elif len(taxis) and now - car.set_out < LONGEST_TAXI_WAIT:
        car.due = now + TAXI_RETRY
    else:
        car.stage, car.failure, car.due, car.ready = ENDED, NO_TAXI, np.inf, now


@njit(cache=True)
def _into_cycle(link: Record, now: float) -> float:
    """Seconds since the link's light last turned green."""
    return (now - (link.control - FIRST_GREEN) * CYCLE / 2) % CYCLE


@njit(cache=True)
def _right_of_way(car: Record, link: Record, node: Record, now: float, scale: float) -> float:
    """The earliest second at which the junction may let the car through."""
    if link.control >= FIRST_GREEN and _into_cycle(link, now) >= GREEN:
        return now + CYCLE - _into_cycle(link, now) + 0.01
    if link.control == GIVE_WAY:
        return max(now, min(node.busy_until, car.since + PATIENCE * scale))
    return now


@njit(cache=True)
def _gaps(link: Record, queue: Record, now: float) -> float:
    """Room that cars have left at the front of the link, and that has not yet reached the back."""
    return queue.gaps * math.exp((queue.gaps_at - now) * WAVE_SPEED / max(link.metres, 1.0))


@njit(cache=True)
def _is_full(link: Record, queue: Record, now: float) -> bool:
    if queue.head < 0 or queue.cars + queue.gaps < link.storage:
        return False
    return queue.cars + _gaps(link, queue, now) >= link.storage


@njit(cache=True)
def _is_locked_in_ring(queues: np.ndarray, link: int) -> bool:
    """Whether the link waits, through others, on itself. Such a ring can only move by all creeping on at once."""
    ahead = queues[link].blocked_by
    for _ in range(64):
        if ahead < 0 or ahead == link:
            break
        ahead = queues[ahead].blocked_by
    return ahead == link


@njit(cache=True)
def _crossing_seconds(car: Record, link: Record, onward: Record, now: float) -> float:
    """The time to drive the next link, with what is lost by slowing for the junction."""
    before, after = link.speed * car.pace, onward.speed * car.pace
    through = min(before, after)
    if math.cos(onward.start_heading - link.end_heading) < 0.7:
        through = min(through, TURNING_SPEED)
    if link.control == GIVE_WAY:
        through = min(through, GIVE_WAY_SPEED)
    braking = (before - through) ** 2 / (2 * BRAKING * before)
    waited = now - car.ready
    through *= max(1 - waited / 4, 0.0)
    return onward.metres / after + max(braking - waited, 0.0) + (after - through) ** 2 / (2 * ACCELERATION * after)
