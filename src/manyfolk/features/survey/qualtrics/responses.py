"""Ties the columns of a survey's exported answers to its questions."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from manyfolk.core.errors import InputError
from manyfolk.features.survey.qualtrics.file import entries, plain_text
from manyfolk.features.survey.qualtrics.questions import Converted, codes_of, labels_of
from manyfolk.people.files import read_grid, read_survey
from manyfolk.people.labels import same_name
from manyfolk.people.vocabulary import attribute_named

_NOT_REAL = ("Survey Preview", "Survey Test", "Spam", "1", "2", "8")
"""The values of the column Status for a row that no respondent gave, in words and in numbers."""
_HEADER_ROWS = 4
_PERSONAL = re.compile(
    r"(?i)(?<![a-z])((your|first|last|full|user) ?name|surname|e-?mail|(tele)?phone number|your address|street"
    r"|zip|post ?code|postal|birth|id|pid|code|initials|prolific|mturk|signature)(?![a-z])|^name\b"
)


class Responses:
    """An export of a survey's answers, as labels or as numbers."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file = read_survey(path, key=(), columns={}, missing=(), expected=["StartDate", "ResponseId"])
        self._is_numeric = False
        self._ids = _import_ids(path, self._file.rows.columns)

    def block(
        self, questions: Collection[Converted], arms: Iterable[str], randomiser: str, notes: list[str]
    ) -> dict[str, Any]:
        """The study's `humans`, but for `from`."""
        answers: dict[str, Any] = {}
        self._is_numeric = self._holds_codes(questions)
        for question in questions:
            if attribute_named(question.name) and self._column(question):
                notes.append(f"{question.name} describes the humans, so their answers to it are not estimated.")
                continue
            if question.kind == "text" and (
                question.row or _PERSONAL.search(f"{question.name} {question.keys['text']}")
            ):
                notes.append(f"{question.name} may identify people, so the humans' answers to it are not read.")
                continue
            found = dict(self._ties(question))
            answers |= found
            if not found:
                notes.append(f"{question.name} has no answers in {self._path.name} that can be tied to it.")
        if not answers:
            raise InputError(
                f"No column of {self._path.name} belongs to this survey. Export its answers from Data & Analysis."
            )
        block: dict[str, Any] = {"answers": answers}
        status = same_name("Status", self._file.rows.columns)
        if status and (unreal := [f"'{own}'" for own in _NOT_REAL if own in self._values(status)]):
            block["where"] = f"{status}::text not in ({', '.join(unreal)})"
        if arms:
            if order := same_name(f"{randomiser}_DO", self._file.rows.columns):
                block["arm"] = order
            else:
                raise InputError(
                    f"{self._path.name} does not say which text each respondent read. Export it again, with "
                    "'Export viewing order data for randomized surveys' ticked."
                )
        return block

    def _ties(self, question: Converted) -> Iterator[tuple[str, Any]]:
        name, whole = question.name, self._column(question, question.row)
        if question.rows:
            for key, row in question.rows.items():
                if column := self._column(question, key):
                    yield f"{name}.{row}", self._coded(question, column)
        elif question.kind == "ranking":
            columns = {self._column(question, key): option for key, option in question.options.items()}
            if all(columns):
                yield name, {"column": str(next(iter(columns))).rpartition("_")[0], "recode": columns}
        elif whole and question.kind != "maxdiff":
            yield name, self._coded(question, whole)
        elif question.kind == "multiple":
            for key, option in question.options.items():
                if column := self._column(question, question.row, key):
                    yield f"{name}.{option}", column

    def _column(self, question: Converted, *parts: str | None) -> str | None:
        """A question's column, or that of one of its parts, by Qualtrics' own ID or else by its name."""
        source, path = question.source, [part for part in parts if part]
        tags = entries(source.get("ChoiceDataExportTags"))
        name = (
            tags.get(path[0])
            if len(path) == 1 and path[0] in tags
            else "_".join([plain_text(source.get("DataExportTag")), *path])
        )
        key = "_".join([source["QuestionID"], *path])
        found = (
            self._ids.get(key) or self._ids.get(f"{key}_TEXT")
            if self._ids
            else same_name(str(name), self._file.rows.columns)
        )
        is_box = question.kind == "multiple" and parts[-1:] != (question.row,)
        return found if found and (is_box or len(self._values(found))) else None

    def _coded(self, question: Converted, column: str) -> str | dict[str, Any]:
        """The column, with a recode if it holds something else in place of the options."""
        held = codes_of(question.source, question.options) if self._is_numeric else {}
        if list(question.options.values()) == ["Yes"]:
            held = held or labels_of(question.source, "Choices")
        recode = {own: question.options[key] for key, own in held.items()}
        return {"column": column, "recode": recode} if recode else column

    def _holds_codes(self, questions: Iterable[Converted]) -> bool:
        """Whether the export has numbers for labels. A column whose options are numbers cannot show that."""
        worded = [
            own for own in questions if own.kind != "ranking" and any(map(str.isalpha, "".join(own.options.values())))
        ]
        columns = [self._column(own, own.row or next(iter(own.rows), None)) for own in worded]
        cells = [
            cell
            for own in (same_name("Status", self._file.rows.columns), *columns)
            if own
            for cell in self._values(own)
        ]
        return bool(cells) and not any(map(str.isalpha, "".join(cells)))

    def _values(self, column: str) -> pl.Series:
        return self._file.as_written(column).drop_nulls().unique()


def _import_ids(path: Path, columns: list[str]) -> Mapping[str, str]:
    """Each column by the ID in the export's third row, which stays the same when a question is renamed."""
    grid = read_grid(path, ())
    for row in grid.cells.head(_HEADER_ROWS).iter_rows() if grid else ():
        ids = [re.findall(r'"(?:ImportId|choiceId)": ?"([^"]+)"', cell or "") for cell in row]
        if any(ids) and len(ids) == len(columns):
            return {"_".join(own): column for own, column in zip(ids, columns, strict=True) if own}
    return {}
