"""Reads the shares that a population must match."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.errors import InputError
from manyfolk.core.reading import reading
from manyfolk.core.settings import column_name
from manyfolk.people.census_tables import LAYOUT, census_counts, is_census_table
from manyfolk.people.cleaning import NO_ANSWER
from manyfolk.people.files import read_grid, read_table
from manyfolk.people.labels import as_range, is_total, plain, quoted, same_name
from manyfolk.people.numbers import amounts, counts, lenient_numbers, numbers_if_all_are
from manyfolk.people.settings import InlineMargins
from manyfolk.people.vocabulary import attribute_named, standard_levels

_KEY = ("people", "margins")
_HEADINGS = {
    "attribute": ("attribute", "variable"),
    "level": ("level", "category"),
    "share": ("share", "proportion", "percent", "percentage", "count"),
}
_ROUNDING = 0.025
"""How far published shares may sum from the whole."""


@dataclass(frozen=True)
class TargetMargin:
    """The share of a population that each level of one attribute should have."""

    attribute: str
    levels: tuple[str, ...]
    shares: Floats
    file: Path | None = None
    notes: tuple[str, ...] = ()

    def error(self, fault: str) -> InputError:
        """An error that names this margin, where it was given."""
        if self.file:
            return InputError(f"{self.file.name}: the margin for {self.attribute} {fault}", _KEY)
        return margin_error(self.attribute, fault)

    def column(self) -> pl.Series:
        """A column with each level once: as numbers, as ordered bands, or as unordered words."""
        levels = numbers_if_all_are(pl.Series(self.attribute, self.levels))
        if levels.dtype.is_numeric():
            return levels
        bands = {level: ends for level in self.levels if (ends := as_range(level))}
        return levels.cast(
            pl.Enum(sorted(bands, key=bands.__getitem__)) if len(bands) == len(levels) else pl.Categorical
        )

    def fit(self, codes: Ints, weights: Floats | Ints | None = None) -> pl.DataFrame:
        """This margin's rows of `Population.fit`, for people whose levels are `codes`."""
        totals = np.bincount(codes, weights, len(self.levels))
        columns = {"level": self.levels, "target": self.shares, "achieved": totals / totals.sum()}
        return pl.DataFrame({"attribute": self.attribute} | columns)


def margin_error(attribute: str, fault: str) -> InputError:
    """An error in a margin that the study file itself gives."""
    return InputError(f"The margin for {attribute} {fault}", (*_KEY, attribute))


def read_margins(given: Path | InlineMargins) -> list[TargetMargin]:
    """Reads margins from a file or a study. Counts, percentages and fractions all become shares of 1."""
    margins, in_percent, counted = _from_file(given) if isinstance(given, Path) else _from_study(given)
    for margin in margins:
        if not margin.shares.sum() > 0:
            raise margin.error("has no share above zero. Give each level its share.")
        spelled = Counter(map(plain, margin.levels))
        if repeated := [level for level in margin.levels if spelled[plain(level)] > 1]:
            raise margin.error(f"gives {repeated[0]!r} twice. Give each level once.")
    _check_sums(margins, in_percent, counted)
    for margin in margins:
        _check_levels_are_apart(margin)
    return [replace(m, attribute=column_name(m.attribute), shares=m.shares / m.shares.sum()) for m in margins]


def _from_study(given: InlineMargins) -> tuple[list[TargetMargin], set[str], bool]:
    """The study's own margins, the attributes that it gives in per cent, and False, since none is marked as counts."""
    margins: list[TargetMargin] = []
    in_percent = set()
    for attribute, shares in given.items():
        text = pl.Series(list(shares.values()), dtype=pl.String)
        margin = TargetMargin(attribute, tuple(shares), lenient_numbers(text.str.strip_suffix("%")).to_numpy())
        for level, share in zip(margin.levels, margin.shares, strict=True):
            if not 0 <= share < np.inf:
                raise margin.error(f"gives {level!r} the share {shares[level]!r}. Write it as 0.25, 25% or 2500.")
        if same_name(attribute, [earlier.attribute for earlier in margins]):
            raise margin.error("is given twice. Keep one.")
        if text.str.ends_with("%").any():
            in_percent.add(attribute)
        margins.append(margin)
    return margins, in_percent, False


def _from_file(path: Path) -> tuple[list[TargetMargin], set[str], bool]:
    """A file's margins, the attributes that it gives in per cent, and whether its numbers are marked as counts."""
    grid = read_grid(path, _KEY)
    if grid and is_census_table(grid):
        with reading(path, _KEY):
            table = census_counts(grid)
        note = f"The census table in {path.name} gives its adults' shares by {', '.join(table)}."
        margins = [
            TargetMargin(name, tuple(own), np.array(list(own.values())), path, (note,)) for name, own in table.items()
        ]
        return margins, set(), True
    # A census may well count those who refused.
    frame = read_table(path, key=_KEY, keep_labels=NO_ANSWER, expected=_HEADINGS["attribute"])
    attribute, level, share = (_column(frame, names, path) for names in _HEADINGS.values())
    totals = pl.Series([is_total(str(own or name)) for name, own in frame.select(attribute, level).rows()])
    for column in (attribute, level, share):
        empty = frame[column].is_null() & ~totals
        if empty.any():
            row = empty.arg_true()[0]
            raise InputError(f"{path.name}: data row {row + 1} has no {column}. Fill it in, or delete the row.", _KEY)
    text = frame[share].cast(pl.String)
    numbers = numbers_if_all_are(text.str.strip_suffix("%")) if text.str.ends_with("%").any() else frame[share]
    rows = pl.DataFrame(
        {
            "attribute": frame[attribute].cast(pl.String),
            "level": frame[level].cast(pl.String),
            "share": (counts if plain(share) == "count" else amounts)(numbers, path, _KEY),
            "percent": text.str.ends_with("%") | plain(share).startswith("percent"),
        }
    )
    rows = rows.filter(~totals)
    groups = rows.group_by("attribute", maintain_order=True)
    margins = [TargetMargin(g["attribute"][0], tuple(g["level"]), g["share"].to_numpy(), path) for _, g in groups]
    return margins, set(rows.filter("percent")["attribute"]), plain(share) == "count"


def _column(frame: pl.DataFrame, names: tuple[str, ...], path: Path) -> str:
    if column := next(filter(None, (same_name(name, frame.columns) for name in names)), None):
        return column
    raise InputError(f"{path.name} has no column {names[0]!r}, only {quoted(frame.columns)}. {LAYOUT}", _KEY)


def _check_levels_are_apart(margin: TargetMargin) -> None:
    """Refuses levels that overlap, as when the census prints "65 years and over" among its parts."""
    if (attribute := attribute_named(margin.attribute)) is None:
        return
    levels = [(level, as_range(level) or (0, 0), standard_levels(attribute, level)) for level in margin.levels]
    for (first, band, covered), (second, other_band, other_covered) in combinations(levels, 2):
        bands_overlap = band[0] < other_band[1] and other_band[0] < band[1]
        if bands_overlap or (covered & other_covered and covered != other_covered):
            raise margin.error(f"counts some people twice, in {first!r} and in {second!r}. Delete one of them.")


def _check_sums(margins: list[TargetMargin], in_percent: set[str], counted: bool) -> None:
    """Refuses margins unless their shares sum to 1 or to 100, or else are counts of one population."""
    others = [m for m in margins if all(abs(m.shares.sum() / whole - 1) > _ROUNDING for whole in (1, 100))]
    totals = [float(margin.shares.sum()) for margin in others]
    for margin, total in zip(others, totals, strict=True):
        for level, share in zip(margin.levels, margin.shares, strict=True):
            if re.match(r"(?i)(all|both|total)\b", level) and abs(2 * share / total - 1) < _ROUNDING / 5:
                raise margin.error(f"has the level {level!r}, which is the sum of the others. Delete it.")
        if total < 1.5 or (margin.shares < 1).all():
            raise margin.error(f"sums to {total:.4g}, not 1. Correct the shares, or add the level that is left out.")
        if total < 50 and not margin.file:
            raise margin.error(
                f"sums to {total:.4g}, not 100. Add the levels that are left out, or write changes in points with "
                "their signs, as '+5'."
            )
        # Near 100, only a heading or a second margin with the same total shows that these are counts.
        confirmed = counted or (len(others) == len(margins) > 1 and np.ptp(totals) == 0)
        if margin.attribute in in_percent or (50 <= total <= 150 and not confirmed):
            raise margin.error(f"sums to {total:.4g}, not 100. Correct the shares, or add the level that is left out.")
    for margin, total in zip(others, totals, strict=True):
        if total < 0.9 * max(totals):
            raise margin.error(
                f"counts {total:,.0f} people, but that for {others[int(np.argmax(totals))].attribute} counts "
                f"{max(totals):,.0f}. Add the level that is left out, or give percentages."
            )
