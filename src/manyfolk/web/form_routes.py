"""The internal route that keeps the design form and its YAML in step."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from manyfolk.core.errors import InputError
from manyfolk.study.document import Document
from manyfolk.web.editing import edited
from manyfolk.web.problems import Problem, problems_of
from manyfolk.web.served import Served
from manyfolk.web.study_routes import Text


class KeyChange(BaseModel):
    """A new value or a new name for one key of a study."""

    key: list[str | int] = Field(min_length=1, max_length=20)
    value: Any = Field(default=None, description="Null removes the key.")
    rename: str | None = None


class EditRequest(Text):
    """A study's text, with the changes to make to it."""

    changes: list[KeyChange] = Field(default=[], max_length=100)


class CheckedDraft(Text):
    """A study's text after the changes, with its data and whatever is wrong with it."""

    data: Any = Field(description="Every value as it was typed, or null if the YAML cannot be read.")
    problems: list[Problem]


def form_routes(served: Served) -> APIRouter:
    routes = APIRouter()

    @routes.post("/studies/check")
    def check_study(request: EditRequest) -> CheckedDraft:
        """Makes any changes, and says what is wrong with the result."""
        text = request.text
        data = None
        problems = []
        try:
            data = Document.parse(text, "the study").data
            for change in request.changes:
                text = edited(text, tuple(change.key), change.value, change.rename)
                data = Document.parse(text, "the study").data
            served.study(text)
        except InputError as error:
            problems = problems_of(error)
        return CheckedDraft.model_construct(text=text, data=data, problems=problems)

    return routes
