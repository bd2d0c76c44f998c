"""The internal routes of the design form, which keep it in step with its YAML and fill its lists."""

from typing import Any

import polars as pl
from fastapi import APIRouter
from pydantic import BaseModel, Field

from manyfolk.core.errors import InputError
from manyfolk.people.files import read_survey
from manyfolk.study.document import Document
from manyfolk.web.editing import edited
from manyfolk.web.problems import Problem, problems_of
from manyfolk.web.served import Served
from manyfolk.web.study_routes import Text

_MOST_LABELS = 30


class KeyChange(BaseModel):
    """A new value, name or place for one key of a study."""

    key: list[str | int] = Field(min_length=1, max_length=20)
    value: Any = Field(default=None, description="Null removes the key.")
    rename: str | None = None
    move_to: int | None = Field(default=None, ge=0, description="A new place for an item of a list.")


class EditRequest(Text):
    """A study's text, with the changes to make to it."""

    changes: list[KeyChange] = Field(default=[], max_length=100)


class CheckedDraft(Text):
    """A study's text after the changes, with its data and whatever is wrong with it."""

    data: Any = Field(description="Every value as it was typed, or null if the YAML cannot be read.")
    problems: list[Problem]
    is_applied: bool = Field(description="Whether every change could be made.")


class FileColumn(BaseModel):
    """A column of a file of respondents."""

    name: str
    question: str | None = Field(description="The text that a survey tool put below its name.")
    labels: list[str] = Field(description="Its different values, or none if there are many.")


class ImportRequest(BaseModel):
    """A Qualtrics survey in the served folder, with any export of its answers."""

    survey: str
    answers: str | None = None


class ImportedStudy(Text):
    """A survey as a study."""

    notes: list[str] = Field(description="A sentence on each thing that could not be carried over.")


def form_routes(served: Served) -> APIRouter:
    routes = APIRouter()

    @routes.post("/studies/check")
    def check_study(request: EditRequest) -> CheckedDraft:
        """Makes any changes, and says what is wrong with the result."""
        text = request.text
        data = None
        problems = []
        applied = 0
        try:
            data = Document.parse(text, "the study").data
            for change in request.changes:
                text = edited(text, tuple(change.key), change.value, change.rename, change.move_to)
                applied += 1
                data = Document.parse(text, "the study").data
            served.study(text)
        except InputError as error:
            problems = problems_of(error)
        return CheckedDraft.model_construct(
            text=text, data=data, problems=problems, is_applied=applied == len(request.changes)
        )

    @routes.get("/columns")
    def list_columns(file: str) -> list[FileColumn]:
        """The columns of a file of respondents in the served folder."""
        survey = read_survey(served.file(file), key=(), columns={}, missing=(), expected=())
        return [
            FileColumn(name=column.name, question=survey.questions.get(column.name), labels=_few_labels(column))
            for column in survey.rows
        ]

    @routes.post("/studies/import")
    def import_study(request: ImportRequest) -> ImportedStudy:
        from manyfolk.features.registry import import_survey

        answers = served.file(request.answers) if request.answers else None
        imported = import_survey(served.file(request.survey), answers, served.root)
        return ImportedStudy(text=imported.text, notes=list(imported.notes))

    return routes


def _few_labels(column: pl.Series) -> list[str]:
    labels = column.drop_nulls().unique().sort()
    return labels.cast(pl.String).to_list() if len(labels) <= _MOST_LABELS else []
