"""Lives one history, from its last checkpoint."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats
from manyfolk.core.clock import HOUR
from manyfolk.core.errors import InputError
from manyfolk.core.shards import Shards
from manyfolk.engine.living.acting import Acting
from manyfolk.engine.living.onlookers import Onlookers
from manyfolk.engine.living.snapshots import snapshot
from manyfolk.engine.living.stage import Stage
from manyfolk.engine.living.watching import minds_of
from manyfolk.methods.lived import edit_column, edited_values, with_edits
from manyfolk.methods.script import Script
from manyfolk.minds.minds import Thinking
from manyfolk.store.parts import PartWriter
from manyfolk.store.tables import SCHEMAS
from manyfolk.worlds.life import Course

Attitudes = Callable[[Course], Mapping[str, Floats]]
"""Gives those that a history begins with."""


class History:
    def __init__(
        self,
        stage: Stage,
        script: Script,
        course: Course,
        thinking: Thinking | None,
        attitudes: Mapping[str, Floats],
        parts: PartWriter,
        shards: Shards,
    ) -> None:
        self._stage, self._script, self._parts = stage, script, parts
        self.life = stage.begin(course, stage.thinking_in(course, thinking), parts.add, attitudes, shards)
        self._acting = [Acting(world, self.life) for world in stage.parameters.own_worlds(course.arm)]
        self._worlds, self._built_in, self._calendar = stage.worlds_in(course.arm), stage.built_in, stage.calendar
        if saved := parts.saved():
            parts.drop_waiting()  # What the worlds recorded as they started is already with the first period.
            self._restore(saved)

    def live(self, advance: Callable[[int], None], onlookers: Onlookers | None = None) -> None:
        """`advance` takes the steps that have been lived."""
        life = self.life
        advance(self._calendar.steps_until(life.second))
        while life.second < self._calendar.end:
            if onlookers:
                onlookers.attend(life)
            self.step()
            advance(1)
        self._follow_timeline()
        for world in self._built_in:
            world.finish(life)
        life.record("treatments", self._stage.interventions.reach(life))
        life.record_memories()
        self._parts.finish(self._calendar.period_of(life.second))

    def step(self) -> None:
        """Lives one step, whose phases are in this order."""
        for phase in (self._follow_timeline, self._watch, self._act, self._settle, self._pass_time, self._end_period):
            phase()

    def _follow_timeline(self) -> None:
        life, stage, asks = self.life, self._stage, 0
        stage.interventions.keep_telling(life)
        for number, step in enumerate(stage.study.steps):
            due = stage.study.times[number] == life.second and step.happens_in(life.course.arm)
            for states in snapshot(life, self._script, asks) if due and step.ask else ():
                life.record("states", states)
            if due and step.intervenes:
                stage.interventions.carry_out(life, number)
            asks += bool(step.ask)

    def _watch(self) -> None:
        life = self.life
        if not (life.course.replicate or life.second % HOUR or self._calendar.monthly):
            life.record("minds", minds_of(life))

    def _act(self) -> None:
        for world in self._built_in:
            world.act(self.life)
        for act in self._acting:
            act()

    def _settle(self) -> None:
        for world in self._worlds:
            world.settle(self.life)

    def _pass_time(self) -> None:
        life, before = self.life, self.life.second
        life.second = self._calendar.step_after(before)
        life.minds.tick(life.second, life.second - before)

    def _end_period(self) -> None:
        life, calendar = self.life, self._calendar
        if life.since_dawn and life.second < calendar.end:
            return
        period = calendar.period_of(life.second - 1)
        minds = life.minds.end_day(life.second)
        if calendar.monthly:
            minds = {topic: minds[topic] for topic in life.minds.topics}
        for world in self._built_in:
            world.end_period(life)
        own = self._stage.state_measures.take(life, life.measured | minds)
        for name in life.measured.keys() & {*minds, *own, *self._stage.study.items, *SCHEMAS[calendar.table]}:
            raise InputError(f"Two things are measured as {name!r}. Give your world's measure another name.")
        keys = {"person": life.ids, calendar.unit: period, "hours": (life.second - calendar.begins(period)) / HOUR}
        life.record(calendar.table, pl.DataFrame(keys | life.measured | minds | own))
        if life.series:
            series = {"measure": list(life.series), "time": period, "value": list(map(float, life.series.values()))}
            life.record("series", pl.DataFrame(series))
        life.measured.clear()
        life.series.clear()
        life.record_memories()
        if not life.since_dawn and self._parts.is_due(period):
            if life.second < calendar.end:
                self._parts.checkpoint(period, self._state())
            else:
                self._parts.flush(period)

    def _state(self) -> dict[str, Any]:
        groups = {"columns": self.life.columns, "shared": self.life.shared}
        groups |= {type(world).__name__: world.state() for world in self._built_in}
        state = {
            f"{group}:{name}": np.asarray(value) for group, values in groups.items() for name, value in values.items()
        }
        for name in [name for name, value in state.items() if value.dtype == object]:
            raise InputError(
                f"{name} cannot be saved in a checkpoint. Keep only NumPy arrays of numbers or text there."
            )
        return state | {"second": self.life.second}

    def _restore(self, saved: dict[str, Any]) -> None:
        def group(name: str) -> dict[str, Any]:
            return {key.partition(":")[2]: value for key, value in saved.items() if key.startswith(f"{name}:")}

        life = self.life
        life.second = int(saved["second"])
        for name, values in edited_values(self._stage.study.steps).items():
            if (codes := group("columns").get(edit_column(name))) is not None:
                life.people = with_edits(life.people, name, values, codes)
        self._stage.interventions.resume(life)
        for kept, name in ((life.columns, "columns"), (life.shared, "shared")):
            kept.clear()
            kept.update(group(name))
        for world in self._built_in:
            world.restore(group(type(world).__name__))
