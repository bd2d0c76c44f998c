"""Reads a Qualtrics Survey File (QSF), and its markup as plain text."""

import json
from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

from manyfolk.core.errors import InputError
from manyfolk.core.reading import reading

LARGEST_QSF = 20_000_000
EXPORT_AGAIN = "In Qualtrics, choose Tools, Import/Export, Export survey."
Json = dict[str, Any]
_JOINERS = "\u200c\u200d"
"""They print nothing, but Persian and Indic spelling needs them."""
_HIDDEN = ("script", "style")
_IN_A_LINE = ("a", "b", "em", "font", "i", "span", "strong", "sub", "sup", "u")


@dataclass(frozen=True)
class Qsf:
    """The parts of a survey that a study needs. Questions and blocks are by their IDs."""

    title: str
    questions: dict[str, Json]
    blocks: dict[str, Json]
    flow: list[Json]


def read_qsf(path: Path) -> Qsf:
    with reading(path):
        if path.stat().st_size > LARGEST_QSF:
            raise InputError(
                f"{path.name} is over {LARGEST_QSF // 10**6} MB, the limit for a QSF. Export fewer blocks."
            )
        content = path.read_bytes()
    try:
        data = json.loads(content)
    except (ValueError, RecursionError) as error:
        if b'"SurveyEntry"' not in content and b'"SurveyElements"' not in content:
            raise InputError(f"{path.name} is not a Qualtrics survey. {EXPORT_AGAIN}") from None
        place = f" at line {error.lineno}, column {error.colno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"{path.name} is damaged or cut short{place}. {EXPORT_AGAIN}") from None
    if not (isinstance(data, dict) and "SurveyElements" in data):
        raise InputError(f"{path.name} is JSON, but not a Qualtrics survey: it has no SurveyElements. {EXPORT_AGAIN}")
    payloads: dict[str, list[Any]] = {"SQ": [], "BL": [], "FL": []}
    for element in data["SurveyElements"]:
        payloads.get(element["Element"], []).append(element.get("Payload"))
    blocks = {block["ID"]: block for own in payloads["BL"] for block in entries(own).values()}
    in_order = [{"Type": "Block", "ID": key} for key, block in blocks.items() if block.get("Type") != "Trash"]
    return Qsf(
        plain_text((data.get("SurveyEntry") or {}).get("SurveyName")) or path.stem,
        {question["QuestionID"]: question for question in payloads["SQ"]},
        blocks,
        payloads["FL"][0]["Flow"] if payloads["FL"] else in_order,
    )


def entries(collection: Any) -> Json:
    """A collection by its keys. Qualtrics writes one whose keys count from 0 as a list, and an empty one as false."""
    if isinstance(collection, list):
        return {str(place): entry for place, entry in enumerate(collection)}
    return collection or {}


def plain_text(markup: object) -> str:
    """The words that a respondent would see, on one line."""
    parser = _Words()
    parser.feed("" if markup is None else str(markup))
    parser.close()
    return " ".join(
        "".join(
            letter for letter in "".join(parser.words) if letter.isprintable() or letter.isspace() or letter in _JOINERS
        ).split()
    )


class _Words(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.words: list[str] = []
        self._hidden = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._hidden = tag in _HIDDEN
        self.words += [] if tag in _IN_A_LINE else [" ", dict(attrs).get("alt") or "", " "]

    def handle_endtag(self, tag: str) -> None:
        self._hidden = False
        self.words += [] if tag in _IN_A_LINE else [" "]

    def handle_data(self, data: str) -> None:
        self.words += [] if self._hidden else [data]
