"""The study's `correct`: true, false, or the file of a calibration."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import TypeAdapter, ValidationError, ValidationInfo, WrapValidator

from manyfolk.core.settings import beside_study


def _switch_or_file(value: Any, _: Any, info: ValidationInfo) -> bool | Path:
    try:
        return TypeAdapter(bool).validate_python(value)
    except ValidationError:
        if not isinstance(value, str | Path) or not str(value).strip():
            raise ValueError("Give true, false, or the path of a file that `manyfolk learn` wrote.") from None
        return beside_study(value, info)


Correct = Annotated[bool | Path, WrapValidator(_switch_or_file)]
