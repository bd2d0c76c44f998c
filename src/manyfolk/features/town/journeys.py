"""Starts people's trips by a mode that they choose, and records the trips when they end."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.clock import HOUR, TICK, day_of, moments
from manyfolk.core.randomness import pick
from manyfolk.engine.simulation.life import Life
from manyfolk.features.town.base_rates.outings import DETOUR
from manyfolk.features.town.burdens import Burdens
from manyfolk.features.town.decisions import MODE, TownEvents
from manyfolk.features.town.destinations import RULED_OUT, base_logits
from manyfolk.features.town.diary import Diary
from manyfolk.features.town.habits import habitual_draw
from manyfolk.features.town.intentions import intention, tally_behaviour
from manyfolk.features.town.parameters import TownParameters
from manyfolk.features.town.travel.gates import SPEEDS
from manyfolk.features.town.travel.travel import Travel
from manyfolk.features.town.travel.trips import BIKE, CAR, FAILURES, GRIDLOCK, MODES, TAXI, WALK, Trips
from manyfolk.minds.responses import Decision
from manyfolk.stats.logits import from_logits

NOBODY = NO_MODE = -1
REASONS = (None, *FAILURES[1:], "there was no room")
"""Why a trip failed, by its code. A trip that succeeded has code 0."""
_STUCK_SECONDS, _MOST_STUCK = 4 * HOUR, 0.005
_LONGEST_SECONDS = 1.5 * HOUR
"""Someone who would have to walk or cycle for longer gets a lift or a taxi."""
LogitShift = Callable[[Decision, Ints], Floats]
"""A function that gives [row, option]: what these people's minds add to the log odds of a decision."""


class Journeys:
    """People's trips: the choice of mode, the departure, the arrival and the table `trips`."""

    def __init__(
        self,
        life: Life,
        travel: Travel,
        diary: Diary,
        points: Floats,
        shares: Floats,
        logit_shift: LogitShift,
        burdens: Burdens,
    ) -> None:
        self._life, self._travel, self._diary, self._points = life, travel, diary, points
        self._shares, self._logit_shift, self._burdens = shares, logit_shift, burdens
        self._parameters = life.parameters[TownParameters]
        self._events = TownEvents(self._parameters)
        self._noted: list[Sequence[Floats]] = []
        for name in ("leader", "heading", "left_at", "due_at"):
            life.columns[name] = np.full(life.size, NOBODY)
        life.columns["mode"] = np.full(life.size, NO_MODE, np.int8)
        life.shared["drives"] = np.zeros(2, int)

    def set_out(self, rows: Ints, destinations: Ints, seconds: Ints, leaders: Ints | None = None) -> None:
        """Starts trips. `leaders` gives, for each person, the one among `rows` in whose vehicle they go."""
        life, columns = self._life, self._life.columns
        columns["leader"][rows] = rows if leaders is None else leaders
        columns["heading"][rows], columns["left_at"][rows] = destinations, seconds
        self._diary.switch(rows, seconds, self._diary.travelling)
        first, party = np.unique(columns["leader"][rows], return_counts=True)
        origins, ends, leaving = (columns[name][first] for name in ("place", "heading", "left_at"))
        modes, expected = self._choose_modes(first, origins, ends, leaving)
        columns["mode"][first] = modes
        columns["due_at"][first] = leaving + np.nan_to_num(expected, posinf=0)
        for name in ("mode", "due_at"):
            columns[name][rows] = columns[name][columns["leader"][rows]]
        self._travel.depart(Trips(life.ids[first], origins, ends, leaving, modes, party))

    def arrive(self) -> tuple[Ints, Ints]:
        """Runs the traffic through this step, and returns the people who arrived and those whose trips failed."""
        life, columns = self._life, self._life.columns
        ended = self._travel.advance(life.second + TICK)
        trip_of = np.full(life.size + 1, NOBODY)
        trip_of[ended.id] = np.arange(len(ended.id))
        rows = np.flatnonzero(trip_of[columns["leader"]] != NOBODY)
        if not len(rows):
            return rows, rows
        trip = trip_of[columns["leader"][rows]]
        party, failure, seconds = np.bincount(trip)[trip], ended.failure[trip], ended.second[trip]
        metres, cents, grams = ended.metres[trip], ended.cents[trip] / party, ended.grams[trip] / party
        went, driven = failure == 0, np.isin(columns["mode"][rows], (CAR, TAXI))
        charge = went * driven * self._burdens.charges[columns["heading"][rows]] / party
        self.note(rows, seconds, failure, (metres, cents + charge, grams, charge))
        columns["tallies"][rows] += np.column_stack([went, ~went, metres / 1000, cents + charge, grams / 1000, charge])
        life.shared["drives"] += driven.sum(), np.sum(failure == GRIDLOCK)
        self._learn(rows, went, seconds)
        columns["leader"][rows] = NOBODY
        columns["mode"][rows[~went]] = NO_MODE
        self._diary.switch(rows, seconds, columns["activity"][rows], ended.place[trip])
        return rows[went], rows[~went]

    def note(self, rows: Ints, seconds: Ints | int, failure: Ints | int, costs: Sequence[Floats | float]) -> None:
        """Keeps these people's trips for `record`.

        `failure` indexes `REASONS`, and `costs` are metres, cents, grams and the charge. A trip that is still under
        way ends at second -1.
        """
        columns = self._life.columns
        purposes = np.where(columns["heading"][rows] == columns["home"][rows], -1, columns["activity"][rows])
        known = (columns[name][rows] for name in ("left_at", "mode", "place", "heading"))
        self._noted.append(np.broadcast_arrays(rows, purposes, *known, seconds, failure, *costs))

    def record(self) -> None:
        """Writes the trips that were noted since the last call to the table `trips`."""
        if not self._noted:
            return
        life = self._life
        rows, purposes, left, modes, origins, ends, came, failures, metres, cents, grams, charge = map(
            np.concatenate, zip(*self._noted, strict=True)
        )
        self._noted.clear()
        trips = {
            "person": life.ids[rows],
            "depart": moments(life.start, left),
            "arrive": moments(life.start, came).set(pl.Series(came < 0), None),
            "mode": pl.Series([*MODES, None]).gather(modes),
            "purpose": pl.Series([*self._diary.doings, "home"]).gather(purposes),
            "origin": origins,
            "destination": pl.Series(ends).replace(NOBODY, None),
            "failure": pl.Series(REASONS).gather(failures),
        }
        costs = {"metres": metres, "cents": cents.round(), "co2_grams": grams, "charge_cents": charge.round()}
        life.add_rows("trips", pl.DataFrame(trips | costs, nan_to_null=True))

    def record_gridlock(self) -> None:
        """Writes to `gridlocks` if, as a day ends, too many of its drives were given up or are still stuck."""
        life, columns = self._life, self._life.columns
        driving = (columns["leader"] != NOBODY) & np.isin(columns["mode"], (CAR, TAXI))
        stuck = np.sum(driving & (columns["left_at"] < life.second - _STUCK_SECONDS))
        ended, given_up = life.shared["drives"]
        if (share := (stuck + given_up) / max(ended + driving.sum(), 1)) > _MOST_STUCK:
            life.add_rows("gridlocks", pl.DataFrame({"day": [day_of(life.second - 1)], "share": share}))
        life.shared["drives"][:] = 0

    def _choose_modes(self, rows: Ints, origins: Ints, ends: Ints, leaving: Ints) -> tuple[Ints, Floats]:
        """Each trip's mode, and the seconds that it is expected to take.

        Only the chosen mode is looked up. If it cannot serve, the person chooses again without it, which gives the same
        chances as ruling it out beforehand.
        """
        life, columns = self._life, self._life.columns
        straight = np.linalg.norm(self._points[origins] - self._points[ends], axis=1)
        usual = base_logits(self._shares, columns["has_car"][rows], straight, self._travel.offered)
        # A car or a bicycle is wherever its rider left it.
        away = origins != columns["home"][rows]
        came_by = np.arange(len(MODES)) == columns["mode"][rows][:, None]
        owned = np.isin(np.arange(len(MODES)), (BIKE, CAR))
        same_way = self._parameters.same_way_back * came_by
        usual += away[:, None] * np.where(owned, np.where(came_by, -RULED_OUT, RULED_OUT) / 3, same_way)
        usual[:, [WALK, BIKE]] += RULED_OUT / 2 * (straight[:, None] * DETOUR > _LONGEST_SECONDS * SPEEDS[[WALK, BIKE]])
        free = ~(away & (came_by & owned).any(axis=1))
        usual[free] -= self._parameters.mode_sensitivity * self._burdens.of_modes(rows[free], origins[free], ends[free])
        intended = np.column_stack([intention(life, rows, mode) for mode in MODES])
        usual += self._logit_shift(MODE, rows)
        logits = usual + intended
        modes = pick(from_logits(logits - logits.max(axis=1, keepdims=True)), habitual_draw(life, rows, "mode"))
        usually = from_logits(usual[~away] - usual[~away].max(axis=1, keepdims=True))
        for code, mode in enumerate(MODES):
            tally_behaviour(life, rows[~away], mode, modes[~away] == code, usually[:, code])
        expected = self._expected(modes, origins, ends, leaving)
        tried = np.zeros(logits.shape, bool)
        again = np.flatnonzero(np.isinf(expected))
        for attempt in range(len(MODES)):
            if not len(again):
                break
            tried[again, modes[again]] = True
            left = logits[again] + RULED_OUT * (tried[again] & self._travel.offered)
            draws = habitual_draw(life, rows[again], "mode", attempt)
            modes[again] = pick(from_logits(left - left.max(axis=1, keepdims=True)), draws)
            expected[again] = self._expected(modes[again], origins[again], ends[again], leaving[again])
            again = again[np.isinf(expected[again]) & ~tried[again, modes[again]]]
        # Where no mode serves, the trip fails for want of a road, and nobody walks all day in its place.
        modes[np.isinf(expected) & np.isin(modes, (WALK, BIKE))] = CAR
        return modes, expected

    def _expected(self, modes: Ints, origins: Ints, ends: Ints, leaving: Ints) -> Floats:
        """Each trip's seconds, or infinity if its mode cannot serve."""
        seconds = self._travel.expected_by(modes, origins, ends, leaving)
        return np.where(np.isin(modes, (WALK, BIKE)) & (seconds > _LONGEST_SECONDS), np.inf, seconds)

    def _learn(self, rows: Ints, went: np.ndarray, seconds: Ints) -> None:
        """Has people remember delays and failed trips, which lower their attitude to the mode or their control."""
        life, columns = self._life, self._life.columns
        due = columns["due_at"][rows]
        late = went & (seconds - due > 60 * self._parameters.delay_tolerance + (due - columns["left_at"][rows]) / 2)
        life.minds.experience(rows[late], self._events.delayed, life.second)
        for code in np.unique(columns["mode"][rows[late | ~went]]):
            own = columns["mode"][rows] == code
            columns[f"attitude_{MODES[code]}"][rows[own & late]] -= self._parameters.delay_attitude_loss
            columns[f"control_{MODES[code]}"][rows[own & ~went]] -= self._parameters.failure_control_loss
            life.minds.experience(rows[own & ~went], self._events.failed[code], life.second)
