"""The keys that a survey adds to a step and to a measure."""

from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field

from manyfolk.core.settings import Mistake, Settings, Text, Words
from manyfolk.engine.settings.measures import MeasureSettings
from manyfolk.engine.settings.steps import Step
from manyfolk.features.survey.order import MOST_SHUFFLED


def _in_blocks(shuffle: Any) -> Any:
    is_flat = isinstance(shuffle, list) and shuffle and all(isinstance(name, str) for name in shuffle)
    return [shuffle] if is_flat else shuffle


class SurveyStep(Step):
    """A step that may ask questions."""

    ACTIONS: ClassVar[tuple[str, ...]] = ("ask",)

    ask: Words = ()
    """The questions to ask, in order, of everyone in every arm."""
    shuffle: Annotated[bool | tuple[Words, ...], Field(union_mode="left_to_right"), BeforeValidator(_in_blocks)] = False
    """Whether each person gets them in a random order, or a list of those to shuffle, or several such lists."""

    @property
    def shuffled(self) -> tuple[tuple[str, ...], ...]:
        """The sets of questions that come in a random order."""
        return self.shuffle if isinstance(self.shuffle, tuple) else (self.ask,) * self.shuffle

    @property
    def observes(self) -> bool:
        return bool(self.ask) or super().observes

    def check(self) -> None:
        super().check()
        if self.ask and (self.who or self.arms):
            message = "Everyone is asked, in every arm. To ask only some people, give the question an `if`."
            raise Mistake(message, "who" if self.who else "arms")
        names = [name for block in self.shuffled for name in block]
        for place, name in enumerate(names):
            if name not in self.ask or name in names[:place]:
                raise Mistake(f"{name!r} must be among this step's questions, and be shuffled only once.", "shuffle")
        if not all(2 <= len(block) <= MOST_SHUFFLED for block in self.shuffled):
            raise Mistake(f"Shuffle from 2 to {MOST_SHUFFLED} of a step's questions together.", "shuffle")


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
