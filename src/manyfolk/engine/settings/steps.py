"""The steps of a timeline that the engine takes itself: telling people something, changing them, and living."""

from collections.abc import Sequence
from datetime import date
from itertools import accumulate
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, Field, model_validator

from manyfolk.core.calendar import after_months
from manyfolk.core.clock import DAWN, Span, months_in, seconds_in
from manyfolk.core.settings import Mistake, Settings, Text, Words, declared_by_all
from manyfolk.engine.settings.worlds import Policy
from manyfolk.minds.wording import Wording


def _as_typed(value: Any) -> Any:
    return str(value).lower() if isinstance(value, bool) else value


def _plainly(value: Any) -> str:
    return "none" if value is None else str(value).replace("'", "")


class StepCost(Settings):
    """What a step costs a campaign, in play money."""

    flat: float = Field(default=0, ge=0)
    """The cost of the step as a whole."""
    per_person: float = Field(default=0, ge=0)
    """The cost for each person picked by `who`."""
    per_place: float = Field(default=0, ge=0)
    """The cost for each place picked by `at`."""


class Step(Settings):
    """One step of the timeline. It has exactly one action."""

    ACTIONS: ClassVar[tuple[str, ...]] = ("tell", "live", "weather", "set", "policy")
    """The keys that say what a step does. A subclass lists only its own."""
    NEEDING_A_WORLD: ClassVar[tuple[str, ...]] = ("weather", "set", "policy", "opposite", "cost")
    """The keys that mean nothing in a study in which no time passes. A subclass lists only its own."""

    tell: Text | None = None
    """A message that people read, and keep in mind for all later questions."""
    live: Span | None = None
    """Time that passes, such as `2 days`: in multiples of ten minutes, or in calendar months and years."""
    weather: Text | None = None
    """The day's weather, in words. It holds until the next."""
    paraphrase: Text | None = None
    """The text in other words. Every second replicate reads this."""
    opposite: Text | None = None
    """A text on the same subject that says the reverse. It is only a check on the model, and nobody is told it."""
    cost: (
        Annotated[StepCost, BeforeValidator(lambda given: given if isinstance(given, dict) else {"flat": given})] | None
    ) = None
    """What the step costs, which counts against `campaign_budget`. A number alone stands for `flat`."""
    policy: Policy | None = None
    """New settings for a world, from then on."""
    set: dict[Text, Annotated[Text, BeforeValidator(_as_typed)]] = Field(default_factory=dict)
    """New values for attributes or for state."""
    who: Text | None = None
    """A SQL condition on the people's columns. By default, the step reaches everyone."""
    arms: Words = ()
    """The arms in which the step happens. By default, all."""

    def happens_in(self, arm: str) -> bool:
        return not self.arms or arm in self.arms

    @property
    def policy_changes(self) -> dict[str, dict[str, Any]]:
        """By world: the keys that the step's `policy` changes, with their new values."""
        return self.policy.changes if self.policy else {}

    @property
    def text(self) -> str | None:
        """What the step has people read, if anything."""
        return self.tell or self.weather

    @property
    def summary(self) -> str:
        """What the step does to people, in words for a report."""
        if self.set or self.policy:
            blocks = self.policy.model_dump().values() if self.policy else [self.set]
            changes = [f"{name} to {_plainly(value)}" for block in blocks for name, value in block.items()]
            return f"Set: {', '.join(changes)}"
        return self.tell or f"Weather: {self.weather}"

    @property
    def audience(self) -> str:
        """Whom the step reaches, as clauses that follow the names of its arms in a report."""
        return f", where {self.who}" if self.who else ""

    @property
    def intervenes(self) -> bool:
        """Whether the step changes anything in a world."""
        return bool(self.text or self.set or self.policy)

    @property
    def observes(self) -> bool:
        """Whether the step records something of people as they then are."""
        return False

    @property
    def acts_over_time(self) -> bool:
        """Whether the step changes nothing until time passes."""
        return bool(self.policy)

    @property
    def is_local(self) -> bool:
        """Whether a world decides who gets the step's message, by where they are."""
        return False

    def check(self) -> None:
        """Raises `Mistake` if the keys disagree. A subclass adds its own rules after these."""
        actions = declared_by_all(type(self), "ACTIONS")
        if sum(getattr(self, action) not in (None, (), {}) for action in actions) != 1:
            raise Mistake(f"A step has one of {', '.join(actions)}. Start a new step, with a dash, for each.")
        if self.live and (self.who or self.arms):
            raise Mistake("Time passes for everyone, in every arm.", "who" if self.who else "arms")
        if self.who and self.weather:
            raise Mistake("The weather is the same for everyone. Remove `who`.", "who")
        if self.who and self.policy:
            raise Mistake("A policy holds for everyone. Remove `who`, or use `set`.", "who")
        for key in ("paraphrase", "opposite"):
            if getattr(self, key) and self.text in (None, getattr(self, key)):
                raise Mistake("This goes beside a `tell`, `post` or `weather`, and must differ from its text.", key)
        if self.cost and not self.intervenes:
            raise Mistake("Only a step that does something to people has a cost.", "cost")
        if self.cost and self.cost.per_place and not self.is_local:
            raise Mistake("This step is at no place. Add `at`, or give a flat cost.", "cost", "per_place")

    @model_validator(mode="after")
    def _checked(self) -> Self:
        self.check()
        return self


def times_of(steps: Sequence[Step], start: date) -> list[int]:
    """The second at which each step begins, and last the one at which the study ends."""
    months = accumulate((months_in(step.live or "") for step in steps), initial=0)
    seconds = accumulate((seconds_in(step.live or "") for step in steps), initial=DAWN)
    return [after_months(start, whole) + rest for whole, rest in zip(months, seconds, strict=True)]


def wording_of(steps: Sequence[Step]) -> Wording:
    """The `paraphrase` and the `opposite` of each of the steps' texts."""
    paraphrases = {step.text: step.paraphrase for step in steps if step.text and step.paraphrase}
    opposites = {step.text: step.opposite for step in steps if step.text and step.opposite and not step.weather}
    return Wording(None, paraphrases, opposites)


def edited_values(steps: Sequence[Step]) -> dict[str, tuple[str, ...]]:
    """For each attribute or state that any step sets, the values that it is set to."""
    names = dict.fromkeys(name for step in steps for name in step.set)
    return {name: tuple(dict.fromkeys(step.set[name] for step in steps if name in step.set)) for name in names}
