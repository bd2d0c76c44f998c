"""The keys that a survey adds to a step and to a measure."""

from typing import ClassVar

from pydantic import Field

from manyfolk.core.settings import Mistake, Settings, Text, Words
from manyfolk.engine.settings.measures import MeasureSettings
from manyfolk.engine.settings.steps import Step


class SurveyStep(Step):
    """A step that may ask questions."""

    ACTIONS: ClassVar[tuple[str, ...]] = ("ask",)

    ask: Words = ()
    """The questions to ask, in order, of everyone in every arm."""

    @property
    def observes(self) -> bool:
        return bool(self.ask) or super().observes

    def check(self) -> None:
        super().check()
        if self.ask and (self.who or self.arms):
            message = "Everyone is asked, in every arm. Use `groups` to see some of them."
            raise Mistake(message, "who" if self.who else "arms")


class Norm(Settings):
    """A published mean, which sets a scale's level in the first arm."""

    source: Text
    """Where it was published."""
    mean: float
    """Every row is tilted alike, until the first arm has this mean when first asked."""
    sd: float | None = Field(default=None, gt=0)
    """With it, the card gives the variance ratio."""


class SurveyMeasure(MeasureSettings):
    """A measure that may add up a scale, or rest on a question."""

    DEFINITIONS = ("scale",)

    scale: Text | None = None
    """A matrix question, whose rows are added up."""
    reversed: Words = ()
    """For a scale: the rows that are scored backwards."""
    lowest: float | None = None
    """For a scale: what a row's first option scores."""
    norm: Norm | None = None
    """For a scale: a published mean, which sets its level."""
    rests_on: Text | None = None
    """A question whose card must meet `needs`, for this measure to answer anything."""

    @property
    def level_is_given(self) -> bool:
        return bool(self.norm) or super().level_is_given

    def check(self) -> None:
        super().check()
        for key in ("reversed", "lowest", "norm"):
            if getattr(self, key) not in (None, ()) and not self.scale:
                raise Mistake("This is for a scale. Add `scale: QUESTION`, or remove it.", key)
