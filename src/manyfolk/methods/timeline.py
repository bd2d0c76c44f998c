"""The steps of a study: telling people something, changing an election, and asking them."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from manyfolk.core.settings import Mistake, Settings, Text, Words
from manyfolk.methods.election.settings import Candidates, Points
from manyfolk.methods.questions import LongText

PLACEBO = "The library has put up a new sign."
"""Any added sentence moves a model, so people who are told nothing read this in place of a message."""


class Step(Settings):
    tell: LongText | None = None
    """A message that people read, and keep in mind for all later questions."""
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

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if sum(map(bool, (self.tell, self.ask, self.candidates, self.turnout is not None))) != 1:
            message = "A step has one of `tell`, `ask`, `candidates` and `turnout`."
            raise Mistake(f"{message} Start a new step, with a dash, for each.")
        if self.candidates and self.who:
            raise Mistake("Everyone gets the same ballot. Use `tell` for what only some of them hear.", "who")
        if self.ask and (self.who or self.arms):
            message = "Everyone is asked, in every arm. Use `groups` to see some of them."
            raise Mistake(message, "who" if self.who else "arms")
        return self
