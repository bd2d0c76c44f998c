"""The `measures` block of a study: what an experiment is judged on, and what was seen in real people."""

from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, Field, model_validator

from manyfolk.core.settings import Mistake, Settings, Text, declared_by_all, listed
from manyfolk.stats.items import Needs


class Observed(Settings):
    """Figures from real people, against which a measure is scored."""

    source: Text
    """Where the figures come from."""
    values: Annotated[tuple[float, ...], BeforeValidator(listed), Field(min_length=1)]
    """One for the measure's own time, or one for each time from the first."""
    error: float = Field(default=0, ge=0)
    """The standard error of each."""
    arm: Text | None = None
    """The arm that they are set beside. By default, the first."""
    subgroup: Text = "all"
    """Whom they describe, such as `party=Democrat`."""
    effect: bool = False
    """Whether they are differences from the first arm."""
    same_population: bool = True
    """False if they come from another population, place or time. They then validate nothing."""


def _several(value: Any) -> Any:
    return [value] if isinstance(value, dict) else value


class MeasureSettings(Settings):
    """One measure of an experiment. With no key that defines it, it names one that the worlds already take."""

    DEFINITIONS: ClassVar[tuple[str, ...]] = ("column", "sql")
    """The keys that define a new measure. A subclass lists only its own."""

    label: Text | None = None
    """What the report calls it."""
    column: Text | None = None
    """A SQL expression on each person's attributes, state and measures, taken at the end of every day or month."""
    sql: Text | None = None
    """A query on the run's tables. It gives `arm`, `replicate` and `value`, and may give `time` and `person`."""
    at: int | None = Field(default=None, ge=0)
    """The time that the card shows. By default, the last."""
    needs: Needs = "mean"
    """What the research question needs to be right, as for a question."""
    observed: Annotated[tuple[Observed, ...], BeforeValidator(_several)] = ()
    """Real figures to score it against."""

    @property
    def is_new(self) -> bool:
        """Whether the study defines the measure."""
        return any(getattr(self, key) for key in declared_by_all(type(self), "DEFINITIONS"))

    @property
    def is_periodic(self) -> bool:
        """Whether the measure is taken as each day or month ends."""
        return bool(self.column) or not self.is_new

    @property
    def level_is_given(self) -> bool:
        """Whether the first arm's level was set to a published figure, which then cannot test it."""
        return False

    def check(self) -> None:
        """Raises `Mistake` if the keys disagree. A subclass adds its own rules after these."""
        keys = declared_by_all(type(self), "DEFINITIONS")
        if sum(bool(getattr(self, key)) for key in keys) > 1:
            raise Mistake(f"A measure has one of {', '.join(keys[:-1])} and {keys[-1]}. Make a measure for each.")

    @model_validator(mode="after")
    def _checked(self) -> Self:
        self.check()
        return self
