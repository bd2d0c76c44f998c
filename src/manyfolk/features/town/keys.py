"""The keys that a town adds to `worlds` and to a step."""

from typing import Annotated, Any

from pydantic import WrapValidator

from manyfolk.core.clock import Duration
from manyfolk.core.settings import Mistake, Settings, Text
from manyfolk.engine.settings.steps import Step
from manyfolk.engine.settings.study import StudySettings
from manyfolk.engine.settings.worlds import ADD_A_WORLD, Policy, WorldsSettings
from manyfolk.features.town.policy import Stretch, TownPolicy
from manyfolk.features.town.settings import TownSettings


class TownWorlds(WorldsSettings):
    """The `worlds` block of a study, with the key `town`."""

    town: TownSettings | None = None
    """Days on a map."""


class Places(Settings):
    """Some of a town's places."""

    places: Text
    """Which to close or open, as a SQL condition on the table `places`."""


class TownChanges(Policy):
    """A step's `policy` that may change the town."""

    town: TownPolicy | None = None
    """The town's levers. Only the keys that are given change."""


def _street_or_places(value: Any, _: Any) -> str | Places | Stretch | None:
    if isinstance(value, dict) and "street" in value:
        return Stretch(**value)
    if isinstance(value, dict) and list(value) == ["places"] and isinstance(value["places"], str):
        return Places(**value)
    if value is None or (isinstance(value, str) and value.strip()):
        return value
    raise ValueError(
        "Name one street, or a part of it: {street: High Street, between: [Mill Lane, Church Road]}. Or pick places: "
        "{places: \"kind = 'school'\"}."
    )


Closable = Annotated[str | Places | Stretch | None, WrapValidator(_street_or_places)]


class TownStep(Step):
    """A step that may close or open part of the town, or put a message up at some places."""

    ACTIONS = ("close", "open")
    NEEDING_A_WORLD = ("close", "open", "at")

    at: Text | None = None
    """For `tell`: a SQL condition on places. Only those who are at one get the message."""
    lasts: Duration | None = None
    """For `at`: for how long those who come there get it too."""
    close: Closable = None
    """A street's name or a part of it, to close that to cars and taxis, or places to close."""
    open: Closable = None
    """What opens again, written as for `close`."""

    @property
    def summary(self) -> str:
        named = self.close or self.open
        if not named:
            return super().summary
        what = f"places where {named.places}" if isinstance(named, Places) else named
        return f"{'Closed' if self.close else 'Opened'}: {what}"

    @property
    def audience(self) -> str:
        return super().audience + (f", at places where {self.at}" if self.at else "")

    @property
    def intervenes(self) -> bool:
        return bool(self.close or self.open) or super().intervenes

    @property
    def acts_over_time(self) -> bool:
        return bool(self.close or self.open) or super().acts_over_time

    @property
    def is_local(self) -> bool:
        return bool(self.at) or super().is_local

    def check(self) -> None:
        super().check()
        if self.who and (self.close or self.open):
            raise Mistake("This reaches the whole town. Remove `who`.", "who")
        if self.at and not self.tell:
            raise Mistake("`at` says where a message is heard. Add `tell`, or remove it.", "at")
        if self.lasts and not self.at:
            raise Mistake("`lasts` is for a message that stays up somewhere. Add `at`, or remove it.", "lasts")


class TownStudy(StudySettings):
    """A study whose steps may need a town."""

    def check(self) -> None:
        super().check()
        for number, step in enumerate(self.steps_with(TownStep)):
            for key in ("close", "open", "at"):
                if getattr(step, key) and not self.world(TownSettings):
                    raise Mistake(f"This needs a town. {ADD_A_WORLD}", "timeline", number, key)
