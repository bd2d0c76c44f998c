"""The town: people's days on a map."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.clock import DAY, HOUR, TICK, day_of
from manyfolk.engine.simulation.feature_world import FeatureWorld
from manyfolk.engine.simulation.life import IN_WORK, PURCHASES, Life
from manyfolk.features.town import decisions
from manyfolk.features.town.activity import (
    LEFT_WORK,
    PHASES,
    apply_needs,
    begin_routine,
    change_routine,
    follow_routine,
    start_activities,
)
from manyfolk.features.town.base_rates.routines import ACTIVITIES, WORK
from manyfolk.features.town.base_rates.strata import ATTRIBUTES, NOT_WORKING, employment_of, strata_of
from manyfolk.features.town.burdens import Burdens
from manyfolk.features.town.diary import Diary
from manyfolk.features.town.intentions import start_intentions, update_intentions
from manyfolk.features.town.journeys import NOBODY, Journeys
from manyfolk.features.town.map.streets import road_lines
from manyfolk.features.town.parameters import TownParameters
from manyfolk.features.town.plans import Plans
from manyfolk.features.town.policy import Stretch
from manyfolk.features.town.prompted_activities import PromptedActivities
from manyfolk.features.town.raw_base_rates import raw_base_rates, raw_questions
from manyfolk.features.town.settings import FACTORS, MEASURES
from manyfolk.features.town.site import Site
from manyfolk.features.town.trip_measures import OF_TRIPS, trip_sums
from manyfolk.features.town.whereabouts import OUT_DRAW, Whereabouts
from manyfolk.minds.columns import Columns
from manyfolk.minds.minds import cue_questions
from manyfolk.minds.needs import NEEDS
from manyfolk.minds.responses import Decision
from manyfolk.predictors.methods import ANCHORED, RAW
from manyfolk.predictors.question import Question
from manyfolk.store.parts import Parts
from manyfolk.store.tables import Rows

_LARGEST_FACTOR = 20
"""The largest log odds, either way, that a study may set an attitude, a norm or perceived control to."""


class Town(FeatureWorld):
    """The town as a world. It holds one replicate at a time."""

    name, trait = "town", "working"
    attributes, states = ATTRIBUTES, (*NEEDS, *FACTORS, "has_car")
    lasting_states = ("home", "job", "school", "household", "neighbourhood", "has_car")
    event_outcomes = tuple(OF_TRIPS)

    def __init__(self, site: Site, spotlight: Ints) -> None:
        self.site, self._spotlight = site, spotlight

    def start(self, life: Life) -> None:
        self._life = life
        site, minds = self.site, life.minds
        before = set(life.columns)
        self._base_rates = site.base_rates
        if life.method == RAW and minds.responses:
            self._base_rates = raw_base_rates(minds.responses, site.base_rates)
        shares = self._base_rates.outings.modes if life.method == RAW else site.mode_shares
        life.columns |= {name: values.copy() for name, values in site.columns.items()}
        life.columns["place"] = life.columns["home"].copy()
        life.shared["closed"] = np.zeros(len(site.points), bool)
        life.columns["stratum"] = strata_of(life.people)
        start_activities(life)
        start_intentions(life)
        life.columns[PURCHASES] = np.zeros(life.size, np.int16)
        self._events = decisions.TownEvents(life.parameters[TownParameters])
        self._travel = site.fresh_travel()
        self._travel.shards = life.shards
        self._plans: Plans | None = None
        if len(self._spotlight) and minds.services and life.method == ANCHORED:
            self._plans = Plans(life, self._spotlight, self._base_rates, minds.services.gateway)
        self._diary = Diary(life, site.points, list(site.settings.prompted_activities))
        self._burdens = burdens = Burdens(life, site, self._travel, shares)
        self._journeys = Journeys(life, self._travel, self._diary, site.points, shares, self._logit_shift, burdens)
        self._whereabouts = Whereabouts(life, self._base_rates, site.destinations, self._logit_shift, burdens)
        sizes = site.map.places["size"].to_numpy()
        self._prompted = PromptedActivities(
            life, site.settings.prompted_activities, site.prompted_places, site.points, sizes, self._journeys
        )
        life.listeners.append(partial(self.hear, life))
        life.private |= life.columns.keys() - {*before, *FACTORS, "has_car"}
        life.mirrored.add("has_car")
        life.ranges |= dict.fromkeys(FACTORS, (-_LARGEST_FACTOR, _LARGEST_FACTOR))

    def act(self, life: Life) -> None:
        self._burdens.follow_policy()
        if not life.since_dawn:
            self._begin_day(life)
        follow_routine(life, self._base_rates)
        if self._plans:
            self._plans.follow()
        apply_needs(life)
        self._prompted.act()

    def settle(self, life: Life) -> None:
        self._prompted.settle()
        self._move(life)
        arrived, failed = self._journeys.arrive()
        self._take_in(life, arrived, failed)
        self._prompted.take_in(arrived, failed)
        if life.replicate == 0:
            jams = self.jams()
            if len(jams["x"]):
                life.add_rows("jams", pl.DataFrame({"time": life.now, **jams}))
        if (life.second + TICK) % HOUR == 0:
            update_intentions(life)

    def follow_edit(self, life: Life, rows: Ints, before: pl.DataFrame, attributes: Collection[str]) -> None:
        """Gives a new routine at once to the people whose edited profiles put them in another stratum."""
        strata = strata_of(life.people, life.columns.get(IN_WORK))
        changed = rows[strata[rows] != life.columns["stratum"][rows]]
        if "employment" in attributes:
            idle, was_idle = (employment_of(own[rows]) == NOT_WORKING for own in (strata, life.columns["stratum"]))
            life.columns[LEFT_WORK][rows] = idle & (life.columns[LEFT_WORK][rows] | ~was_idle)
        life.columns["stratum"] = strata
        if life.since_dawn and len(changed):
            change_routine(life, self._base_rates, changed)
            self.hear(life, changed, None)

    def hear(self, life: Life, rows: Ints, text: str | None) -> None:
        """Lets people act on a message that they have just read or, with no text, on new weather or a new profile."""
        if text:
            self._prompted.consider(rows, text)
        if self._plans and life.since_dawn:
            self._plans.make(rows[life.columns["stirred"][rows]], self.site.day_type(life.day))

    def jams(self) -> dict[str, Floats]:
        return self._travel.jams()

    def set_closed(self, life: Life, what: Stretch | Ints, closed: bool) -> None:
        """Closes or reopens a street, or places, given their numbers."""
        if not isinstance(what, Stretch):
            life.shared["closed"][what] = closed
            life.columns["stirred"] |= np.isin(life.columns["place"], what)
            return
        street = np.flatnonzero(self.site.links_of(what)[0]) if what.between else what.street
        if closed:
            self._travel.close(street)
        else:
            self._travel.reopen(street)

    def end_period(self, life: Life) -> None:
        self._diary.end_day()
        self._journeys.record()
        self._journeys.record_gridlock()
        cars, delays = self._travel.take_counts()
        used = np.flatnonzero(cars)
        counts = {"link": used, "cars": cars[used], "delay_seconds": delays[used].round(1)}
        life.add_rows("links", pl.DataFrame(counts).with_columns(day=day_of(life.second - 1)))
        if self._plans:
            self._plans.reflect()

    def finish(self, life: Life) -> None:
        self._journeys.note(np.flatnonzero(life.columns["leader"] != NOBODY), -1, 0, [np.nan] * 4)
        self._journeys.record()

    def state(self) -> Columns:
        return self._travel.state()

    def restore(self, state: Mapping[str, Any]) -> None:
        self._travel.restore(state)

    def shared_rows(self) -> Rows:
        site = self.site
        people = np.arange(len(self.site.columns["home"]))
        yield "places", site.places
        yield (
            "residents",
            pl.DataFrame({"person": people, **site.columns, "spotlight": np.isin(people, self._spotlight)}),
        )
        yield "roads", road_lines(site.map)
        yield "shapes", site.map.areas
        yield "shapes", site.map.streets.with_columns(kind=pl.lit("street"))

    def event_sums(self, parts: Parts, period: int, size: int) -> tuple[Floats, Floats]:
        return trip_sums(parts, period, size)

    def broken_periods(self, parts: Parts) -> list[int]:
        return [day for frame in parts.frames("gridlocks") for day in frame["day"]]

    def respondents_behind(self, measure: str) -> float | None:
        return self.site.base_rates.diaries if measure in MEASURES else None

    def kind_of_period(self, period: int) -> int:
        return self.site.day_type(period)

    def count_interactions(self, table: str, rows: pl.DataFrame) -> dict[str, int]:
        return {"trip": rows.height} if table == "trips" else {}

    def about(self) -> dict[str, Any]:
        site = self.site
        days = range(self.site.days)
        checks = {name: value for name, value in vars(site.base_rates.checks).items() if name != "sums"}
        return {
            "notes": site.map.notes,
            "day_types": [site.day_type(day) for day in days],
            "holidays": [site.holiday(day) for day in days],
            "held_out": {name: value if value is None else value.tolist() for name, value in checks.items()},
        }

    def decisions(self) -> Sequence[Decision]:
        return decisions.DECISIONS

    def stage_questions(self) -> Iterator[tuple[Question, bool]]:
        for decision in decisions.DECISIONS:
            yield from ((question, False) for question in cue_questions(decision))
        if RAW in self.site.settings.compare:
            for questions in raw_questions():
                yield from ((question, True) for question in questions)

    def _logit_shift(self, decision: Decision, rows: Ints) -> Floats:
        if self._plans:
            return self._plans.logit_shift(decision, rows)
        return self._life.minds.logit_shift(decision, rows, self._life.second)

    def _begin_day(self, life: Life) -> None:
        day_type = self.site.day_type(life.day)
        self._diary.begin_day()
        life.columns[PURCHASES][:] = 0
        if IN_WORK in life.columns:
            life.columns["stratum"] = strata_of(life.people, life.columns[IN_WORK])
        share_off, staying_in = self.site.time_off(life.day)
        begin_routine(life, self._base_rates, share_off)
        self._whereabouts.begin_day(staying_in)
        if self._plans:
            self._plans.make(self._plans.rows, day_type)

    def _move(self, life: Life) -> None:
        """Starts a new activity, on the spot or after a trip, for people who want one or have cause to think again."""
        columns = life.columns
        rethinking = columns["stirred"] | (columns["lingering"] & (columns["phase"] == life.second // TICK % PHASES))
        free = (columns["leader"] == NOBODY) & ~columns["away"]
        rows = np.flatnonzero(free & (rethinking | (columns["wanted"] != columns["activity"])))
        if not len(rows):
            return
        places = self._whereabouts.choose(rows, self.site.open_at(life.second) & ~life.shared["closed"])
        delays = (life.uniform_draw(rows, "door", life.second % DAY) * TICK).astype(int)
        if not life.since_dawn:
            delays[:] = 0
        seconds = life.second + delays
        going = places != columns["place"][rows]
        on_the_spot = ~going & (columns["wanted"][rows] != columns["activity"][rows])
        columns["activity"][rows] = columns["wanted"][rows]
        columns["stirred"][rows] = False
        self._diary.switch(rows[on_the_spot], seconds[on_the_spot], columns["activity"][rows[on_the_spot]])
        if going.any():
            self._journeys.set_out(rows[going], places[going], seconds[going])

    def _take_in(self, life: Life, arrived: Ints, failed: Ints) -> None:
        """Has the people who arrived remember their outing, and counts their purchases."""
        columns = life.columns
        out = arrived[
            (columns["place"][arrived] != columns["home"][arrived]) & (columns["activity"][arrived] < len(ACTIVITIES))
        ]
        for activity in np.unique(columns["activity"][out]):
            life.minds.experience(
                out[columns["activity"][out] == activity], self._events.outings[activity], life.second
            )
        columns[PURCHASES][out] += self.site.sells[columns["place"][out]] & (columns["activity"][out] != WORK)
        # People whose trip failed give the outing up, and make for home at their next half hour.
        columns[OUT_DRAW][failed] = 1
        columns["lingering"][failed] = True
