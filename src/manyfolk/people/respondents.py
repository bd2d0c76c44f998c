"""People who come from a file: as they are, reweighted to margins, or resampled."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags, Floats, Ints
from manyfolk.core.errors import InputError, suggest
from manyfolk.core.randomness import generator
from manyfolk.people.align import find_attribute
from manyfolk.people.allocation import allocate, shuffled_rows
from manyfolk.people.files import read_table, read_weights, require_column, set_aside
from manyfolk.people.labels import match_levels, quoted, same_name
from manyfolk.people.margins import Margin
from manyfolk.people.raking import meet_margins
from manyfolk.people.settings import PeopleSettings
from manyfolk.people.vocabulary import COLUMN_NAMES


class Respondents:
    """The usable rows of a file, with weights that meet the margins, if there are any."""

    def __init__(self, path: Path, settings: PeopleSettings, margins: Sequence[Margin]) -> None:
        self._path = path
        self.notes: list[str] = []
        self.rows = read_table(path, key=("people", "from"), columns=settings.columns, missing=settings.missing)
        self.weights: Floats = np.ones(self.rows.height)
        self._margins: list[tuple[Ints, Margin]] = []
        if settings.weight:
            self.weights = read_weights(self.rows, settings.weight, path, ("people", "weight"))
            self._keep(self.weights > 0, f"{settings.weight} is empty or zero")
        if margins:
            self._fit(margins)
        described = self._described(settings.describe)
        renamed = self._free_reserved_names(settings.weight)
        self.describe = tuple(renamed.get(name, name) for name in described)

    def fit(self, weights: Floats | Ints) -> pl.DataFrame | None:
        return pl.concat(margin.fit(codes, weights) for codes, margin in self._margins) if self._margins else None

    def draw(self, size: int, seed: int) -> tuple[pl.DataFrame, pl.DataFrame | None]:
        """Rows drawn by weight, and how they fit the margins."""
        rng = generator(seed, "people", "resample")
        # Alike rows stand together, so that the systematic draw is stratified by the margins.
        order = np.lexsort([rng.random(self.rows.height), *(codes for codes, _ in self._margins)])
        counts = np.empty(self.rows.height, np.int64)
        counts[order] = allocate(self.weights[order], size, rng)
        return self.rows[shuffled_rows(counts, rng)], self.fit(counts)

    def _keep(self, usable: Flags, reason: str) -> None:
        if not usable.all():
            self.notes.append(f"Left out {(~usable).sum():,} of the rows of {self._path.name}, where {reason}.")
            self.rows, self.weights = self.rows.filter(usable), self.weights[usable]
            self._margins = [(codes[usable], margin) for codes, margin in self._margins]

    def _fit(self, margins: Sequence[Margin]) -> None:
        for margin in margins:
            values = find_attribute(self.rows, margin.attribute)
            if values is None:
                raise margin.error(
                    f"names no column of {self._path.name}. {suggest(margin.attribute, self.rows.columns)}"
                )
            codes = match_levels(values, margin.levels, margin.attribute)
            for index in np.setdiff1d(margin.shares.nonzero()[0], codes):
                level, found = margin.levels[index], values.filter(codes < 0).drop_nulls().unique().sort()
                advice = suggest(level, found) if len(found) else "Merge that level with another."
                raise margin.error(f"cannot be met: nobody in {self._path.name} is {level!r}. {advice}")
            if not same_name(margin.attribute, self.rows.columns):
                self.rows = self.rows.with_columns(margin.column().gather(codes.clip(0)))
            self._margins.append((codes, margin))
            unlisted = values.filter(codes < 0).drop_nulls().unique().sort()
            self._keep(
                codes >= 0, f"{margin.attribute} is empty" + (f" or {quoted(unlisted)}" if len(unlisted) else "")
            )
        self.weights = meet_margins(self.weights, self._margins, self._path.name)
        self._keep(self.weights > 0, "a margin gives the share 0")

    def _described(self, names: Sequence[str]) -> list[str]:
        if names:
            found = (
                require_column(self.rows, name, self._path, ("people", "describe", i)) for i, name in enumerate(names)
            )
            return list(dict.fromkeys(found))
        recognised = [find_attribute(self.rows, attribute) for attribute in COLUMN_NAMES]
        fitted = [same_name(margin.attribute, self.rows.columns) for _, margin in self._margins]
        demographic = [column.name for column in recognised if column is not None and column.count()]
        if described := [name for name in fitted if name and name not in demographic] + demographic:
            return described
        raise InputError(
            f"{self._path.name} has no column with a usual name, such as age, gender or education. Add `describe`, a "
            f"list of the columns that the model should be told. The file has {quoted(self.rows.columns, most=20)}.",
            ("people", "describe"),
        )

    def _free_reserved_names(self, weight: str | None) -> dict[str, str]:
        """Every population has its own `person` and `weight`. Gives the new names of the file's."""
        renamed: dict[str, str] = {}
        for name in ("person", "weight"):
            own = next((column for column in self.rows.columns if column.casefold() == name), None)
            if own is None:
                continue
            if name == "weight" and weight and same_name(weight, self.rows.columns) == own:
                self.rows, renamed[own] = self.rows.drop(own), name
                continue
            self.rows, renamed[own] = set_aside(self.rows, own)
            advice = " To weight people by it, add `weight: weight`." if name == "weight" and not weight else ""
            self.notes.append(f"The column {own} of {self._path.name} is kept as {renamed[own]}.{advice}")
        return renamed
