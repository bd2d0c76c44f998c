"""Which of the people's columns a study names."""

from collections.abc import Iterator
from typing import Any

from manyfolk.engine.feature import features_of
from manyfolk.engine.settings.study import StudySettings
from manyfolk.people.conditions import names_in

_SQL_KEYS = ("where", "if", "who", "column", "sql")


def used_columns(study: StudySettings) -> set[str]:
    """Every name that may be a column's, as the study spells it. Words in its questions and messages are not."""
    people = study.people
    used = {*people.describe, *people.columns, *people.columns.values(), *study.groups}
    used.update(column for feature in features_of(study) for column in feature.columns())
    if people.weight:
        used.add(people.weight)
    if isinstance(people.margins, dict):
        used.update(people.margins)
    if study.worlds:
        used.add("household")
    for sql in _sql_in(study.model_dump()):
        used |= names_in(sql)
    return used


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
