"""Errors as the routes give them."""

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field

from manyfolk.core.errors import InputError


class Problem(BaseModel):
    """One thing that is wrong with a request."""

    message: str
    key: list[str | int] = Field(default=[], description="Its place in the study, if it has one.")


class Problems(BaseModel):
    """The body of a refusal."""

    problems: list[Problem]


def problems_of(error: Exception) -> list[Problem]:
    if isinstance(error, RequestValidationError):
        return [Problem(message=f"{found['loc'][-1]}: {found['msg']}.") for found in error.errors()]
    if isinstance(error, InputError):
        return [Problem(message=message, key=list(key)) for message, key in error.found]
    return [Problem(message=str(getattr(error, "detail", error)))]
