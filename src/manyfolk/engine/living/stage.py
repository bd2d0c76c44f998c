"""The worlds of a study and its timeline in them, checked before any model loads."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.calendar import Calendar
from manyfolk.core.errors import InputError
from manyfolk.core.randomness import uniform
from manyfolk.core.shards import Shards
from manyfolk.engine.living.idle_steps import IdleSteps
from manyfolk.engine.living.interventions import Interventions
from manyfolk.engine.living.methods import Methods
from manyfolk.engine.living.state_measures import StateMeasures
from manyfolk.engine.parameters import StudyParameters
from manyfolk.minds.minds import Thinking, at_first
from manyfolk.minds.wording import Wording
from manyfolk.people.population import Population
from manyfolk.study.schema import StudySettings
from manyfolk.validity.methods import method_of
from manyfolk.worlds.built_in import BuiltIn
from manyfolk.worlds.life import Course, Life, Record, World

if TYPE_CHECKING:
    from manyfolk.worlds.economy.economy import Economy
    from manyfolk.worlds.social.social import Social
    from manyfolk.worlds.town.town import Town


def _unrecorded(table: str, rows: pl.DataFrame) -> None:
    """For a life that is only tried out."""


def _check_topics(study: StudySettings, without_them: Life) -> None:
    """Each becomes two columns, and SQL ignores letter case."""
    taken = {name.casefold() for name in (*without_them.people.columns, *without_them.columns, *without_them.worded)}
    for name in study.topics:
        for column in (name, at_first(name)):
            if column.casefold() in taken:
                message = f"People already have a column {column!r}. Give the topic another name."
                raise InputError(message, ("topics", name))
            taken.add(column.casefold())


class Stage:
    def __init__(self, study: StudySettings, population: Population, parameters: StudyParameters) -> None:
        self.parameters, own_worlds = parameters, parameters.own_worlds(study.arms[0])
        self.study, self._people, self._describe = study, population.table, population.describe
        self.calendar = Calendar(study.start, study.times[-1], study.by_the_month and not own_worlds)
        self.spotlight = self._spotlight()
        self.town, self.social = self._town(), self._social()
        built_in = [world for world in (self.town, self.social, self._economy()) if world]
        self.built_in: Sequence[BuiltIn] = built_in
        if not (built_in or own_worlds):
            number = next(number for number, step in enumerate(study.steps) if step.live)
            raise InputError("There is no world to live in. Add `worlds: {town: {}}`.", ("timeline", number, "live"))
        trial = Course(study.arms[0], 0, "baseline")
        if study.topics:
            _check_topics(study, self._begin(trial, {}, None, _unrecorded, {}, Shards()))
        life = self.begin(trial, None)
        self.interventions = Interventions(study, self.town, self.social, built_in)
        self.interventions.check(life)
        self.state_measures = StateMeasures(study, life)
        idle = IdleSteps(study, life, built_in, self._describe, bool(own_worlds))
        idle.check()
        self.needing_a_model = list(idle.needing_a_model())
        """The numbers of the steps that have no text, and yet do nothing with no model."""
        self._states = [*(life.columns.keys() - life.private), *life.worded, *map(at_first, study.topics)]
        self._states += study.worlds.states if study.worlds else ()

    def worlds_in(self, arm: str) -> list[World]:
        """An arm's worlds, in the order in which they take their turns."""
        return [*self.built_in, *self.parameters.own_worlds(arm)]

    def courses(self, has_model: bool) -> list[Course]:
        """The histories that are lived, and then those that are only compared with them."""
        study, lived = self.study, method_of(model=has_model, humans=bool(self.town))
        courses = [Course(arm, replicate, lived) for arm in study.arms for replicate in range(study.replicates)]
        compared = self.town.site.settings.compare if self.town and has_model else ()
        return courses + [Course(study.arms[0], 0, method) for method in dict.fromkeys(compared)]

    def methods(
        self, has_model: bool, drawn_by: Mapping[tuple[str, int], str], measured: Sequence[str] = ()
    ) -> Methods:
        """`drawn_by` has the method of the opening answers, by measure and time. `measured` are further measures."""
        study = self.study
        openings = {
            name: method for name, own in study.topics.items() if (method := drawn_by.get((own.question or "", 0)))
        }
        worlds = [*study.worlds.measures, *study.worlds.series] if study.worlds else []
        return Methods(study, has_model, [*self._states, *worlds, *measured], openings)

    def begin(
        self,
        course: Course,
        thinking: Thinking | None,
        record: Record = _unrecorded,
        attitudes: Mapping[str, Floats] = {},
        shards: Shards = Shards(),
    ) -> Life:
        return self._begin(course, self.study.subjects, thinking, record, attitudes, shards)

    def thinking_in(self, course: Course, thinking: Thinking | None) -> Thinking | None:
        if thinking is None or course.method == "baseline":
            return None
        number = Wording.number_in(course.replicate) if self.study.replicates > 1 else None
        return replace(thinking, wording=replace(thinking.wording, number=number))

    def _begin(
        self,
        course: Course,
        topics: Mapping[str, str],
        thinking: Thinking | None,
        record: Record,
        attitudes: Mapping[str, Floats],
        shards: Shards,
    ) -> Life:
        parameters = self.parameters.in_arm(course.arm)
        life = Life(self._people, course, self.study.seed, self.calendar, topics, thinking, record, shards, parameters)
        life.minds.start(life.size, attitudes)
        for world in self.worlds_in(course.arm):
            world.start(life)
        return life

    def _spotlight(self) -> Ints:
        """The same people in every arm. A larger number only adds to them."""
        order = uniform(self._people["person"].to_numpy(), self.study.seed, "spotlight").argsort()
        return np.sort(order[: None if self.study.spotlight == "all" else self.study.spotlight])

    def _town(self) -> "Town | None":
        if not (settings := self.study.worlds and self.study.worlds.town):
            return None
        from manyfolk.worlds.town.site import Site
        from manyfolk.worlds.town.town import Town

        site = Site(settings, self._people, self.study.start, self.calendar.periods, self.study.seed)
        return Town(site, self.spotlight)

    def _social(self) -> "Social | None":
        if not (settings := self.study.worlds and self.study.worlds.social):
            return None
        from manyfolk.worlds.social.social import Social

        stories = list(dict.fromkeys(step.post for step in self.study.steps if step.post))
        return Social(settings, self._describe, stories, self.spotlight)

    def _economy(self) -> "Economy | None":
        if not (settings := self.study.worlds and self.study.worlds.economy):
            return None
        from manyfolk.worlds.economy.economy import Economy

        return Economy(settings, self._people, self.study.seed)
