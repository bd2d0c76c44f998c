"""Carries out the timeline's steps in one replicate."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags
from manyfolk.core.errors import InputError, suggest
from manyfolk.engine.settings.steps import Step, edited_values
from manyfolk.engine.settings.study import StudySettings
from manyfolk.engine.settings.worlds import changed
from manyfolk.engine.simulation.edits import check_edit, edit, standard_attribute
from manyfolk.engine.simulation.feature_world import FeatureWorld
from manyfolk.engine.simulation.life import Life, reached_by
from manyfolk.engine.simulation.step_handler import StepHandler
from manyfolk.people.conditions import check_spelling, select, words_in


class Interventions:
    """Checks the timeline's steps, and carries them out with the help of the features' handlers."""

    def __init__(self, study: StudySettings, worlds: Sequence[FeatureWorld], handlers: Sequence[StepHandler]) -> None:
        self._study, self._worlds, self._handlers = study, worlds, handlers
        self._steps = [(n, step, study.times[n]) for n, step in enumerate(study.steps) if step.intervenes]
        self.costs = dict.fromkeys(study.arms, 0.0)
        """The most that each arm's steps can cost."""
        self._values = edited_values(study.steps)

    def check(self, life: Life) -> None:
        """Refuses any step that could not work, by trying it on a life that has only begun."""
        state = life.state_table()
        for number, step, _ in self._steps:
            key = ("timeline", number, "who")
            chosen = select(state, step.who, key)
            check_spelling(state, step.who or "", key)
            for name, (_, words) in life.worded.items():
                for word in re.findall(rf"\b{name} *[!<=>]+ *'([^']*)'", step.who or ""):
                    if word not in words:
                        raise InputError(f"There is no {name} {word!r}. {suggest(word, words)}", key)
            if not chosen.any() and not self._may_change(life, step):
                raise InputError("Nobody meets this condition. Check its words' spelling.", key)
            for name, value in step.set.items():
                check_edit(life, name, value, ("timeline", number, "set", name))
            for handler in self._handlers:
                handler.check(life, number, chosen)
            self._count_cost(life, number, chosen)

    def follow(self, life: Life) -> None:
        """Carries out the timeline's steps that are now due in this replicate's arm."""
        for handler in self._handlers:
            handler.keep_up(life)
        for number, step in enumerate(self._study.steps):
            if self._study.times[number] == life.second and step.happens_in(life.arm) and not step.live:
                self.carry_out(life, number)

    def carry_out(self, life: Life, number: int) -> None:
        step = self._study.steps[number]
        chosen = select(life.state_table(), step.who, ()) if step.who else np.ones(life.size, bool)
        if step.intervenes:
            # A policy or a local message reaches people only as they meet with it.
            life.columns[reached_by(number)] = chosen & (not step.is_local and not step.policy)
        if step.policy:
            _enact(life, step, number)
        elif step.tell and not step.is_local:
            life.tell(chosen, step.tell)
        elif step.weather:
            life.minds.see_weather(step.weather, life.second)
        elif step.set:
            self._set(life, chosen, step.set)
        for handler in self._handlers:
            handler.carry_out(life, number, chosen)

    def resume(self, life: Life) -> None:
        """Brings a life that has only begun up to the profiles and the policies of its time."""
        life.minds.set_profiles(life.people)
        self.enact_until(life, life.second)

    def enact_until(self, life: Life, second: int) -> None:
        """Puts into force the policies of the steps before this second."""
        for number, step, time in self._steps:
            if time < second and step.happens_in(life.arm):
                _enact(life, step, number)

    def reach(self, life: Life) -> pl.DataFrame:
        """The rows of `treatments`: how many people each step has reached, once a replicate has ended."""
        rows, weights = [], life.people["weight"].to_numpy()
        for number, step, _ in self._steps:
            if step.happens_in(life.arm):
                known = (handler.reached(life, number) for handler in self._handlers)
                reached = next((own for own in known if own is not None), life.columns[reached_by(number)])
                rows.append((number, int(reached.sum()), weights @ reached / weights.sum()))
        return pl.DataFrame(rows, ["step", "people", "share"], orient="row")

    def _may_change(self, life: Life, step: Step) -> bool:
        """Whether other people may meet a step's condition by the time that the step happens."""
        lasting = {state for world in self._worlds for state in world.lasting_states}
        changing = life.columns.keys() - lasting | self._values.keys()
        return not {name.casefold() for name in changing}.isdisjoint(words_in(step.who))

    def _count_cost(self, life: Life, number: int, chosen: Flags) -> None:
        step, budget = self._study.steps[number], self._study.campaign_budget
        if not step.cost:
            return
        people = life.size if self._may_change(life, step) else int(chosen.sum())
        places = sum(handler.places(number) for handler in self._handlers)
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
            life.minds.persuasion.forget(name, np.flatnonzero(chosen))
        if life.people is before:
            return
        life.minds.set_profiles(life.people)
        attributes = [attribute for name in values if (attribute := standard_attribute(before, name))]
        # Later worlds go first, since the earlier ones go by whom they have given a job.
        for world in reversed(self._worlds):
            world.follow_edit(life, np.flatnonzero(chosen), before, attributes)


def _enact(life: Life, step: Step, number: int) -> None:
    for world, changes in step.policy_changes.items():
        life.policies[world] = changed(life.policies[world], changes)
        life.set_by |= {(world, key): number for key in changes}
