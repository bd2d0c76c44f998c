"""The `people` block of a study."""

from pathlib import Path
from typing import Annotated, Any, Final, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    TypeAdapter,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from manyfolk.core.errors import suggest
from manyfolk.core.settings import Settings, Text, Words, beside_study, listed
from manyfolk.people.states import STATE_NAMES, state_code

US_ADULTS: Final = "us-adults"

InlineMargins = dict[Text, dict[Text, Text]]


def _postal_code(state: str) -> str:
    if code := state_code(state):
        return code
    raise ValueError(f"{state!r} is not a US state. {suggest(state, [*STATE_NAMES.values(), *STATE_NAMES])}")


# These two choose the branch of their union themselves, so that a mistake gets one message and not one for each branch.
def _source(value: Any, _: ValidatorFunctionWrapHandler, info: ValidationInfo) -> str | Path | None:
    if value is None:
        return None
    if not isinstance(value, str | Path) or not str(value).strip():
        raise ValueError(f"Give {US_ADULTS} or the path of a file of people.")
    return US_ADULTS if str(value).strip().casefold() == US_ADULTS else beside_study(value, info)


def _margins(value: Any, _: ValidatorFunctionWrapHandler, info: ValidationInfo) -> Path | InlineMargins | None:
    if value is None:
        return None
    if isinstance(value, str | Path):
        return beside_study(value, info)
    if not isinstance(value, dict) or not value:
        raise ValueError("Give the path of a file, or shares such as {gender: {Female: 51, Male: 49}}.")
    return TypeAdapter(InlineMargins, config={"coerce_numbers_to_str": True}).validate_python(value)


States = Annotated[tuple[Annotated[Text, AfterValidator(_postal_code)], ...], BeforeValidator(listed)]


class PeopleSettings(Settings):
    """Who is simulated."""

    source: Annotated[Literal["us-adults"] | Path | None, WrapValidator(_source)] = Field(default=None, alias="from")
    """`us-adults`, or a file with one row for each person (.csv, .tsv, .xlsx, .parquet, .dta or .sav)."""
    size: Annotated[int, Field(ge=1, le=50_000_000)] | None = None
    """How many people to draw. By default, every row of a file, or 10,000 synthetic people."""
    state: States = ()
    """One US state or a list, by name or postal code. For `us-adults` only."""
    margins: Annotated[Path | InlineMargins | None, WrapValidator(_margins)] = None
    """Shares to match: a file with the columns attribute, level and share, or `{attribute: {level: share}}`."""
    weight: Text | None = None
    """The file's column of survey weights."""
    describe: Words = ()
    """The columns that the model is told about each person, the most telling last."""
    columns: dict[Text, Text] = Field(default_factory=dict)
    """Readable names to add for the file's columns, such as `{race: V201549x}`."""
    missing: Words = ()
    """Further labels or codes in the file that mean no answer."""

    def files(self) -> list[Path]:
        return [path for path in (self.source, self.margins) if isinstance(path, Path)]
