"""People who come from a survey file, which has none of a pool's metadata."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from polars import selectors

from manyfolk.core.errors import InputError
from manyfolk.people.align import find_attribute
from manyfolk.people.birth_years import BIRTH_YEARS_ADVICE, holds_birth_years, with_ages
from manyfolk.people.files import read_survey, read_weights, require_column, set_aside
from manyfolk.people.labels import quoted, same_name
from manyfolk.people.margins import TargetMargin
from manyfolk.people.members import Members
from manyfolk.people.numbers import lenient_numbers
from manyfolk.people.settings import PeopleSettings
from manyfolk.people.shifts import Shift
from manyfolk.people.vocabulary import COLUMN_NAMES

_VALUES_TO_A_STRAY_WORD = 4


class Respondents(Members):
    """The usable rows of a file, narrowed and weighted as the study asks."""

    def __init__(
        self, path: Path, settings: PeopleSettings, margins: Sequence[TargetMargin], shifts: Sequence[Shift]
    ) -> None:
        self._path = path
        expected = settings.describe or [name for names in COLUMN_NAMES.values() for name in names]
        file = read_survey(
            path, key=("people", "from"), columns=settings.columns, missing=settings.missing, expected=expected
        )
        notes: list[str] = []
        rows = with_ages(file.rows, file.questions, notes)
        ages = find_attribute(rows, "age")
        if ages is not None and holds_birth_years(ages):
            problem = f"{path.name}: the column {ages.name!r} holds years of birth."
            raise InputError(f"{problem} {BIRTH_YEARS_ADVICE}", ("people", "from"))
        super().__init__(rows, np.ones(rows.height), path.name)
        self.notes += notes
        if settings.weight:
            self.weights = read_weights(rows, settings.weight, path, ("people", "weight"))
            self._leave_out(~(self.weights > 0), f"{settings.weight} is empty or zero")
        self.narrow(settings.state, settings.where)
        self.reweight(margins, shifts, synthetic=False)
        described = self._described(settings.describe, [*margins, *shifts])
        self._note_words_among_numbers(described)
        renamed = self._free_reserved_names(settings.weight)
        self.describe = tuple(renamed.get(name, name) for name in described)

    def _described(self, names: Sequence[str], margins: Sequence[TargetMargin | Shift]) -> list[str]:
        """The columns that the model is told: those named, or else those with margins and the usual demographics."""
        if names:
            found = (
                require_column(self.rows, name, self._path, ("people", "describe", i)) for i, name in enumerate(names)
            )
            return list(dict.fromkeys(found))
        recognised = [find_attribute(self.rows, attribute) for attribute in COLUMN_NAMES]
        fitted = [same_name(margin.attribute, self.rows.columns) for margin in margins]
        demographic = [column.name for column in recognised if column is not None and column.count()]
        if described := [name for name in fitted if name and name not in demographic] + demographic:
            return described
        raise InputError(
            f"{self._path.name} has no column with a usual name, such as age, gender or education. Add `describe`, a "
            f"list of the columns that the model should be told. The file has {quoted(self.rows.columns, most=20)}.",
            ("people", "describe"),
        )

    def _note_words_among_numbers(self, names: Sequence[str]) -> None:
        for column in self.rows.select(names).select(selectors.string()):
            values = column.drop_nulls().unique().sort()
            words = values.filter(lenient_numbers(values).is_null())
            if 0 < len(words) <= len(values) / _VALUES_TO_A_STRAY_WORD:
                self.notes.append(
                    f"The column {column.name} of {self._path.name} is read as words, with no order, since it holds "
                    f"{quoted(words)}. For numbers, correct that or list it in `missing`."
                )

    def _free_reserved_names(self, weight: str | None) -> dict[str, str]:
        """Renames the file's own `person` and `weight`, which every population reserves. Returns the new names."""
        renamed: dict[str, str] = {}
        for name in ("person", "weight"):
            own = next((column for column in self.rows.columns if column.casefold() == name), None)
            if own is None:
                continue
            if name == "weight" and weight and same_name(weight, self.rows.columns) == own:
                self.rows = self.rows.drop(own)
                renamed[own] = name
                continue
            self.rows, renamed[own] = set_aside(self.rows, own)
            advice = " To weight people by it, add `weight: weight`." if name == "weight" and not weight else ""
            self.notes.append(f"The column {own} of {self._path.name} is kept as {renamed[own]}.{advice}")
        return renamed
