"""A question's logic: who is asked it, which options they see, and which earlier answers fill in its words."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags, Floats, Ints
from manyfolk.features.survey.questions import QuestionSettings
from manyfolk.people.conditions import names_in
from manyfolk.people.labels import same_name
from manyfolk.stats.items import Item

Answered = tuple[Item, int]
"""An earlier item, with the time at which it was last asked."""
_NAME = r'(?:"(?:[^"]|"")+"|[^\W\d]\w*)'
_STRING_OR_PART = re.compile(rf"""'(?:[^']|'')*'|({_NAME})\.({_NAME}|\w+)|{_NAME}""")
_BESIDE_A_NUMBER = r'(?<![\w.]){name}"?\s*(?:[-+*/<>=!]+|(?:not\s+)?(?:between|in\s*\())\s*-?\d'


@dataclass(frozen=True)
class Logic:
    """What one question, at one point of the timeline, takes from earlier ones."""

    condition: str | None = None
    read: tuple[Answered, ...] = ()
    """The earlier items that the condition names."""
    factors: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The factors that the condition names, as placeholders."""
    piped: Mapping[str, Answered] = field(default_factory=dict)
    """The earlier item behind each placeholder, such as `{fav}`."""
    carried: Mapping[str, Answered] = field(default_factory=dict)
    """For each option or row that is carried forward, the earlier tick box."""
    ticked: bool = True

    @property
    def earlier(self) -> list[Answered]:
        """Every item on whose answers it depends who is asked."""
        return list(dict.fromkeys([*self.read, *self.piped.values(), *self.carried.values()]))

    def shows(self, answers: Ints) -> Flags:
        """Whether a carried option is shown, from the index of each answer to its tick box."""
        return answers == (0 if self.ticked else 1)

    def column(self, item: Item, answers: Ints, values: Floats | None = None) -> pl.Series:
        """An item's answers as the condition reads them: its scores beside a number, and otherwise its options.

        `values` are scores that need not be an option's own.
        """
        beside_a_number = _BESIDE_A_NUMBER.format(name=re.escape(item.measure))
        if item.values and re.search(beside_a_number, self.condition or "", re.IGNORECASE):
            scores = np.array([*item.values, np.nan])[answers] if values is None else values
            return pl.Series(item.measure, scores, nan_to_null=True)
        return pl.Series(item.measure, [*item.options, None], pl.Enum(item.options)).gather(answers)


def with_parts_quoted(condition: str) -> str:
    """Writes `foods.Rice` as `"foods.Rice"`, which SQL would otherwise take for a column of the table `foods`."""

    def quoted(found: re.Match[str]) -> str:
        return '"{}.{}"'.format(*(part.strip('"') for part in found.groups())) if found[1] else found[0]

    return _STRING_OR_PART.sub(quoted, condition)


def names_read(question: QuestionSettings) -> set[str]:
    """The words of a question's condition that may name something, in lower case."""
    return {name.casefold() for name in names_in(with_parts_quoted(question.condition or ""))}


def carried_names(question: QuestionSettings) -> Sequence[str]:
    return list(question.rows) if question.type == "matrix" else question.options


def logic_of(
    question: QuestionSettings,
    placeholders: Iterable[str],
    asked: Mapping[str, Answered],
    factors: Mapping[str, Sequence[str]],
) -> Logic:
    """A question's logic, given the `placeholders` in its texts and the items that were `asked` so far, by measure."""
    named = names_read(question)
    carried = {}
    if question.carry:
        parts = [(own[0].part, own) for own in asked.values()]
        boxes = {part.name: own for part, own in parts if part and part.question == question.carry.source}
        for name in carried_names(question):
            if box := same_name(question.rows.get(name, name), boxes):
                carried[name] = boxes[box]
    return Logic(
        question.condition and with_parts_quoted(question.condition),
        tuple(own for measure, own in asked.items() if measure.casefold() in named),
        {f"{{{name}}}": tuple(levels) for name, levels in factors.items() if name.casefold() in named},
        {f"{{{name}}}": asked[name] for name in placeholders if name in asked},
        carried,
        not question.carry or question.carry.ticked,
    )


def beside(table: pl.DataFrame, columns: Sequence[pl.Series]) -> pl.DataFrame:
    """The table with further columns. A question hides an attribute of its name, which SQL matches in any case."""
    hidden = {column.name.casefold() for column in columns}
    return table.with_columns(columns).select(
        *(column.name for column in columns), *(name for name in table.columns if name.casefold() not in hidden)
    )
