"""The `people` block of a study."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Final, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    TypeAdapter,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from manyfolk.core.errors import suggest
from manyfolk.core.settings import Mistake, Settings, Text, Words, beside_study, listed
from manyfolk.people.states import STATE_NAMES, state_code

US_ADULTS: Final = "us-adults"

InlineMargins = dict[Text, dict[Text, Text]]


def is_signed(margin: Mapping[str, str]) -> bool:
    """Whether a margin gives changes, such as +5, rather than shares."""
    return any(share.startswith(("+", "-", "−")) for share in margin.values())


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
    margins = TypeAdapter(InlineMargins, config={"coerce_numbers_to_str": True}).validate_python(value)
    for attribute, shares in value.items():
        # Python reads +1 as 1, which alone would be a share of everyone.
        share = next(iter(shares.values()), None)
        if len(shares) == 1 and isinstance(share, int | float) and share > 0:
            message = f"The number {share} could be a share or a change. Write text: '+{share}' for a change in points"
            raise Mistake(f"{message}, or '100%' for everyone.", str(attribute))
    return margins


States = Annotated[tuple[Annotated[Text, AfterValidator(_postal_code)], ...], BeforeValidator(listed)]


class PeopleSettings(Settings):
    """Who is simulated."""

    source: Annotated[Literal["us-adults"] | Path | None, WrapValidator(_source)] = Field(default=None, alias="from")
    """`us-adults`, a saved pool, or a file with one row for each person (.csv, .tsv, .xlsx, .parquet, .dta or .sav)."""
    size: Annotated[int, Field(ge=1, le=50_000_000)] | None = None
    """How many people to draw. By default, every row of a file, or 10,000 synthetic people."""
    state: States = ()
    """One US state or a list, by name or postal code."""
    where: Text | None = None
    """A SQL condition that picks a subgroup, such as `age >= 65`."""
    year: Annotated[int, Field(ge=2016)] | None = None
    """For `us-adults`: the year of a vote to forecast. Up to 2020, party and ideology date from before that vote."""
    margins: Annotated[Path | InlineMargins | None, WrapValidator(_margins)] = None
    """Shares to match: a file with the columns attribute, level and share, or `{attribute: {level: share}}`.

    A signed share, such as `{race: {Hispanic: "+5"}}`, is a change in points from the source's own.
    """
    weight: Text | None = None
    """The file's column of survey weights."""
    describe: Words = ()
    """The columns that the model is told, the most telling last. By default, the usual demographics and any margins."""
    persona: Text | None = None
    """Your own words for a person, in any language, with `{column}` for each value. It replaces `describe`."""
    columns: dict[Text, Text] = Field(default_factory=dict)
    """Readable names to add for the file's columns, such as `{race: V201549x}`."""
    missing: Words = ()
    """Further labels or codes in the file that mean no answer."""

    country: Text | None = None
    """Where the people live. By default the US, if they are `us-adults` or have its states or parties."""

    @model_validator(mode="after")
    def _described_once(self) -> Self:
        if self.persona and self.describe:
            raise Mistake("The persona's own {columns} say what the model is told. Remove this.", "describe")
        return self

    @property
    def signed_margins(self) -> InlineMargins:
        inline = self.margins if isinstance(self.margins, dict) else {}
        return {attribute: margin for attribute, margin in inline.items() if is_signed(margin)}

    @property
    def plain_margins(self) -> Path | InlineMargins | None:
        if not isinstance(self.margins, dict):
            return self.margins
        return {attribute: margin for attribute, margin in self.margins.items() if not is_signed(margin)} or None

    @property
    def is_us_adults(self) -> bool:
        """Whether the people are us-adults.

        With no `from`, margins alone make people of any country, unless another key needs US adults.
        """
        if self.source is not None:
            return self.source == US_ADULTS
        return bool(self.margins is None or self.state or self.year or self.signed_margins)

    def files(self) -> list[Path]:
        return [path for path in (self.source, self.margins) if isinstance(path, Path)]
