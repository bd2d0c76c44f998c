"""Activities that a message prompts, such as leaving town. A household gathers at home, and goes together."""

from collections.abc import Mapping

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.clock import TICK, seconds_in
from manyfolk.core.randomness import pick
from manyfolk.engine.simulation.life import Life
from manyfolk.features.town.base_rates.routines import ACTIVITIES, CHORES
from manyfolk.features.town.decisions import TownEvents
from manyfolk.features.town.journeys import NO_MODE, NOBODY, REASONS, Journeys
from manyfolk.features.town.parameters import TownParameters
from manyfolk.features.town.settings import TALLIES, PromptedActivity
from manyfolk.features.town.whereabouts import NOT_PROMPTED, PROMPTED

_MOST_PAIRS = 4_000_000
"""The most pairs of a household and a place whose distances are held in memory at once."""


class PromptedActivities:
    """Decides which households do what a message urges, and takes them there and back."""

    def __init__(
        self,
        life: Life,
        activities: Mapping[str, PromptedActivity],
        places: Mapping[str, Ints],
        points: Floats,
        sizes: Floats,
        journeys: Journeys,
    ) -> None:
        self._life, self._activities = life, activities
        self._places, self._points, self._sizes = places, points, sizes
        self._journeys = journeys
        self._parameters = life.parameters[TownParameters]
        self._events = TownEvents(self._parameters)
        life.columns[PROMPTED] = np.full(life.size, NOT_PROMPTED, np.int8)
        life.columns["ready_at"] = np.zeros(life.size, int)
        life.columns["away"] = np.zeros(life.size, bool)
        life.columns["booked"] = np.full(life.size, NOBODY)

    def consider(self, rows: Ints, text: str) -> None:
        """Lets each household with a reader decide whether it does what the text urges.

        Those who will not go for one order do not go for the next, so repeating it changes nothing.
        """
        life, columns, appraiser = self._life, self._life.columns, self._life.minds.appraiser
        if appraiser is None:
            return
        urged = np.array(appraiser.urges(text, [activity.do for activity in self._activities.values()]))
        if not urged.any():
            return
        rows = rows[columns[PROMPTED][rows] == NOT_PROMPTED]
        households = np.unique(columns["household"][rows])
        first = np.unique(columns["household"], return_index=True)[1][households]
        chances = np.append(self._parameters.compliance * urged.max() * urged / urged.sum(), 0)
        taken = np.full(life.size, len(self._activities))
        ready = np.zeros(life.size)
        taken[households] = pick(np.tile(chances, (len(first), 1)), life.uniform_draw(first, "call"))
        commonest = 60 * self._parameters.getting_ready
        ready[households] = commonest * np.sqrt(-2 * np.log1p(-life.uniform_draw(first, "ready", life.second)))
        prompted = np.flatnonzero(taken[columns["household"]] < len(self._activities))
        columns[PROMPTED][prompted] = taken[columns["household"][prompted]]
        columns["ready_at"][prompted] = life.second + ready[columns["household"][prompted]]
        columns["stirred"][prompted] = True

    def act(self) -> None:
        """Overrides what prompted people want: chores while they get ready, and the prompted activity once away."""
        columns = self._life.columns
        prompted = np.flatnonzero(columns[PROMPTED] != NOT_PROMPTED)
        columns["wanted"][prompted] = np.where(columns["away"][prompted], columns["activity"][prompted], CHORES)

    def settle(self) -> None:
        """Sends off the households that have gathered and are ready, and sends home those whose stay is over."""
        life, columns = self._life, self._life.columns
        prompted = np.flatnonzero(columns[PROMPTED] != NOT_PROMPTED)
        if not len(prompted):
            return
        household, away = columns["household"][prompted], columns["away"][prompted]
        at_home = columns["place"][prompted] == columns["home"][prompted]
        in_place = (away | at_home) & (columns["leader"][prompted] == NOBODY)
        in_place &= columns["since"][prompted] <= life.second
        ready = (
            np.bincount(household, ~in_place | (columns["ready_at"][prompted] >= life.second + TICK))[household] == 0
        )
        back = prompted[ready & away]
        if len(back):
            self._release(back)
            columns["activity"][back] = CHORES
            self._go(back, columns["home"][back])
        for code in np.unique(columns[PROMPTED][prompted[ready & ~away]]):
            self._leave(prompted[ready & ~away & (columns[PROMPTED][prompted] == code)], code)

    def take_in(self, arrived: Ints, failed: Ints) -> None:
        """Starts the stay of those who arrived, and ends the activity for those whose trip failed."""
        columns = self._life.columns
        there = arrived[columns["away"][arrived]]
        lasts = np.array([seconds_in(activity.lasts) for activity in self._activities.values()])
        columns["ready_at"][there] = self._life.second + lasts[columns[PROMPTED][there]]
        self._release(failed[columns["away"][failed]])

    def _leave(self, rows: Ints, code: int) -> None:
        """Sends households to places with room. One whose place others have just filled tries again next step."""
        life, columns = self._life, self._life.columns
        name, activity = list(self._activities.items())[code]
        places = self._places[name]
        _, first, member_of, sizes = np.unique(
            columns["household"][rows], return_index=True, return_inverse=True, return_counts=True
        )
        taken = np.bincount(columns["booked"] + 1, minlength=len(self._points) + 1)[1:][places]
        room = ((activity.capacity or life.size + 1) - taken) * ~life.shared["closed"][places]
        chosen = self._choose_places(rows[first], sizes, places, room)
        order = np.argsort(chosen, kind="stable")
        ahead = np.cumsum(sizes[order])
        fits = np.empty(len(first), bool)
        fits[order] = (
            ahead - (ahead - sizes[order])[np.searchsorted(chosen[order], chosen[order])] <= room[chosen[order]]
        )
        self._turn_away(rows[chosen[member_of] == NOBODY], code)
        going = (fits & (chosen != NOBODY))[member_of]
        if going.any():
            rows, destinations = rows[going], places[chosen[member_of[going]]]
            columns["booked"][rows] = destinations
            columns["away"][rows] = True
            columns["activity"][rows] = len(ACTIVITIES) + code
            life.minds.experience(rows, self._events.prompted(activity.do), life.second)
            self._go(rows, destinations)

    def _choose_places(self, leaders: Ints, sizes: Ints, places: Ints, room: Ints) -> Ints:
        """Each household's index into `places`, drawn by size over squared distance, or `NOBODY` if none has room."""
        life = self._life
        chosen = np.full(len(leaders), NOBODY)
        for some in np.array_split(np.arange(len(leaders)), 1 + len(leaders) * len(places) // _MOST_PAIRS):
            homes = self._points[life.columns["home"][leaders[some]], None]
            metres = np.linalg.norm(homes - self._points[places], axis=2)
            pulls = self._sizes[places] / metres.clip(150) ** 2 * (room >= sizes[some, None])
            draws = life.uniform_draw(leaders[some], "refuge", life.second)
            with np.errstate(invalid="ignore"):
                chosen[some] = pick(pulls / pulls.sum(axis=1, keepdims=True), draws)
        return chosen

    def _turn_away(self, rows: Ints, code: int) -> None:
        """Records a failed trip for people who found no place with room, and ends their activity."""
        if not len(rows):
            return
        life, columns = self._life, self._life.columns
        columns["heading"][rows] = NOBODY
        columns["left_at"][rows] = life.second
        columns["mode"][rows] = NO_MODE
        # The trip takes its purpose from the column `activity`.
        before = columns["activity"][rows]
        columns["activity"][rows] = len(ACTIVITIES) + code
        self._journeys.note(rows, life.second, len(REASONS) - 1, [0.0] * 4)
        columns["activity"][rows] = before
        columns["tallies"][rows, TALLIES.index("failed_trips")] += 1
        life.minds.experience(rows, self._events.no_room, life.second)
        self._release(rows)

    def _go(self, rows: Ints, destinations: Ints) -> None:
        """Starts the trips, with each household in one vehicle."""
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
        """Returns these people to their routines."""
        columns = self._life.columns
        columns[PROMPTED][rows] = NOT_PROMPTED
        columns["away"][rows] = False
        columns["booked"][rows] = NOBODY
