"""Carries out the timeline's steps in a life."""

import re
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags, Ints
from manyfolk.core.clock import seconds_in
from manyfolk.core.errors import InputError, Key, suggest
from manyfolk.engine.living.edits import check_edit, edit
from manyfolk.methods.lived import edited_values, words_in
from manyfolk.methods.timeline import Places, Step
from manyfolk.people.conditions import check_spelling, select
from manyfolk.study.schema import StudySettings
from manyfolk.worlds.life import Life, reached_by
from manyfolk.worlds.settings import changed

if TYPE_CHECKING:
    from manyfolk.worlds.social.social import Social
    from manyfolk.worlds.town.town import Town


_LASTING = {"home", "job", "school", "household", "neighbourhood", "has_car", "ties"}
"""States that only a `set` could change."""


class Interventions:
    def __init__(self, study: StudySettings, town: "Town | None", social: "Social | None") -> None:
        self._study, self._town, self._social = study, town, social
        self._steps = [(n, step, study.times[n]) for n, step in enumerate(study.steps) if step.intervenes]
        self.costs = dict.fromkeys(study.arms, 0.0)
        """The most that each arm's steps can cost."""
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
            if not chosen.any() and not self._may_change(life, step):
                raise InputError("Nobody meets this condition. Check its words' spelling.", key)
            for name, value in step.set.items():
                check_edit(life, name, value, ("timeline", number, "set", name))
            self._count_cost(life, number, chosen)

    def carry_out(self, life: Life, number: int) -> None:
        step, target, town = self._study.steps[number], self._targets[number], self._town
        chosen = select(life.state_table(), step.who, ()) if step.who else np.ones(life.size, bool)
        life.columns[reached_by(number)] = chosen & (not step.at and not step.policy)
        if step.policy:
            _enact(life, step, number)
        elif step.post and self._social:
            self._social.post(life, np.flatnonzero(chosen), step.post)
        elif step.at:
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
            self._know(life)

    def keep_telling(self, life: Life) -> None:
        """Messages that stay up somewhere reach whoever has come since."""
        for number, step, began in self._steps:
            if step.lasts and step.happens_in(life.course.arm) and began < life.second < began + seconds_in(step.lasts):
                self._tell_those_there(life, number)

    def resume(self, life: Life) -> None:
        """Brings a life that has only begun up to the profiles and the policies of its time."""
        self._know(life)
        self.enact_until(life, life.second)

    def enact_until(self, life: Life, second: int) -> None:
        for number, step, time in self._steps:
            if time < second and step.happens_in(life.course.arm):
                _enact(life, step, number)

    def reach(self, life: Life) -> pl.DataFrame:
        """Rows of `treatments`, once a life has ended."""
        rows, weights = [], life.people["weight"].to_numpy()
        for number, step, _ in self._steps:
            if step.happens_in(life.course.arm):
                reached = life.columns[reached_by(number)]
                if step.post and self._social:
                    reached = self._social.know_of(life, step.post)
                rows.append((number, int(reached.sum()), weights @ reached / weights.sum()))
        return pl.DataFrame(rows, ["step", "people", "share"], orient="row")

    def _may_change(self, life: Life, step: Step) -> bool:
        """Whether others may meet its condition by the time that it happens."""
        changing = life.columns.keys() - _LASTING | self._values.keys()
        return not {name.casefold() for name in changing}.isdisjoint(words_in(step.who))

    def _count_cost(self, life: Life, number: int, chosen: Flags) -> None:
        step, budget = self._study.steps[number], self._study.campaign_budget
        if not step.cost:
            return
        people = life.size if self._may_change(life, step) else int(chosen.sum())
        places = len(np.atleast_1d(np.asarray(self._targets[number])))
        for arm in filter(step.happens_in, self.costs):
            self.costs[arm] += step.cost.flat + step.cost.per_person * people + step.cost.per_place * places
            if budget is not None and self.costs[arm] > budget:
                raise InputError(
                    f"This brings the {arm} arm's cost to {self.costs[arm]:,.0f}, over the campaign_budget of "
                    f"{budget:,.0f}. Reach fewer people or places, or raise it.",
                    ("timeline", number, "cost"),
                )

    def _know(self, life: Life) -> None:
        life.minds.know(life.people)
        if self._town:
            self._town.know(life)

    def _tell_those_there(self, life: Life, number: int) -> None:
        waiting: Flags = life.columns[_yet_to_hear(number)]
        there = np.isin(life.columns["place"], np.asarray(self._targets[number])) & (life.columns["leader"] < 0)
        life.tell(waiting & there, str(self._study.steps[number].tell))
        life.columns[reached_by(number)] |= waiting & there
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


def _enact(life: Life, step: Step, number: int) -> None:
    for world, changes in step.policy.changes.items() if step.policy else ():
        life.policies[world] = changed(life.policies[world], changes)
        life.set_by |= {(world, key): number for key in changes}


def _yet_to_hear(number: int) -> str:
    return f"(yet to hear {number})"
