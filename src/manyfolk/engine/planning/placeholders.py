"""Refuses what only stands for a text that a model should read: a `{name}` that nothing fills in, or a file's name."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from manyfolk.core.errors import InputError, Key
from manyfolk.engine.feature import StudyText, features_of
from manyfolk.engine.settings.study import StudySettings

_PLACEHOLDER = re.compile(r"\{\s*([^\W\d][\w .-]*?)\s*\}")
"""A name in braces. Braces around anything else, as in a piece of JSON, are just text."""
_PIPED = re.compile(r"\$\{\w+://[^{}]*\}")
"""Qualtrics' piped text, which comes along when a question is pasted."""
_FILE_NAME = re.compile(r"(?i)(\S+ ){0,2}\S+\.(csv|tsv|txt|xlsx?|docx?|md|json|parquet)")
_READ_IN_A_STEP = {"tell", "weather", "paraphrase", "opposite"}
_SWEEP = "Give its values, as in `sweep: {NAME: [one, two]}`, or write the words without braces."


def check_placeholders(study: StudySettings) -> None:
    """Refuses any placeholder that is left in a study's texts. A sweep has filled in its own by now."""
    for text in _texts(study):
        if piped := _PIPED.search(text.words):
            message = f"Nothing fills in {piped[0]}, so the model would read it as typed. Write the words."
            raise InputError(message, text.key)
        if text.key[0] == "timeline" and _FILE_NAME.fullmatch(text.words):
            raise InputError(
                f"{text.words!r} is a file's name, and people would read just that. To test the messages in it, tell "
                f'them "{{message}}", and add `sweep: {{message: {{from: {text.words}, column: text}}}}`.',
                text.key,
            )
    if found := next(unfilled_placeholders(study), None):
        name, text = found
        mend = text.mend or (_SWEEP if text.key[0] == "timeline" else "Write the words without braces.")
        raise unfilled(name, mend.replace("NAME", name), text.key)


def unfilled_placeholders(study: StudySettings) -> Iterator[tuple[str, StudyText]]:
    """The name of each placeholder that is left in a study, with the text that has it."""
    for text in _texts(study):
        if not _PIPED.search(text.words):
            yield from ((name, text) for name in _PLACEHOLDER.findall(text.words))


def placeholders_in(text: str) -> list[str]:
    """The names in braces that could be filled in."""
    return [found[1] for found in _PLACEHOLDER.finditer(_PIPED.sub("", text)) if found[0] == f"{{{found[1]}}}"]


def unfilled(name: str, mend: str, key: Key) -> InputError:
    return InputError(f"Nothing fills in {{{name}}}, so the model would read it as typed. {mend}", key)


def without_placeholders(text: str, is_filled: Callable[[str], bool]) -> str:
    """The text with nothing in place of the placeholders that a feature will fill in."""
    return _PLACEHOLDER.sub(lambda found: "" if is_filled(found[1]) else found[0], text)


def _texts(study: StudySettings) -> Iterator[StudyText]:
    """Every string of the study that the model reads, one at a time."""
    texts = [text for feature in features_of(study) for text in feature.texts()]
    for number, step in enumerate(study.steps):
        texts.append(StudyText(step.model_dump(include=_READ_IN_A_STEP), ("timeline", number)))
    texts += [StudyText(topic.about, ("topics", name)) for name, topic in study.topics.items()]
    for text in texts:
        yield from (StudyText(words, key, text.mend) for words, key in strings_within(text.words, text.key))


def strings_within(value: Any, key: Key) -> Iterator[tuple[str, Key]]:
    """Each string in nested lists and mappings, with its place."""
    if isinstance(value, str):
        yield value, key
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield from strings_within(inner, (*key, name))
    elif isinstance(value, list | tuple):
        for place, inner in enumerate(value):
            yield from strings_within(inner, (*key, place))
