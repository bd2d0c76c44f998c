"""Carries out the timeline's steps in a life."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from manyfolk.core.arrays import Flags, Ints
from manyfolk.core.clock import seconds_in
from manyfolk.core.errors import InputError, Key, suggest
from manyfolk.engine.living.edits import check_edit, edit
from manyfolk.methods.lived import edited_values
from manyfolk.methods.timeline import Places, Step
from manyfolk.people.conditions import check_spelling, select
from manyfolk.study.schema import StudySettings
from manyfolk.worlds.life import Life

if TYPE_CHECKING:
    from manyfolk.worlds.town.town import Town


class Interventions:
    def __init__(self, study: StudySettings, times: Sequence[int], town: "Town | None") -> None:
        self._study, self._town = study, town
        self._steps = [(number, step, times[number]) for number, step in enumerate(study.steps) if step.intervenes]
        self._targets = {number: self._target(step, ("timeline", number)) for number, step, _ in self._steps}
        self._values = edited_values(study.steps)

    def check(self, life: Life) -> None:
        """On a life that has only begun."""
        state = life.state_table()
        for number, step, _ in self._steps:
            key = ("timeline", number, "who")
            chosen = select(state, step.who, key)
            check_spelling(state, step.who or "", key)
            for name, (_, words) in life.worded.items():
                for word in set(re.findall(rf"\b{name} *[!<=>]+ *'([^']*)'", step.who or "")) - set(words):
                    raise InputError(f"There is no {name} {word!r}. {suggest(word, words)}", key)
            # A condition on state may come true later.
            if not chosen.any() and not life.columns.keys() & {*re.findall(r"\w+", step.who or "")}:
                raise InputError("Nobody meets this condition. Check its words' spelling.", key)
            for name, value in step.set.items():
                check_edit(life, name, value, ("timeline", number, "set", name))

    def carry_out(self, life: Life, number: int) -> None:
        step, target, town = self._study.steps[number], self._targets[number], self._town
        chosen = select(life.state_table(), step.who, ()) if step.who else np.ones(life.size, bool)
        if step.at:
            life.columns[_yet_to_hear(number)] = chosen.copy()
            self._tell_those_there(life, number)
        elif step.tell:
            life.tell(chosen, step.tell)
        elif step.weather:
            life.minds.see_weather(step.weather, life.second)
            if town:
                town.hear(life, np.arange(life.size), None)
        elif town and target is not None:
            town.set_closed(life, target, closed=bool(step.close))
        profile = life.people
        for name, value in step.set.items():
            edit(life, chosen, name, value, self._values[name].index(value))
        if life.people is not profile:
            self.know(life)

    def keep_telling(self, life: Life) -> None:
        """Messages that stay up somewhere reach whoever has come since."""
        for number, step, began in self._steps:
            if step.lasts and step.happens_in(life.course.arm) and began < life.second < began + seconds_in(step.lasts):
                self._tell_those_there(life, number)

    def know(self, life: Life) -> None:
        life.minds.know(life.people)
        if self._town:
            self._town.know(life)

    def _tell_those_there(self, life: Life, number: int) -> None:
        waiting: Flags = life.columns[_yet_to_hear(number)]
        there = np.isin(life.columns["place"], np.asarray(self._targets[number])) & (life.columns["leader"] < 0)
        life.tell(waiting & there, str(self._study.steps[number].tell))
        waiting &= ~there

    def _target(self, step: Step, key: Key) -> str | Ints | None:
        """The street, or the places."""
        name, named = ("close", step.close) if step.close else ("open", step.open)
        if step.at:
            name, named = "at", Places(places=step.at)
        if not named:
            return None
        if self._town is None:
            raise InputError("This needs a town. Add `worlds: {town: {}}`.", (*key, name))
        if isinstance(named, Places):
            return self._town.site.find_places(named.places, (*key, name))
        self._town.site.check_street(named, (*key, name))
        return named


def _yet_to_hear(number: int) -> str:
    return f"(yet to hear {number})"
