"""Reads each measure's answers from the columns that `humans.answers` names."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from manyfolk.core.arrays import Floats
from manyfolk.core.errors import InputError, Key
from manyfolk.features.survey.humans.coding import code_answers, with_unticked
from manyfolk.features.survey.humans.humans import Coded
from manyfolk.features.survey.humans.parts import column_for, columns_of
from manyfolk.features.survey.humans.tick_boxes import Box, code_boxes
from manyfolk.people.files import SurveyFile, require_column
from manyfolk.people.labels import quoted, same_name
from manyfolk.stats.items import Item


@dataclass(frozen=True)
class AnswerColumn:
    """The file's column for one measure, with its recode and the study key that names it."""

    column: str
    recode: Mapping[str, str]
    key: Key


def answer_columns(
    answers: Mapping[str, Coded], items: Mapping[str, Item], file: SurveyFile, path: Path
) -> dict[str, AnswerColumn]:
    """Finds the column of each measure.

    A question's name stands for those of its options or rows not named themselves.
    """
    found = {}
    for name, coded in answers.items():
        key = ("humans", "answers", name)
        if name in items:
            found[name] = AnswerColumn(require_column(file.rows, coded.column, path, key), coded.recode, key)
        for item in items.values():
            if item.part and item.part.question == name and item.measure not in answers:
                found[item.measure] = AnswerColumn(_column_of_part(item, coded, file, path, key), coded.recode, key)
    return found


def read_answers(
    columns: Mapping[str, AnswerColumn], items: Mapping[str, Item], file: SurveyFile, notes: list[str]
) -> dict[str, Floats]:
    """Each measure's answers as shares [human, option], with NaN for no answer."""
    answers: dict[str, Floats] = {}
    boxes: dict[str, list[Box]] = {}
    for measure, own in columns.items():
        item = items[measure]
        if item.part and not item.values:
            boxes.setdefault(item.part.question, []).append(Box(item, item.part.name, own.column, own.recode, own.key))
            continue
        given = with_unticked(file.rows[own.column], file.as_written(own.column), own.recode, item, own.key, notes)
        answers[measure] = code_answers(given, own.recode, item, own.key, notes, file.codes.get(own.column, {}))
    for question, own_boxes in boxes.items():
        options = [item.part.name for item in items.values() if item.part and item.part.question == question]
        answers |= code_boxes(own_boxes, options, file, notes)
    return answers


def _column_of_part(item: Item, coded: Coded, file: SurveyFile, path: Path, key: Key) -> str:
    """Finds the column for one option of a multiple choice, or one row of a matrix."""
    assert item.part
    is_box = not item.values
    parts = columns_of(coded.column, file.rows.columns)
    if is_box and (same_name(coded.column, file.rows.columns) or not parts):
        return require_column(file.rows, coded.column, path, key)
    renamed = [old for old, new in coded.recode.items() if is_box and same_name(new, [item.part.name])]
    if column := column_for([item.part.name, item.part.text, *renamed], parts, file, by_cells=is_box):
        return column
    among = f"none of {quoted(parts, 8)} is marked as" if parts else f"no column beginning {coded.column!r} is"
    raise InputError(
        f"In {path.name}, {among} the one for {item.part.name!r}. Name its column, as in `{item.measure}: COLUMN`.",
        key,
    )
