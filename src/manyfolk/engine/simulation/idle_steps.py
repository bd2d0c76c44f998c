"""Refuses the steps of a timeline that nothing in the study would respond to."""

from collections.abc import Iterator, Sequence

import numpy as np

from manyfolk.core.errors import InputError
from manyfolk.engine.settings.study import StudySettings
from manyfolk.engine.simulation.edits import is_attribute, standard_attribute
from manyfolk.engine.simulation.feature_world import FeatureWorld
from manyfolk.engine.simulation.life import Life
from manyfolk.engine.simulation.profiles import with_edits
from manyfolk.minds.emotions import EMOTIONS
from manyfolk.minds.needs import NEEDS
from manyfolk.minds.responses import STAGE_POPULATION
from manyfolk.people.align import standard_codes
from manyfolk.people.conditions import words_in
from manyfolk.people.vocabulary import LEVELS

_LIVE_NEXT = "No time passes after this step, so it would change nothing. Add a `live` step after it."


class IdleSteps:
    """Finds such steps, on a life that has only begun. A user's own world may respond to anything, once time passes."""

    def __init__(
        self,
        study: StudySettings,
        life: Life,
        worlds: Sequence[FeatureWorld],
        describe: Sequence[str],
        own_worlds: bool,
    ) -> None:
        self._study, self._life, self._worlds, self._describe = study, life, worlds, describe
        self._own_worlds = own_worlds
        self._has_moods = not study.all_worlds.monthly

    def check(self) -> None:
        for number, step in enumerate(self._study.steps):
            key = ("timeline", number)
            if step.acts_over_time and not self._lives_after(number):
                raise InputError(_LIVE_NEXT, key)
            if step.weather and not (self._has_moods or self._own_worlds or self._asks_after(number)):
                worlds = " and ".join(self._study.all_worlds.blocks)
                message = f"The {worlds} alone takes no notice of the weather. Use `tell` for news that bears on it."
                raise InputError(message, (*key, "weather"))
            for name, value in step.set.items():
                self._check_legible(number, name, value)
                if not (self._rules_read(number, name) or self._model_reads(number, name)):
                    raise InputError(self._why_unread(number, name), (*key, "set", name))

    def needing_a_model(self) -> Iterator[int]:
        """The numbers of the `set` steps that do nothing in a run with no model."""
        for number, step in enumerate(self._study.steps):
            if step.set and not any(self._rules_read(number, name) for name in step.set):
                yield number

    def _lives_after(self, number: int) -> bool:
        return any(step.live for step in self._study.steps[number:])

    def _asks_after(self, number: int) -> bool:
        return any(step.observes for step in self._study.steps[number:])

    def _check_legible(self, number: int, name: str, value: str) -> None:
        """A world that goes by employment or income must be able to tell what the new value means."""
        attribute = standard_attribute(self._life.people, name)
        if attribute not in ("employment", "income") or not any(attribute in own.attributes for own in self._worlds):
            return
        edited = with_edits(self._life.people, name, [value], np.zeros(self._life.size, int))
        legible = [standard_codes(people, attribute) < len(LEVELS[attribute]) for people in (edited, self._life.people)]
        if not legible[0].all() or (self._life.people[name].count() and not legible[1].any()):
            unit = ", or in dollars a year" if attribute == "income" else ""
            raise InputError(
                f"The worlds cannot tell what {name} {value!r} would change. Write it, and the people's {name}, in "
                f"these words{unit}: {', '.join(LEVELS[attribute])}.",
                ("timeline", number, "set", name),
            )

    def _rules_read(self, number: int, name: str) -> bool:
        """Whether a condition, a measure or a world's rules go by this attribute or state, after this step."""
        study, step = self._study, self._study.steps[number]
        reading = [later.who for later in study.steps[number + 1 :] if study.share_an_arm(step, later)]
        if self._lives_after(number):
            reading += [measure.column for measure in study.measures.values()]
        if any(_names(sql, name) for sql in reading):
            return True
        if not self._lives_after(number):
            return False
        if self._own_worlds:
            return True
        if is_attribute(self._life, name):
            return any(standard_attribute(self._life.people, name) in world.attributes for world in self._worlds)
        measured = name in study.topics or (name in EMOTIONS and not self._life.calendar.monthly)
        return measured or any(name in world.states for world in self._worlds)

    def _model_reads(self, number: int, name: str) -> bool:
        """Whether a prompt can depend on this attribute or state, after this step."""
        study, lives, asks = self._study, self._lives_after(number), self._asks_after(number)
        if not is_attribute(self._life, name):
            return asks and (name in self._describe or (self._has_moods and name in (*NEEDS, *EMOTIONS)))
        attribute = standard_attribute(self._life.people, name)
        if lives and attribute in STAGE_POPULATION.describe:
            return True
        if asks and any(attribute in world.described_attributes for world in study.all_worlds.blocks.values()):
            return True
        return name in self._describe and (asks or (lives and bool(study.spotlight)))

    def _why_unread(self, number: int, name: str) -> str:
        nothing = f"Nothing after this step goes by {name}, so setting it would change nothing."
        if is_attribute(self._life, name) and name not in self._describe:
            return f"{nothing} For the model to know it, add it to `people.describe`, and ask a question afterwards."
        if is_attribute(self._life, name):
            return f"{nothing} Ask a question afterwards."
        if not self._lives_after(number):
            return _LIVE_NEXT
        return f"{nothing} Add a world that responds to it, or remove the step."


def _names(sql: str | None, column: str) -> bool:
    return column.casefold() in words_in(sql) or f'"{column.casefold()}"' in (sql or "").casefold()
