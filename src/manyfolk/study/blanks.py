"""Refuses a `{name}` that nothing fills in, in any text of a study that a model reads."""

import re
from collections.abc import Iterator
from typing import Any

from manyfolk.core.errors import InputError, Key
from manyfolk.methods.factors import factor_and_profile
from manyfolk.study.schema import StudySettings

_BLANK = re.compile(r"\{\s*([^\W\d][\w .-]*?)\s*\}")
"""Braces around anything but a name, as in a piece of JSON, are just text."""
_PIPED = re.compile(r"\$\{\w+://[^{}]*\}")
"""Qualtrics' piped text, which comes along when a question is pasted."""
_READ_IN_A_STEP = {"tell", "post", "weather", "paraphrase", "opposite", "candidates"}
_FILLED_BY_FACTORS = ("text", "paraphrases", "rows")


def check_blanks(study: StudySettings) -> None:
    """A sweep has filled in its own names by now."""
    for text, key in _texts(study):
        takes_factors = key[0] == "questions" and key[2] in _FILLED_BY_FACTORS
        if piped := _PIPED.search(text):
            raise InputError(f"Nothing fills in {piped[0]}, so the model would read it as typed. Write the words.", key)
        for found in _BLANK.finditer(text):
            name = found[1]
            is_factor = factor_and_profile(name)[0] in study.factors
            if is_factor and takes_factors:
                continue
            if is_factor:
                mend = "Factors fill in a question's `text`, `paraphrases` and `rows` only. Put these words there."
            elif takes_factors:
                mend = f"Give its levels, as in `factors: {{{name}: [one, two]}}`, or write the words without braces."
            elif key[0] == "timeline":
                mend = f"Give its values, as in `sweep: {{{name}: [one, two]}}`, or write the words without braces."
            else:
                mend = "Write the words without braces."
            raise InputError(f"Nothing fills in {found[0]}, so the model would read it as typed. {mend}", key)


def _texts(study: StudySettings) -> Iterator[tuple[str, Key]]:
    for name, question in study.questions.items():
        yield from _within(question.model_dump(include={*_FILLED_BY_FACTORS, "options"}), ("questions", name))
    for number, step in enumerate(study.steps):
        yield from _within(step.model_dump(include=_READ_IN_A_STEP), ("timeline", number))
        if step.policy and step.policy.social and step.policy.social.supervisor:
            yield from _within(step.policy.social.supervisor.flags, ("timeline", number, "policy"))
    for name, topic in study.topics.items():
        yield topic.about, ("topics", name)
    if study.election:
        yield from _within(study.election.model_dump(include={"candidates", "office"}), ("election",))
    if study.worlds and study.worlds.town:
        for name, call in study.worlds.town.activities.items():
            yield call.do, ("worlds", "town", "activities", name, "do")
    if study.worlds and study.worlds.social and study.worlds.social.supervisor:
        yield from _within(study.worlds.social.supervisor.flags, ("worlds", "social", "supervisor", "flags"))


def _within(value: Any, key: Key) -> Iterator[tuple[str, Key]]:
    if isinstance(value, str):
        yield value, key
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield from _within(inner, (*key, name))
    elif isinstance(value, list | tuple):
        for place, inner in enumerate(value):
            yield from _within(inner, (*key, place))
