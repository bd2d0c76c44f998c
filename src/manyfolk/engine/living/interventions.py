"""Carries out the timeline's steps in a life."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags, Ints
from manyfolk.core.calendar import month_of
from manyfolk.core.clock import seconds_in
from manyfolk.core.errors import InputError, Key, suggest
from manyfolk.engine.living.edits import check_edit, edit, standard_attribute
from manyfolk.methods.lived import edited_values, words_in
from manyfolk.methods.timeline import Places, Step
from manyfolk.people.conditions import check_spelling, select
from manyfolk.people.labels import plain
from manyfolk.people.vocabulary import standard_level
from manyfolk.study.schema import StudySettings
from manyfolk.worlds.built_in import BuiltIn
from manyfolk.worlds.economy.livelihoods import FEWEST_WORKERS, JOBS
from manyfolk.worlds.life import IN_WORK, Life, reached_by
from manyfolk.worlds.settings import changed

if TYPE_CHECKING:
    from manyfolk.worlds.social.social import Social
    from manyfolk.worlds.town.town import Town


_LASTING = {"home", "job", "school", "household", "neighbourhood", "has_car", "ties"}
"""States that only a `set` could change."""


class Interventions:
    def __init__(
        self, study: StudySettings, town: "Town | None", social: "Social | None", worlds: Sequence[BuiltIn]
    ) -> None:
        self._study, self._town, self._social, self._worlds = study, town, social, worlds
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
            if step.open:
                self._check_closed_before(number)
            self._check_workers_left(life, number, chosen)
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
        elif step.set:
            self._set(life, chosen, step.set)

    def keep_telling(self, life: Life) -> None:
        """Messages that stay up somewhere reach whoever has come since."""
        for number, step, began in self._steps:
            if step.lasts and step.happens_in(life.course.arm) and began < life.second < began + seconds_in(step.lasts):
                self._tell_those_there(life, number)

    def resume(self, life: Life) -> None:
        """Brings a life that has only begun up to the profiles and the policies of its time."""
        life.minds.know(life.people)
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

    def _check_closed_before(self, number: int) -> None:
        step, target = self._study.steps[number], self._targets[number]
        for earlier, other, _ in self._steps:
            shared = any(step.happens_in(arm) and other.happens_in(arm) for arm in self._study.arms)
            if earlier < number and other.close and shared and _overlap(target, self._targets[earlier]):
                return
        raise InputError(
            "Nothing has closed this in these arms, so opening it would change nothing. Add a `close` step before it.",
            ("timeline", number, "open"),
        )

    def _check_workers_left(self, life: Life, number: int, chosen: Flags) -> None:
        """Firms need staff, once a month closes."""
        step, times = self._study.steps[number], self._study.times
        if IN_WORK not in life.columns or month_of(life.start, times[-1]) == month_of(life.start, times[number]):
            return
        for name, value in step.set.items():
            if standard_attribute(life.people, name) != "employment" or standard_level("employment", value) in JOBS:
                continue
            if (left := np.sum((life.columns[IN_WORK] == 1) & ~chosen)) < FEWEST_WORKERS:
                raise InputError(
                    f"This leaves {left} people in work, and an economy needs {FEWEST_WORKERS}. Pick fewer with `who`.",
                    ("timeline", number, "set", name),
                )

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

    def _set(self, life: Life, chosen: Flags, values: Mapping[str, str]) -> None:
        before = life.people
        for name, value in values.items():
            edit(life, chosen, name, value, self._values[name].index(value))
        if life.people is before:
            return
        life.minds.know(life.people)
        attributes = [attribute for name in values if (attribute := standard_attribute(before, name))]
        # The economy goes first, since the town goes by who has a job.
        for world in reversed(self._worlds):
            world.follow_edit(life, np.flatnonzero(chosen), before, attributes)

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


def _overlap(one: str | Ints | None, other: str | Ints | None) -> bool:
    """Whether two steps name the same street, or some of the same places."""
    if isinstance(one, str) or isinstance(other, str):
        return isinstance(one, str) and isinstance(other, str) and plain(one) == plain(other)
    return bool(np.isin(np.asarray(one), np.asarray(other)).any())


def _yet_to_hear(number: int) -> str:
    return f"(yet to hear {number})"
