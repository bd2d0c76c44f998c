"""Writes a Qualtrics survey as the text of a study."""

import json
import os
import re
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from manyfolk.core.errors import InputError
from manyfolk.core.settings import LONGEST_TEXT
from manyfolk.features.survey.qualtrics.file import EXPORT_AGAIN, read_qsf
from manyfolk.features.survey.qualtrics.flow import Flow
from manyfolk.features.survey.qualtrics.questions import Converted
from manyfolk.features.survey.qualtrics.responses import Responses
from manyfolk.people.vocabulary import LEVELS

_PEOPLE = {"people": {"from": "us-adults", "size": 2000}, "groups": ["gender", "age_group", "party"]}
_WRITERS = 6


@dataclass(frozen=True)
class Imported:
    """A study's text, and a sentence on each thing that could not be carried over. The text has those as comments."""

    text: str
    notes: tuple[str, ...]
    questions: int


def import_survey(path: Path, responses: Path | None = None, folder: Path = Path()) -> Imported:
    """Imports a QSF, and ties any export of its answers to it. `folder` is where the study will be saved."""
    try:
        qsf = read_qsf(path)
        flow = Flow(qsf)
    except (KeyError, TypeError, AttributeError, ValueError, IndexError, RecursionError) as error:
        what = (
            f"it refers to {error}, which it lacks"
            if isinstance(error, KeyError)
            else "its parts are not as Qualtrics writes them"
        )
        raise InputError(f"{path.name} is damaged: {what}. {EXPORT_AGAIN}") from None
    converted, notes = flow.questionnaire.questions, flow.questionnaire.notes
    names = list(converted)
    for name in [name for name in names if name in LEVELS]:
        _leave_to_the_attribute(name, converted, notes)
    if not converted:
        raise InputError(f"{path.name} has no question that can be asked. {' '.join(notes[:5])}".strip())
    questions: dict[str, dict[str, Any]] = {
        name: own.keys | ({"sample": _WRITERS} if own.kind == "text" else {}) for name, own in converted.items()
    }
    study: dict[str, Any] = {"title": qsf.title, **_PEOPLE, "questions": questions}
    named = {word for own in questions.values() for word in re.findall(r"\w+", own.get("if", ""))}
    named |= {word for own in questions.values() for word in re.findall(r"\{(\w+)\}", own["text"])}
    if factors := {name: levels for name, levels in flow.factors.items() if name in named}:
        study["factors"] = factors
    if flow.messages or flow.shuffles:
        study |= _timeline(flow, names)
    if responses:
        block = Responses(responses).block(converted.values(), list(flow.messages), flow.randomiser, notes)
        study["humans"] = {"from": Path(os.path.relpath(responses, folder)).as_posix(), **block}
    comments = ["Imported from Qualtrics. Say who is asked under `people`.", *(["Not carried over:"] * bool(notes))]
    comments += [f"- {note}" for note in notes]
    text = _as_yaml(study)
    return Imported("".join(f"# {' '.join(line.split())}\n" for line in comments) + text, tuple(notes), len(questions))


def _leave_to_the_attribute(name: str, questions: dict[str, Converted], notes: list[str]) -> None:
    """Drops a question such as `gender`, whose answer the people have already, if the logic can read theirs instead."""
    logic = " ".join(own.keys.get("if", "") for own in questions.values())
    words = re.findall(rf"\b{name}\b(?:(?: =| is distinct from) '([^']*)')?", logic)
    if set(words) <= set(LEVELS[name]) and questions[name].kind == "single":
        del questions[name]
        notes.append(f"{name} is not asked, since each simulated person has that attribute already.")
    else:
        notes.append(f"{name} is asked as a question, and its answers need not agree with the people's own {name}.")


def _timeline(flow: Flow, names: list[str]) -> dict[str, Any]:
    def asking(some: list[str]) -> list[dict[str, Any]]:
        some = [name for name in some if name in flow.questionnaire.questions]
        shuffles = [kept for own in flow.shuffles if len(kept := [name for name in own if name in some]) > 1]
        return [{"ask": some} | ({"shuffle": shuffles} if shuffles else {})] if some else []

    tells = [{"tell": text, "arms": [arm]} for arm, text in flow.messages.items()]
    timeline = [*asking(names[: flow.told_after]), *tells, *asking(names[flow.told_after :])]
    return ({"arms": list(flow.messages)} if tells else {}) | {"timeline": timeline}


def _as_yaml(study: dict[str, Any]) -> str:
    writer, text = YAML(), StringIO()
    writer.default_flow_style, writer.width = None, LONGEST_TEXT
    # By way of JSON, no two questions share a list, which YAML would write as an alias.
    writer.dump(json.loads(json.dumps(study)), text)
    return text.getvalue()
