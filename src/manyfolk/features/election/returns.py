"""The votes of one election, by region."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats
from manyfolk.core.errors import InputError, Key, suggest
from manyfolk.core.settings import first_repeat
from manyfolk.people.files import read_table, require_column
from manyfolk.people.labels import is_total, match_levels, same_name
from manyfolk.people.numbers import amounts, counts
from manyfolk.people.states import state_code

EVERYWHERE = "all"


@dataclass(frozen=True)
class Returns:
    """The votes for each option in each region, and the regions' turnout if it is known."""

    regions: tuple[str, ...]
    options: tuple[str, ...]
    votes: Floats
    """The number of votes [region, option]."""
    turnout: Floats | None = None
    """The share of each region's electorate that voted."""

    @property
    def shares(self) -> Floats:
        return self.votes / self.votes.sum(axis=1, keepdims=True)

    @property
    def overall(self) -> Floats:
        return self.votes.sum(axis=0) / self.votes.sum()

    def participation(self) -> "Returns":
        """Returns whose two options are voting and not voting."""
        assert self.turnout is not None
        voters = self.votes.sum(axis=1)
        return Returns(self.regions, ("Yes", "No"), np.column_stack([voters, voters / self.turnout - voters]))

    def within(self, regions: Sequence[str]) -> "Returns":
        """The returns of these regions in this order, skipping any that are absent."""
        found = tuple(region for region in regions if region in self.regions)
        rows = [self.regions.index(region) for region in found]
        return Returns(found, self.options, self.votes[rows], None if self.turnout is None else self.turnout[rows])

    def among(self, options: Sequence[str]) -> "Returns":
        """The returns of these options. One that did not stand gets no votes."""
        picks = np.array([[own == option for option in options] for own in self.options])
        return replace(self, options=tuple(options), votes=self.votes @ picks)


def read_returns(path: Path, key: Key, options: Sequence[str], column: str | None, regions: Sequence[str]) -> Returns:
    """Reads a file with a row for each region, named in `column`, and a column of votes for each candidate."""
    file = read_table(path, key=key, keep_labels=regions, expected=options)
    names = [EVERYWHERE] * file.height
    if column:
        column = require_column(file, column, path, key)
        file = file.filter([not is_total(str(label)) for label in file[column]])
        names = _regions(file[column], regions, path, key)
    if (place := first_repeat(names)) is not None:
        mend = f"{names[place]!r} twice. Keep one row" if column else "several rows. Keep one, or set `regions`"
        raise InputError(f"{path.name} has {mend}.", key)
    stood = {option: found for option in options if (found := same_name(option, file.columns))}
    if len(stood) < 2:
        raise InputError(
            f"{path.name} needs a column of votes for at least two candidates, headed by their keys: "
            f"{', '.join(options)}. It has {', '.join(file.columns)}.",
            key,
        )
    spare = [name for name in file.columns if name not in (column, *stood.values())]
    for option in options:
        if option not in stood and (near := get_close_matches(option, spare, n=1, cutoff=0.7)):
            message = f"{path.name} has a column {near[0]!r}, and none for {option!r}. Rename or remove it."
            raise InputError(message, key)
    votes = np.nan_to_num(np.column_stack([counts(file[name], path, key) for name in stood.values()]))
    for name, row in zip(names, votes, strict=True):
        if not row.any():
            raise InputError(f"{path.name} has no votes for {name!r}. Give some, or leave the row out.", key)
    # Percentages to three decimals, such as 48,251, were read as thousands.
    wholes = {1: 0.05, 100: 0.05, 100_000: 1e-4}
    if len(names) > 1 and any(np.allclose(votes.sum(axis=1), whole, rtol=near) for whole, near in wholes.items()):
        raise InputError(f"{path.name} seems to hold shares. Give counts of votes, which also weigh the regions.", key)
    return Returns(tuple(names), tuple(stood), votes, _turnout(file, path, key))


def _regions(labels: pl.Series, regions: Sequence[str], path: Path, key: Key) -> list[str]:
    if labels.has_nulls():
        raise InputError(f"{path.name} has a row with no region. Name it, or leave the row out.", key)
    # A state may be known by its name and by its code, and the first stands.
    regions = list({state_code(region) or region: region for region in reversed(regions)}.values())[::-1]
    places = match_levels(labels, regions, "state")
    unknown = labels.cast(pl.String).filter(places < 0)
    if len(unknown):
        label = unknown[0]
        raise InputError(f"{path.name} has the region {label!r}, where nobody lives. {suggest(label, regions)}", key)
    return [regions[place] for place in places]


def _turnout(file: pl.DataFrame, path: Path, key: Key) -> Floats | None:
    if (column := same_name("turnout", file.columns)) is None:
        return None
    rates = amounts(file[column].cast(pl.String).str.strip_chars("% "), path, key)
    rates = rates / 100 if np.nanmax(rates, initial=0) > 1 else rates
    if not np.all((rates > 0) & (rates < 1)):
        raise InputError(f"{path.name} needs a share, such as 0.62 or 62%, in every row of {column!r}.", key)
    return rates
