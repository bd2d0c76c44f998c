"""Turns one Qualtrics question into one or more of a study's, without its logic."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from pydantic import ValidationError

from manyfolk.features.survey.qualtrics.file import Json, entries, plain_text
from manyfolk.features.survey.questions import QuestionSettings

_TICK_BOXES = ("MAVR", "MAHR", "MACOL", "MSB")
_END_OF_A_SCALE = re.compile(r"(?i)^(strongly|extremely|very|definitely|completely|not at all|never|always|much|far)\b")
_OFF_ANY_SCALE = re.compile(r"(?i)(other\b.*|yes|unsure|n/a)$")
_KINDS = {
    "CS": "a constant sum",
    "DD": "a drill down",
    "PGR": "pick, group and rank",
    "Timing": "a timer",
    "Meta": "the browser's details",
    "TE PW": "a password",
    "Matrix TE": "a grid of text boxes",
}
_LONGEST_ROW_NAME = 30


class Unsupported(Exception):
    """Says why a question cannot be carried over."""


@dataclass
class Converted:
    """One question of the study, with the IDs by which Qualtrics knows its parts."""

    name: str
    keys: dict[str, Any]
    source: Json
    options: Mapping[str, str] = field(default_factory=dict)
    """Each option by its ID."""
    rows: Mapping[str, str] = field(default_factory=dict)
    """For a matrix: each row's name by its ID."""
    row: str | None = None
    """The ID of the row or the field that it stands for, if it is one of several from one question."""

    @property
    def kind(self) -> str:
        return str(self.keys.get("type", "single"))


def convert(source: Json, name: str, text: str, words: Callable[[object], str]) -> list[Converted]:
    """`words` makes plain text of an option or a row."""
    found = list(_converted(source, name, text, words))
    for own in found:
        if problem := _problem(own.keys):
            raise Unsupported(f"it cannot be asked as it is. {problem}")
    if not found:
        raise Unsupported("it has no rows.")
    return found


def labels_of(source: Json, part: str, words: Callable[[object], str] = plain_text) -> dict[str, str]:
    """The texts of a question's `Choices` or `Answers`, in order, by their IDs. No two are alike."""
    given, found = entries(source.get(part)), dict[str, str]()
    for key in map(str, source.get(f"{part[:-1]}Order") or given):
        if key in given:
            text = words(given[key].get("Display")) or f"Option {len(found) + 1}"
            found[key] = f"{text} ({key})" if text.casefold() in map(str.casefold, found.values()) else text
    return found


def codes_of(source: Json, options: Mapping[str, str]) -> dict[str, str]:
    """The number that an export gives for each option, by its ID."""
    recoded = entries(source.get("RecodeValues"))
    return {key: str(recoded.get(key, key.removeprefix("x"))) for key in options}


def _converted(source: Json, name: str, text: str, words: Callable[[object], str]) -> Iterator[Converted]:
    kind, selector, choices = source["QuestionType"], source.get("Selector"), labels_of(source, "Choices", words)
    listed = {"options": list(choices.values())}
    if kind == "MC" and selector in _TICK_BOXES and len(choices) == 1:
        yield Converted(
            name,
            {"text": f"{text}\n{listed['options'][0]}?", "options": ["Yes", "No"]},
            source,
            dict.fromkeys(choices, "Yes"),
        )
    elif kind == "MC" and selector in _TICK_BOXES:
        yield Converted(name, {"text": text, "type": "multiple"} | listed, source, choices)
    elif kind == "MC":
        yield Converted(
            name, _one_of(source, text, choices, selector == "NPS" or _look_ordered(choices)), source, choices
        )
    elif kind == "RO" or (kind, selector) == ("Matrix", "MaxDiff"):
        yield Converted(
            name, {"text": text, "type": "ranking" if kind == "RO" else "maxdiff"} | listed, source, choices
        )
    elif kind == "Matrix" and selector in ("Likert", "Bipolar"):
        yield from _matrix(source, name, text, choices, labels_of(source, "Answers", words))
    elif kind == "Slider":
        yield _slider(source, name, text, choices)
    elif kind == "TE" and selector == "FORM":
        for key, label in choices.items():
            yield Converted(f"{name}_{key}", {"text": f"{text}\n{label}", "type": "text"}, source, row=key)
    elif kind == "TE" and selector != "PW":
        number = entries(entries(entries(source.get("Validation")).get("Settings")).get("ValidNumber"))
        ends = [number.get("Min"), number.get("Max")]
        keys = {"type": "number", "range": ends} if all(end not in (None, "") for end in ends) else {"type": "text"}
        yield Converted(name, {"text": text} | keys, source)
    else:
        called = _KINDS.get(f"{kind} {selector}") or _KINDS.get(kind) or f"the type {kind} ({selector})"
        raise Unsupported(f"manyfolk does not ask for {called}.")


def _matrix(
    source: Json, name: str, text: str, rows: Mapping[str, str], answers: Mapping[str, str]
) -> Iterator[Converted]:
    """A matrix or, if its rows are tick boxes, have logic of their own or have no mean, a question for each row.

    With one column, the rows themselves are tick boxes.
    """
    if len(answers) == 1:
        boxes = {"text": f"{text}\n{next(iter(answers.values()))}", "type": "multiple", "options": list(rows.values())}
        yield Converted(name, boxes, source, rows)
        return
    is_ordered = not any(_OFF_ANY_SCALE.match(own) for own in answers.values())
    scale = _one_of(source, text, answers, is_ordered)
    is_multiple = source.get("SubSelector") == "MultipleAnswer"
    has_logic = any(own.get("DisplayLogic") for own in entries(source.get("Choices")).values())
    if scale.get("type") and rows and not (is_multiple or has_logic):
        names = _row_names(rows)
        keys = scale | {"type": "matrix", "rows": {names[key]: row for key, row in rows.items()}}
        yield Converted(name, keys, source, answers, names)
        return
    for key, row in rows.items():
        keys = {"text": text, "type": "multiple", "options": list(answers.values())} if is_multiple else scale
        yield Converted(f"{name}_{key}", keys | {"text": f"{text}\n{row}"}, source, answers, row=key)


def _slider(source: Json, name: str, text: str, rows: Mapping[str, str]) -> Converted:
    settings, labels = entries(source.get("Configuration")), list(labels_of(source, "Labels").values())
    ends = [settings.get("CSSliderMin", 0), settings.get("CSSliderMax", settings.get("StarCount", 100))]
    if len(labels) > 1:
        text += f" ({ends[0]} is {labels[0]}, and {ends[1]} is {labels[-1]}.)"
    names = _row_names(rows)
    keys = {"text": text, "type": "matrix", "range": ends, "rows": {names[key]: row for key, row in rows.items()}}
    return Converted(name, keys, source, rows=names)


def _one_of(source: Json, text: str, options: Mapping[str, str], ordered: bool) -> dict[str, Any]:
    """A scale, unless the options have no order or one of them, such as "Don't know", is off it."""
    keys: dict[str, Any] = {"text": text, "options": list(options.values())}
    scale = {"text": text, "type": "scale"} | keys
    recoded = entries(source.get("RecodeValues"))
    if recoded and all(re.fullmatch(r"-?\d+", str(recoded.get(key))) for key in options):
        scores = [int(recoded[key]) for key in options]
        ordered &= len({after - before for before, after in pairwise(scores)}) == 1
        scale |= {} if scores == list(range(1, len(scores) + 1)) else {"scores": scores}
    left_out = "No" in entries(source.get("AnalyzeChoices")).values()
    return scale if ordered and not left_out and not _problem(scale) else keys


def _look_ordered(options: Mapping[str, str]) -> bool:
    labels = list(options.values())
    return len(labels) >= 4 and all(
        _END_OF_A_SCALE.match(end) or (end[0].isdigit() and len(end) < 3) for end in (labels[0], labels[-1])
    )


def _row_names(rows: Mapping[str, str]) -> dict[str, str]:
    is_short = all(len(row) <= _LONGEST_ROW_NAME and "{" not in row for row in rows.values())
    return {key: row if is_short else f"row{key}" for key, row in rows.items()}


def _problem(keys: Mapping[str, Any]) -> str | None:
    try:
        QuestionSettings.model_validate(keys, context={})
    except ValidationError as error:
        return error.errors()[0]["msg"].removeprefix("Value error, ")
    return None
