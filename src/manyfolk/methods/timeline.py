"""The steps of a study: telling people something, changing their world or an election, living, and asking."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, WrapValidator, model_validator

from manyfolk.core.clock import DAWN, Duration, seconds_in
from manyfolk.core.settings import Mistake, Settings, Text, Words
from manyfolk.methods.election.settings import Candidates, Points
from manyfolk.methods.questions import LongText

_ACTIONS = ("tell", "ask", "live", "weather", "set", "close", "open", "candidates", "turnout")
IN_A_WORLD = ("weather", "set", "close", "open", "at")


class Places(Settings):
    places: Text
    """A SQL condition on the table `places`."""


def _street_or_places(value: Any, _: Any) -> str | Places | None:
    if isinstance(value, dict) and list(value) == ["places"] and isinstance(value["places"], str):
        return Places(**value)
    if value is None or (isinstance(value, str) and value.strip()):
        return value
    raise ValueError("Name one street, or pick places: {places: \"kind = 'school'\"}.")


def _as_typed(value: Any) -> Any:
    return str(value).lower() if isinstance(value, bool) else value


Closable = Annotated[str | Places | None, WrapValidator(_street_or_places)]


class Step(Settings):
    tell: LongText | None = None
    """A message that people read, and keep in mind for all later questions."""
    at: Text | None = None
    """A SQL condition on places. Only those who are at one get the message."""
    lasts: Duration | None = None
    """For how long those who come there get it too."""
    live: Duration | None = None
    weather: LongText | None = None
    """It holds until the next."""
    set: dict[Text, Annotated[Text, BeforeValidator(_as_typed)]] = Field(default_factory=dict)
    """New values for attributes or for state."""
    close: Closable = None
    open: Closable = None
    candidates: Candidates = Field(default_factory=dict)
    """Candidates who take others' places on the ballot, or who get a new description."""
    turnout: Annotated[Points, Field(gt=-100, lt=100)] | None = None
    """A change in turnout, in points."""
    who: Text | None = None
    """A SQL condition on the people's columns. By default, the step reaches everyone."""
    arms: Words = ()
    """The arms in which the step happens. By default, all."""
    ask: Words = ()
    """The questions to ask, in order, of everyone in every arm."""

    def happens_in(self, arm: str) -> bool:
        return not self.arms or arm in self.arms

    @property
    def intervenes(self) -> bool:
        """Whether it changes anything in a world."""
        return bool(self.tell or self.weather or self.set or self.close or self.open)

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if sum(getattr(self, action) not in (None, (), {}) for action in _ACTIONS) != 1:
            raise Mistake(f"A step has one of {', '.join(_ACTIONS)}. Start a new step, with a dash, for each.")
        if self.candidates and self.who:
            raise Mistake("Everyone gets the same ballot. Use `tell` for what only some of them hear.", "who")
        if self.ask and (self.who or self.arms):
            message = "Everyone is asked, in every arm. Use `groups` to see some of them."
            raise Mistake(message, "who" if self.who else "arms")
        if self.live and (self.who or self.arms):
            raise Mistake("Time passes for everyone, in every arm.", "who" if self.who else "arms")
        if self.who and (self.weather or self.close or self.open):
            raise Mistake("This reaches the whole town. Remove `who`.", "who")
        if self.at and not self.tell:
            raise Mistake("`at` says where a message is heard. Add `tell`, or remove it.", "at")
        if self.lasts and not self.at:
            raise Mistake("`lasts` is for a message that stays up somewhere. Add `at`, or remove it.", "lasts")
        return self


def times_of(steps: Sequence[Step]) -> list[int]:
    """The second at which each step begins, and last the one at which the study ends."""
    return list(accumulate((seconds_in(step.live or "") for step in steps), initial=DAWN))
