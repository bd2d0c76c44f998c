"""Which of the people's columns a study names."""

import re
from collections.abc import Iterator
from typing import Any

from manyfolk.study.schema import StudySettings

_SQL_KEYS = ("where", "who", "column", "sql")
_SQL_TOKEN = re.compile(r"""'(?:[^']|'')*'|"((?:[^"]|"")+)"|(\w+)""")


def used_columns(study: StudySettings) -> set[str]:
    """Every name that may be a column's, as the study spells it. Words in its questions and messages are not."""
    people, worlds = study.people, study.worlds
    used = {*people.describe, *people.columns, *people.columns.values(), *study.groups, *study.factors}
    if people.weight:
        used.add(people.weight)
    if isinstance(people.margins, dict):
        used.update(people.margins)
    if study.election and study.election.regions:
        used.add(study.election.regions)
    if worlds:
        used.add("household")
    if worlds and worlds.social and worlds.social.edges:
        used.update([worlds.social.id or "person", "file_person"])
    for sql in _sql_in(study.model_dump()):
        used |= names_in(sql)
    return used


def names_in(sql: str) -> set[str]:
    """Every word that may be a column's name."""
    return {quoted.replace('""', '"') or bare for quoted, bare in _SQL_TOKEN.findall(sql)} - {""}


def _sql_in(settings: Any) -> Iterator[str]:
    if isinstance(settings, dict):
        for key, value in settings.items():
            if key in _SQL_KEYS and isinstance(value, str):
                yield value
            else:
                yield from _sql_in(value)
    elif isinstance(settings, list | tuple):
        for value in settings:
            yield from _sql_in(value)
