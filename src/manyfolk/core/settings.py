"""The base of every block of settings in a study file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, StringConstraints, ValidationInfo


class Settings(BaseModel):
    """A block of a study file. Scalars arrive as the text that was typed, and each field converts its own."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        serialize_by_alias=True,
        use_attribute_docstrings=True,
    )


LONGEST_TEXT = 20_000
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_TEXT)]


def column_name(name: str) -> str:
    """A safe name for a column.

    Polars takes `*` and `^...$` for patterns, and `(row)` is reserved, so these gain a `_`, which matching ignores.
    """
    return f"{name}_" if name in ("*", "(row)") or (name.startswith("^") and name.endswith("$")) else name


def beside_study(path: str | Path, info: ValidationInfo) -> Path:
    """Resolves a path that a study gives, which is relative to the study file."""
    context = info.context or {}
    folder: Path = context.get("folder", Path())
    try:
        found = (folder / Path(path).expanduser()).resolve()
        found.exists()
    except (OSError, RuntimeError):
        raise ValueError("No file can have this path. Check how it is written.") from None
    if context.get("confined") and not found.is_relative_to(folder):
        raise ValueError("This is outside the served folder. Upload the file, or copy it there.")
    return found


StudyPath = Annotated[Path, AfterValidator(beside_study)]


def listed(value: Any) -> Any:
    """Wraps a single scalar in a list, and leaves any other value as it is."""
    return [value] if isinstance(value, str | int | float) else value


Words = Annotated[tuple[Text, ...], BeforeValidator(listed)]
"""A list of texts, in which a single one needs no brackets."""


class Mistake(ValueError):
    """An error that a validator raises to point at a key inside the block that it checks."""

    def __init__(self, message: str, *key: str | int) -> None:
        super().__init__(message)
        self.key = key


def first_repeat(words: Sequence[str]) -> int | None:
    """The index of the first word that repeats an earlier one, ignoring case, or None."""
    seen = set()
    for place, word in enumerate(words):
        if word.casefold() in seen:
            return place
        seen.add(word.casefold())
    return None


def declared_by_all(kind: type[BaseModel], name: str) -> list[str]:
    """The keys that a block and all of its bases list under a class variable, in the order of the block's keys."""
    listed = {key for base in kind.__mro__ for key in vars(base).get(name, ())}
    return [key for key in kind.model_fields if key in listed]


def _no_repeats(words: tuple[str, ...]) -> tuple[str, ...]:
    if (place := first_repeat(words)) is not None:
        raise Mistake(f"{words[place]!r} is listed twice.", place)
    return words


Names = Annotated[Words, AfterValidator(_no_repeats)]
