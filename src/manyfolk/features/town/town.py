"""The town: people's days on a map."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.clock import DAY, HOUR, TICK
from manyfolk.engine.simulation.feature_world import FeatureWorld
from manyfolk.engine.simulation.life import IN_WORK, PURCHASES, Life
from manyfolk.features.town import decisions
from manyfolk.features.town.activity import (
    LEFT_WORK,
    PHASES,
    begin_routine,
    change_routine,
    follow_routine,
    heed_needs,
    start_activities,
)
from manyfolk.features.town.anchors.routines import ACTIVITIES, WORK
from manyfolk.features.town.anchors.strata import ATTRIBUTES, NOT_WORKING, employment_of, strata_of
from manyfolk.features.town.calls import Calls
from manyfolk.features.town.diary import Diary
from manyfolk.features.town.intentions import pass_an_hour, start_intentions
from manyfolk.features.town.journeys import NOBODY, Journeys
from manyfolk.features.town.parameters import TownParameters
from manyfolk.features.town.plans import Plans
from manyfolk.features.town.raw_anchors import raw_anchors, raw_questions
from manyfolk.features.town.settings import FACTORS, MEASURES
from manyfolk.features.town.site import Site
from manyfolk.features.town.trip_measures import OF_TRIPS, trip_sums
from manyfolk.features.town.whereabouts import Whereabouts
from manyfolk.minds.columns import Columns
from manyfolk.minds.minds import mood_questions
from manyfolk.minds.needs import NEEDS
from manyfolk.minds.responses import Decision
from manyfolk.predictors.question import Question
from manyfolk.store.parts import Parts
from manyfolk.store.tables import Rows

_SUREST = 20
"""In log odds. It is the most that a study may set a factor of an intention to."""


class Town(FeatureWorld):
    """The town as a world. It holds one replicate at a time."""

    name, trait = "town", "working"
    attributes, states = ATTRIBUTES, (*NEEDS, *FACTORS, "has_car")
    lasting_states = ("home", "job", "school", "household", "neighbourhood", "has_car")
    event_outcomes = tuple(OF_TRIPS)

    def __init__(self, site: Site, spotlight: Ints) -> None:
        self.site, self._spotlight = site, spotlight

    def start(self, life: Life) -> None:
        site, minds, self._life, before = self.site, life.minds, life, set(life.columns)
        self._anchors = (
            raw_anchors(minds.responses, site.anchors) if life.method == "raw" and minds.responses else site.anchors
        )
        shares = self._anchors.outings.modes if life.method == "raw" else site.mode_shares
        life.columns |= {name: values.copy() for name, values in site.columns.items()}
        life.columns["place"] = life.columns["home"].copy()
        life.shared["closed"] = np.zeros(len(site.points), bool)
        life.columns["stratum"] = strata_of(life.people)
        start_activities(life)
        start_intentions(life)
        life.columns[PURCHASES] = np.zeros(life.size, np.int16)
        self._events = decisions.Events(life.parameters[TownParameters])
        self._travel = site.fresh_travel()
        self._travel.shards = life.shards
        spotlit = len(self._spotlight) and minds.services and life.method == "anchored"
        self._plans = (
            Plans(life, self._spotlight, self._anchors, minds.services.gateway) if spotlit and minds.services else None
        )
        self._diary = Diary(life, site.points, list(site.settings.calls))
        self._journeys = Journeys(life, self._travel, self._diary, site.points, shares, self._logit_shift)
        self._whereabouts = Whereabouts(life, self._anchors, site.destinations, self._logit_shift)
        sizes = site.map.places["size"].to_numpy()
        self._calls = Calls(life, site.settings.calls, site.call_places, site.points, sizes, self._journeys)
        life.listeners.append(partial(self.hear, life))
        life.private |= life.columns.keys() - {*before, *FACTORS, "has_car"}
        life.mirrored.add("has_car")
        life.ranges |= dict.fromkeys(FACTORS, (-_SUREST, _SUREST))

    def act(self, life: Life) -> None:
        if not life.since_dawn:
            self._begin_day(life)
        follow_routine(life, self._anchors)
        if self._plans:
            self._plans.follow()
        heed_needs(life)
        self._calls.act()

    def settle(self, life: Life) -> None:
        self._calls.settle()
        self._move(life)
        arrived, failed = self._journeys.arrive()
        self._take_in(life, arrived, failed)
        self._calls.take_in(arrived, failed)
        if not life.replicate and len((jams := self.jams())["x"]):
            life.record("jams", pl.DataFrame({"time": life.now, **jams}))
        if (life.second + TICK) % HOUR == 0:
            pass_an_hour(life)

    def follow_edit(self, life: Life, rows: Ints, before: pl.DataFrame, attributes: Collection[str]) -> None:
        """Those who are now another kind of person take up a routine of that kind at once."""
        strata = strata_of(life.people, life.columns.get(IN_WORK))
        changed = rows[strata[rows] != life.columns["stratum"][rows]]
        if "employment" in attributes:
            idle, was_idle = (employment_of(own[rows]) == NOT_WORKING for own in (strata, life.columns["stratum"]))
            life.columns[LEFT_WORK][rows] = idle & (life.columns[LEFT_WORK][rows] | ~was_idle)
        life.columns["stratum"] = strata
        if life.since_dawn and len(changed):
            change_routine(life, self._anchors, self.site.day_type(life.day), changed)
            self.hear(life, changed, None)

    def hear(self, life: Life, rows: Ints, text: str | None) -> None:
        """After people's minds have taken in a message or, with no text, the weather or a new profile."""
        if text:
            self._calls.consider(rows, text)
        if self._plans and life.since_dawn:
            self._plans.make(rows[life.columns["stirred"][rows]], self.site.day_type(life.day))

    def jams(self) -> dict[str, Floats]:
        return self._travel.jams()

    def set_closed(self, life: Life, what: str | Ints, closed: bool) -> None:
        """A street by its name, or places by their numbers."""
        if isinstance(what, str):
            (self._travel.close if closed else self._travel.reopen)(what)
        else:
            life.shared["closed"][what] = closed
            life.columns["stirred"] |= np.isin(life.columns["place"], what)

    def end_period(self, life: Life) -> None:
        self._diary.end_day()
        self._journeys.record()
        if self._plans:
            self._plans.reflect()

    def finish(self, life: Life) -> None:
        self._journeys.note(np.flatnonzero(life.columns["leader"] != NOBODY), -1, 0, np.nan, np.nan, np.nan)
        self._journeys.record()

    def state(self) -> Columns:
        return self._travel.state()

    def restore(self, state: Mapping[str, Any]) -> None:
        self._travel.restore(state)

    def shared_rows(self) -> Rows:
        site, people = self.site, np.arange(len(self.site.columns["home"]))
        yield "places", site.places
        yield (
            "residents",
            pl.DataFrame({"person": people, **site.columns, "spotlight": np.isin(people, self._spotlight)}),
        )
        yield "shapes", site.map.areas
        yield "shapes", site.map.streets.with_columns(kind=pl.lit("street"))

    def event_sums(self, parts: Parts, period: int, size: int) -> tuple[Floats, Floats]:
        return trip_sums(parts, period, size)

    def respondents_behind(self, measure: str) -> float | None:
        return self.site.anchors.diaries if measure in MEASURES else None

    def kind_of_period(self, period: int) -> int:
        return self.site.day_type(period)

    def count_interactions(self, table: str, rows: pl.DataFrame) -> dict[str, int]:
        return {"trip": rows.height} if table == "trips" else {}

    def about(self) -> dict[str, Any]:
        site, days = self.site, range(self.site.days)
        checks = {name: value for name, value in vars(site.anchors.checks).items() if name != "sums"}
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
            yield from mood_questions(decision)
        for questions in raw_questions() if "raw" in self.site.settings.compare else ():
            yield from ((question, True) for question in questions)

    def _logit_shift(self, decision: Decision, rows: Ints) -> Floats:
        return (
            self._plans.logit_shift(decision, rows)
            if self._plans
            else self._life.minds.logit_shift(decision, rows, self._life.second)
        )

    def _begin_day(self, life: Life) -> None:
        day_type = self.site.day_type(life.day)
        self._diary.begin_day()
        life.columns[PURCHASES][:] = 0
        if IN_WORK in life.columns:
            life.columns["stratum"] = strata_of(life.people, life.columns[IN_WORK])
        begin_routine(life, self._anchors, day_type)
        self._whereabouts.begin_day(day_type)
        if self._plans:
            self._plans.make(self._plans.rows, day_type)

    def _move(self, life: Life) -> None:
        """Those who want something else, or have cause to think again, begin it here or set out for it."""
        columns = life.columns
        rethinking = columns["stirred"] | (columns["lingering"] & (columns["phase"] == life.second // TICK % PHASES))
        free = (columns["leader"] == NOBODY) & ~columns["away"]
        rows = np.flatnonzero(free & (rethinking | (columns["wanted"] != columns["activity"])))
        if not len(rows):
            return
        places = self._whereabouts.choose(
            rows, self.site.day_type(life.day), self.site.open_at(life.second) & ~life.shared["closed"]
        )
        seconds = life.second + (life.uniform_draw(rows, "door", life.second % DAY) * TICK).astype(int) * (
            life.since_dawn > 0
        )
        going, changed = places != columns["place"][rows], columns["wanted"][rows] != columns["activity"][rows]
        columns["activity"][rows], columns["stirred"][rows] = columns["wanted"][rows], False
        self._diary.switch(
            rows[changed & ~going], seconds[changed & ~going], columns["activity"][rows[changed & ~going]]
        )
        if going.any():
            self._journeys.set_out(rows[going], places[going], seconds[going])

    def _take_in(self, life: Life, arrived: Ints, failed: Ints) -> None:
        columns = life.columns
        out = arrived[
            (columns["place"][arrived] != columns["home"][arrived]) & (columns["activity"][arrived] < len(ACTIVITIES))
        ]
        for activity in np.unique(columns["activity"][out]):
            life.minds.experience(
                out[columns["activity"][out] == activity], self._events.outings[activity], life.second
            )
        columns[PURCHASES][out] += self.site.sells[columns["place"][out]] & (columns["activity"][out] != WORK)
        # They give the outing up, and make for home at their next half hour.
        columns["out_luck"][failed], columns["lingering"][failed] = 1, True
