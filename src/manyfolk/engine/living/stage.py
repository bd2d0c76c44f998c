"""The worlds of a study and its timeline in them, checked before any model loads."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from manyfolk.core.arrays import Ints
from manyfolk.core.calendar import Calendar
from manyfolk.core.clock import day_of
from manyfolk.core.errors import InputError
from manyfolk.core.randomness import uniform
from manyfolk.engine.living.interventions import Interventions
from manyfolk.methods.timeline import times_of
from manyfolk.minds.minds import Thinking
from manyfolk.people.labels import same_name
from manyfolk.study.schema import StudySettings
from manyfolk.worlds.life import Course, Life, Record, World

if TYPE_CHECKING:
    from manyfolk.worlds.town.town import Town


class Stage:
    def __init__(self, study: StudySettings, people: pl.DataFrame, own_worlds: Sequence[World]) -> None:
        self.study, self._people = study, people
        *self.times, self.end = times_of(study.steps)
        self.days = day_of(self.end - 1) + 1
        self.spotlight = self._spotlight()
        self.town = self._town()
        self.worlds: list[World] = [*([self.town] if self.town else []), *own_worlds]
        if not self.worlds:
            number = next(number for number, step in enumerate(study.steps) if step.live)
            raise InputError("There is no world to live in. Add `worlds: {town: {}}`.", ("timeline", number, "live"))
        trial = Course(study.arms[0], 0, "baseline")
        taken = self._begin(trial, {}, None, lambda *_: None).state_table().columns if study.topics else ()
        for name in [name for name in study.topics if name in taken]:
            raise InputError(f"People already have a column {name!r}. Give the topic another name.", ("topics", name))
        self.interventions = Interventions(study, self.times, self.town)
        self.interventions.check(self.begin(trial, None, lambda *_: None))

    def courses(self, has_model: bool) -> list[Course]:
        """The histories that are lived, and then those that are only compared with them."""
        study, lived = self.study, "anchored" if has_model else "baseline"
        courses = [Course(arm, replicate, lived) for arm in study.arms for replicate in range(study.replicates)]
        compared = self.town.site.settings.compare if self.town and has_model else ()
        return courses + [Course(study.arms[0], 0, method) for method in dict.fromkeys(compared)]

    def begin(self, course: Course, thinking: Thinking | None, record: Record) -> Life:
        return self._begin(course, self.study.topics, thinking, record)

    def _begin(self, course: Course, topics: Mapping[str, str], thinking: Thinking | None, record: Record) -> Life:
        life = Life(
            self._people, course, self.study.seed, Calendar(self.study.start, self.end), topics, thinking, record
        )
        life.minds.start(life.size)
        for world in self.worlds:
            world.start(life)
        return life

    def _spotlight(self) -> Ints:
        """The same people in every arm. A larger number only adds to them."""
        order = uniform(self._people["person"].to_numpy(), self.study.seed, "spotlight").argsort()
        return np.sort(order[: None if self.study.spotlight == "all" else self.study.spotlight])

    def _town(self) -> "Town | None":
        if not (settings := self.study.worlds and self.study.worlds.town):
            return None
        if self.study.people.size and same_name("household", self._people.columns):
            message = "Drawing people one by one breaks up households. Remove `size`, or rename the column `household`."
            raise InputError(message, ("people", "size"))
        from manyfolk.worlds.town.site import Site
        from manyfolk.worlds.town.town import Town

        return Town(Site(settings, self._people, self.study.start, self.days, self.study.seed), self.spotlight)
