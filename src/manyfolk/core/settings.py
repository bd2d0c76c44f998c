"""The base of every block of settings in a study file."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints, ValidationInfo


class Settings(BaseModel):
    """Scalars arrive from the study file as the text that was typed, and each field converts its own."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        serialize_by_alias=True,
        use_attribute_docstrings=True,
    )


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


def beside_study(path: str | Path, info: ValidationInfo) -> Path:
    """Paths in a study are relative to the study file."""
    return ((info.context or {}).get("folder", Path()) / Path(path).expanduser()).resolve()


StudyPath = Annotated[Path, AfterValidator(beside_study)]
