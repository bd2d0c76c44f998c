"""Carries out the town's part of the timeline: closures, messages at places, and the weather."""

import numpy as np

from manyfolk.core.arrays import Flags, Ints
from manyfolk.core.clock import seconds_in
from manyfolk.core.errors import InputError, Key
from manyfolk.engine.settings.study import StudySettings
from manyfolk.engine.simulation.life import Life, reached_by
from manyfolk.engine.simulation.step_handler import StepHandler
from manyfolk.features.town.keys import Places, TownStep
from manyfolk.features.town.policy import NAME, Stretch
from manyfolk.features.town.town import Town


class TownSteps(StepHandler):
    """The handler of a town's steps. It looks up each step's street or places at once, and refuses unknown ones."""

    def __init__(self, study: StudySettings, town: Town) -> None:
        self._study, self._town, self._steps = study, town, study.steps_with(TownStep)
        self._targets = [self._target(step, ("timeline", number)) for number, step in enumerate(self._steps)]

    def check(self, life: Life, number: int, chosen: Flags) -> None:
        """Refuses an `open` step if no earlier step has closed the same thing in one of its arms."""
        self._check_policy(number)
        step, target = self._steps[number], self._targets[number]
        if not step.open:
            return
        for earlier, other in enumerate(self._steps[:number]):
            if other.close and self._study.share_an_arm(step, other) and self._overlap(target, self._targets[earlier]):
                return
        raise InputError(
            "Nothing has closed this in these arms, so opening it would change nothing. Add a `close` step before it.",
            ("timeline", number, "open"),
        )

    def carry_out(self, life: Life, number: int, chosen: Flags) -> None:
        step, target = self._steps[number], self._targets[number]
        if step.at:
            life.columns[_yet_to_hear(number)] = chosen.copy()
            self._tell_those_there(life, number)
        elif step.weather:
            self._town.hear(life, np.arange(life.size), None)
        elif target is not None:
            self._town.set_closed(life, target, closed=bool(step.close))

    def keep_up(self, life: Life) -> None:
        """Tells each message that is still up at its places to whoever has arrived there since."""
        for number, (step, began) in enumerate(zip(self._steps, self._study.times, strict=False)):
            if step.lasts and step.happens_in(life.arm) and began < life.second < began + seconds_in(step.lasts):
                self._tell_those_there(life, number)

    def places(self, number: int) -> int:
        """The number of places at which a step puts up its message."""
        return len(np.asarray(self._targets[number])) if self._steps[number].at else 0

    def _tell_those_there(self, life: Life, number: int) -> None:
        waiting: Flags = life.columns[_yet_to_hear(number)]
        there = np.isin(life.columns["place"], np.asarray(self._targets[number])) & (life.columns["leader"] < 0)
        life.tell(waiting & there, str(self._steps[number].tell))
        life.columns[reached_by(number)] |= waiting & there
        waiting &= ~there

    def _target(self, step: TownStep, key: Key) -> Stretch | Ints | None:
        """The street that a step closes or opens, or the numbers of its places."""
        name, named = ("close", step.close) if step.close else ("open", step.open)
        if step.at:
            name, named = "at", Places(places=step.at)
        if isinstance(named, Places):
            return self._town.site.find_places(named.places, (*key, name))
        stretch = Stretch(street=named) if isinstance(named, str) else named
        if stretch:
            self._town.site.links_of(stretch, (*key, name))
        return stretch

    def _check_policy(self, number: int) -> None:
        """Refuses a lever that touches nothing."""
        step, site, key = self._steps[number], self._town.site, ("timeline", number, "policy", NAME)
        changes = step.policy_changes.get(NAME, {})
        if charge := changes.get("charge"):
            site.find_places(charge.places, (*key, "charge", "places"))
        for stretch in changes.get("close", ()):
            site.links_of(stretch, (*key, "close"))
        if changes.get("transit"):
            site.timetable(changes["transit"], (*key, "transit"))
        so_far = [
            own.policy_changes.get(NAME, {}) for own in self._steps[:number] if self._study.share_an_arm(step, own)
        ]
        has_buses = site.map.timetable or any(own.get("transit") for own in (*so_far, changes))
        for lever, value in changes.items():
            if lever in ("fare", "bus_frequency") and not has_buses:
                raise InputError("This town has no buses. Give it a timetable as `transit`.", (*key, lever))
            if (
                len(changes) == 1
                and value == getattr(site.ordinary_policy, lever)
                and not any(lever in own for own in so_far)
            ):
                raise InputError("The town has this already, so it would change nothing.", (*key, lever))

    def _overlap(self, one: Stretch | Ints | None, other: Stretch | Ints | None) -> bool:
        """Whether two steps name some of the same street, or of the same places."""
        if isinstance(one, Stretch) and isinstance(other, Stretch):
            links = (np.concatenate(self._town.site.links_of(own)) for own in (one, other))
            return bool(np.logical_and(*links).any())
        return isinstance(one, np.ndarray) and isinstance(other, np.ndarray) and bool(np.isin(one, other).any())


def _yet_to_hear(number: int) -> str:
    """The name of the column that marks the people whom a step's message has yet to reach."""
    return f"(yet to hear {number})"
