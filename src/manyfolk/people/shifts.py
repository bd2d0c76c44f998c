"""Signed margins: changes, in points, to the shares that a source has of its own."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.errors import InputError, suggest
from manyfolk.people.labels import match_levels, quoted, same_name
from manyfolk.people.margin_levels import check_cuts_no_band
from manyfolk.people.margins import TargetMargin, margin_error
from manyfolk.people.numbers import lenient_numbers
from manyfolk.people.settings import InlineMargins

_NEGLIGIBLE = 1e-9


@dataclass(frozen=True)
class Shift:
    """A change, in percentage points, to the shares of some levels of one attribute."""

    attribute: str
    points: dict[str, float] = field(default_factory=dict)
    """The change for each level that is named. With none, the shares are held as they are."""

    def error(self, fault: str) -> InputError:
        return margin_error(self.attribute, fault)

    def applied(self, values: pl.Series, weights: Floats, among: str) -> tuple[Ints, TargetMargin]:
        """Each row's level, and the margin after the change. The named levels come first, and the rest are rescaled."""
        codes, levels = self._levels(values, among)
        shares = np.bincount(codes, weights, len(levels)) / weights.sum()
        named, rest = np.split(shares, [len(self.points)])
        wanted = named + np.array(list(self.points.values())) / 100
        for level, own, share in zip(self.points, named, wanted, strict=True):
            if not -_NEGLIGIBLE <= share <= 1 + _NEGLIGIBLE:
                raise self.error(f"would take {level!r} from {own:.1%} to {share:.1%}. Ask for a smaller change.")
        left = 1 - wanted.sum()
        if not rest.any() and abs(left) > _NEGLIGIBLE:
            raise self.error(
                f"names every level, so its changes must sum to 0, not {-100 * left:+.4g}. Leave out the levels that "
                "should give way."
            )
        if left < -_NEGLIGIBLE:
            raise self.error(f"would give {quoted(self.points)} {1 - left:.1%} together. Ask for smaller changes.")
        shares = np.append(wanted, rest / rest.sum() * left if rest.any() else rest)
        return codes, TargetMargin(self.attribute, levels, np.where(shares > _NEGLIGIBLE, shares, 0))

    def note(self, applied: TargetMargin) -> str:
        """A sentence for the report that gives each share before and after the change."""
        moves = [
            f"{level} from {share - points / 100:.1%} to {share:.1%}"
            for (level, points), share in zip(self.points.items(), applied.shares, strict=False)
        ]
        return f"The study moves the shares of {self.attribute}: {', '.join(moves)}."

    def _levels(self, values: pl.Series, among: str) -> tuple[Ints, tuple[str, ...]]:
        named = tuple(self.points)
        codes = match_levels(values, named, self.attribute)
        others = values.filter(codes < 0).unique().sort(nulls_last=True).cast(pl.String)
        absent = np.flatnonzero(np.bincount(codes + 1, minlength=len(named) + 1)[1:] == 0)
        if len(absent):
            advice = suggest(named[absent[0]], values.drop_nulls().unique().sort())
            raise self.error(f"cannot be met: nobody in {among} is {named[absent[0]]!r}. {advice}")
        if named and values.dtype.is_numeric():
            return np.where(codes < 0, len(named), codes), (*named, "(any other)")
        for level in named:
            check_cuts_no_band(level, others.drop_nulls(), among, self.error)
        labels = others.fill_null("(unknown)").unique(maintain_order=True)
        own = values.cast(pl.String).fill_null("(unknown)").cast(pl.Enum(labels), strict=False)
        places = own.to_physical().cast(pl.Int32).fill_null(0).to_numpy()
        return np.where(codes < 0, len(named) + places, codes).astype(np.int32), (*named, *labels)


def read_shifts(given: InlineMargins, beside: Sequence[TargetMargin]) -> list[Shift]:
    """Reads a study's signed margins. An attribute may not also have a margin among those `beside`."""
    shifts: list[Shift] = []
    for attribute, changes in given.items():
        if same_name(attribute, [margin.attribute for margin in beside] + [shift.attribute for shift in shifts]):
            raise margin_error(attribute, "is given twice. Keep one.")
        points = {}
        for level, text in changes.items():
            number = lenient_numbers(pl.Series([text.removesuffix("%")]))[0]
            if number is None or not np.isfinite(number) or (number and text[0] not in "+-−"):
                raise margin_error(
                    attribute,
                    f"changes shares, so {level!r} needs points with a sign, as '+5' or '-2.5', and not {text!r}.",
                )
            points[level] = number
        shifts.append(Shift(attribute, points))
    return shifts
