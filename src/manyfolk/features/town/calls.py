"""Activities that a message calls for, such as leaving town. A household gathers at home, and goes together."""

from collections.abc import Mapping

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.clock import TICK, seconds_in
from manyfolk.core.randomness import pick
from manyfolk.engine.simulation.life import Life
from manyfolk.features.town.anchors.routines import ACTIVITIES, CHORES
from manyfolk.features.town.decisions import Events, call_decision
from manyfolk.features.town.journeys import NO_MODE, NOBODY, REASONS, Journeys
from manyfolk.features.town.parameters import TownParameters
from manyfolk.features.town.settings import TALLIES, PromptedActivity
from manyfolk.predictors.question import PLACEBO

NO_CALL = -1
_MOST_PAIRS = 4_000_000


class Calls:
    def __init__(
        self,
        life: Life,
        calls: Mapping[str, PromptedActivity],
        places: Mapping[str, Ints],
        points: Floats,
        sizes: Floats,
        journeys: Journeys,
    ) -> None:
        self._life, self._calls, self._places, self._points, self._sizes = life, calls, places, points, sizes
        self._journeys = journeys
        self._parameters = life.parameters[TownParameters]
        self._events = Events(self._parameters)
        life.columns["call"] = np.full(life.size, NO_CALL, np.int8)
        life.columns["ready_at"] = np.zeros(life.size, int)
        life.columns["away"] = np.zeros(life.size, bool)
        life.columns["booked"] = np.full(life.size, NOBODY)

    def consider(self, rows: Ints, text: str) -> None:
        """One hearer decides for a household. Their chance is what the text adds to the model's, over a bland text."""
        life, columns, minds = self._life, self._life.columns, self._life.minds
        if minds.appraiser is None or minds.responses is None:
            return
        rows = rows[columns["call"][rows] == NO_CALL]
        households, first = np.unique(columns["household"][rows], return_index=True)
        chances = np.zeros((len(first), len(self._calls) + 1))
        urged = minds.appraiser.urges(text, [call.do for call in self._calls.values()])
        for code, (name, call) in enumerate(self._calls.items()):
            if urged[code]:
                decision = call_decision(name, call.do)
                with_it, without = (minds.responses.after(decision, read)[rows[first], 0] for read in (text, PLACEBO))
                chances[:, code] = urged[code] * ((with_it - without) / (1 - without + 1e-6)).clip(0)
        chances = (self._parameters.urging_weight * chances).clip(max=1)
        going = chances.max(axis=1)
        chances *= (going / chances.sum(axis=1).clip(1e-12))[:, None]
        taken, ready = np.full(life.size, len(self._calls)), np.zeros(life.size)
        taken[households] = pick(chances, life.uniform_draw(rows[first], "call", life.second))
        commonest = 60 * self._parameters.getting_ready
        ready[households] = commonest * np.sqrt(-2 * np.log1p(-life.uniform_draw(rows[first], "ready", life.second)))
        called = np.flatnonzero(taken[columns["household"]] < len(self._calls))
        columns["call"][called] = taken[columns["household"][called]]
        columns["ready_at"][called] = life.second + ready[columns["household"][called]]
        columns["stirred"][called] = True

    def act(self) -> None:
        columns = self._life.columns
        called = np.flatnonzero(columns["call"] != NO_CALL)
        columns["wanted"][called] = np.where(columns["away"][called], columns["activity"][called], CHORES)

    def settle(self) -> None:
        life, columns = self._life, self._life.columns
        called = np.flatnonzero(columns["call"] != NO_CALL)
        if not len(called):
            return
        household, away = columns["household"][called], columns["away"][called]
        in_place = (away | (columns["place"][called] == columns["home"][called])) & (
            columns["leader"][called] == NOBODY
        )
        in_place &= columns["since"][called] <= life.second
        ready = np.bincount(household, ~in_place | (columns["ready_at"][called] >= life.second + TICK))[household] == 0
        if len(back := called[ready & away]):
            self._release(back)
            columns["activity"][back] = CHORES
            self._go(back, columns["home"][back])
        for code in np.unique(columns["call"][called[ready & ~away]]):
            self._leave(called[ready & ~away & (columns["call"][called] == code)], code)

    def take_in(self, arrived: Ints, failed: Ints) -> None:
        columns = self._life.columns
        there = arrived[columns["away"][arrived]]
        lasts = np.array([seconds_in(call.lasts) for call in self._calls.values()])
        columns["ready_at"][there] = self._life.second + lasts[columns["call"][there]]
        self._release(failed[columns["away"][failed]])

    def _leave(self, rows: Ints, code: int) -> None:
        """Those who find their place filled by others try again at the next step."""
        life, columns = self._life, self._life.columns
        name, call = list(self._calls.items())[code]
        places = self._places[name]
        _, first, member_of, sizes = np.unique(
            columns["household"][rows], return_index=True, return_inverse=True, return_counts=True
        )
        taken = np.bincount(columns["booked"] + 1, minlength=len(self._points) + 1)[1:][places]
        room = ((call.capacity or life.size + 1) - taken) * ~life.shared["closed"][places]
        chosen = np.full(len(first), NOBODY)
        for some in np.array_split(np.arange(len(first)), 1 + len(first) * len(places) // _MOST_PAIRS):
            metres = np.linalg.norm(
                self._points[columns["home"][rows[first[some]]], None] - self._points[places], axis=2
            )
            pulls = self._sizes[places] / metres.clip(150) ** 2 * (room >= sizes[some, None])
            with np.errstate(invalid="ignore"):
                chosen[some] = pick(
                    pulls / pulls.sum(axis=1, keepdims=True),
                    life.uniform_draw(rows[first[some]], "refuge", life.second),
                )
        order = np.argsort(chosen, kind="stable")
        ahead = np.cumsum(sizes[order])
        fits = np.empty(len(first), bool)
        fits[order] = (
            ahead - (ahead - sizes[order])[np.searchsorted(chosen[order], chosen[order])] <= room[chosen[order]]
        )
        self._turn_away(rows[chosen[member_of] == NOBODY], code)
        if (going := (fits & (chosen != NOBODY))[member_of]).any():
            rows, destinations = rows[going], places[chosen[member_of[going]]]
            columns["booked"][rows], columns["away"][rows], columns["activity"][rows] = (
                destinations,
                True,
                len(ACTIVITIES) + code,
            )
            life.minds.experience(rows, self._events.called(call.do), life.second)
            self._go(rows, destinations)

    def _turn_away(self, rows: Ints, code: int) -> None:
        if not len(rows):
            return
        life, columns = self._life, self._life.columns
        columns["heading"][rows], columns["left_at"][rows], columns["mode"][rows] = NOBODY, life.second, NO_MODE
        columns["activity"][rows], before = len(ACTIVITIES) + code, columns["activity"][rows]
        self._journeys.note(rows, life.second, len(REASONS) - 1, 0.0, 0.0, 0.0)
        columns["activity"][rows] = before
        columns["tallies"][rows, TALLIES.index("failed_trips")] += 1
        life.minds.experience(rows, self._events.no_room, life.second)
        self._release(rows)

    def _go(self, rows: Ints, destinations: Ints) -> None:
        life = self._life
        _, first, member_of = np.unique(life.columns["household"][rows], return_index=True, return_inverse=True)
        leaders = rows[first][member_of]
        self._journeys.set_out(
            rows,
            destinations,
            life.second + (life.uniform_draw(leaders, "door", life.second) * TICK).astype(int),
            leaders,
        )

    def _release(self, rows: Ints) -> None:
        columns = self._life.columns
        columns["call"][rows], columns["away"][rows], columns["booked"][rows] = NO_CALL, False, NOBODY
