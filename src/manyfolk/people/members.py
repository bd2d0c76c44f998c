"""The members of a pool or the rows of a file: narrowed to a subgroup, reweighted to margins, and drawn from."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags, Floats, Ints
from manyfolk.core.errors import InputError, suggest
from manyfolk.core.randomness import generator
from manyfolk.people.align import find_attribute
from manyfolk.people.allocation import allocate_balanced, shuffled_rows
from manyfolk.people.attributes import Attribute
from manyfolk.people.cells import a_row_of_each, cells_of, thin_cell_notes
from manyfolk.people.conditions import select_somebody
from manyfolk.people.labels import match_levels, plain, quoted, same_name
from manyfolk.people.margin_levels import match_margin
from manyfolk.people.margins import TargetMargin
from manyfolk.people.raking import meet_margins
from manyfolk.people.shifts import Shift
from manyfolk.people.states import STATE_NAMES, in_words
from manyfolk.people.us_summaries import CENSUS
from manyfolk.people.vocabulary import attribute_named

_MOST_BALANCED_LEVELS = 60
_BALANCED_FIRST = ("state", "party", *CENSUS)
"""The attributes whose shares a draw keeps most exactly. State leads, since votes are counted state by state."""


class Members:
    """The weighted rows that people are drawn from. Call `narrow`, `reweight` and `balance` in order, then `draw`."""

    def __init__(self, rows: pl.DataFrame, weights: Floats, source: str) -> None:
        self.rows, self.weights = rows, weights
        self.notes: list[str] = []
        self.subgroup = ""
        """Words for the subgroup that `narrow` kept, to follow the people's name: " in Arizona"."""
        self._source = source
        self._margins: list[tuple[Ints, TargetMargin]] = []
        self._watched: list[tuple[Ints, TargetMargin]] = []
        """Shares that are reported beside the margins, without being fitted."""
        self._balanced: list[Ints] = []

    def narrow(self, states: Sequence[str], where: str | None) -> None:
        """Keeps the members who live in the states and meet the condition."""
        if states:
            local = self._living_in(states)
            if not local.all():
                self._keep(local)
                self.subgroup = f" in {in_words(states)}"
        if where:
            self._keep(select_somebody(self.rows, where, ("people", "where"), self._among))
            self.subgroup += f" where {where}"

    def reweight(self, margins: Sequence[TargetMargin], shifts: Sequence[Shift], *, synthetic: bool) -> None:
        """Meets the margins by changing only the weights, so that correlations survive."""
        for margin in margins:
            self._add(margin)
        # Margins correct a sample of real people. Anything else is a what-if, in which each state keeps its size.
        states = self._states_to_hold([*margins, *shifts]) if shifts or (margins and synthetic) else None
        usual = self._fitted() if states is not None and not synthetic else self.weights
        for shift in shifts:
            self._margins.append(shift.applied(self._values(shift), self.weights, self._among))
            self.notes.append(shift.note(self._margins[-1][1]))
        if states is not None:
            self._margins.append(Shift(states.name).applied(states, usual, self._among))
        self.weights = self._fitted()
        self._leave_out(self.weights == 0, "a margin gives the share 0")

        if synthetic:
            unfitted = set(self.rows.columns) - {margin.attribute for _, margin in self._margins}
            census = [self.rows[name] for name in CENSUS if name in unfitted]
            self._watched = [Shift(column.name).applied(column, self.weights, self._among) for column in census]

    def balance(self, names: Sequence[str]) -> None:
        """Makes every draw keep the shares of these columns too, apart from free text and the like."""
        in_order = dict.fromkeys(name for name in (*_BALANCED_FIRST, *names) if name in names)
        columns = [self.rows[name] for name in in_order if self.rows[name].n_unique() <= _MOST_BALANCED_LEVELS]
        self._balanced = [Attribute.of(column).codes(self.rows).astype(np.int8) for column in columns]

    def fit(self, weights: Floats | Ints) -> pl.DataFrame | None:
        """The target and achieved share of each margin's levels under these weights, or None with no margins."""
        fits = [margin.fit(codes, weights) for codes, margin in self._margins + self._watched]
        return pl.concat(fits) if fits else None

    def draw(self, size: int, seed: int) -> tuple[pl.DataFrame, pl.DataFrame | None]:
        """Rows drawn by weight, and how they fit the margins."""
        rng = generator(seed, "people", "resample")
        # Backwards, so that held states, which were added last, get their sizes to the person.
        fitted = [codes for codes, _ in reversed(self._margins)]
        counts = allocate_balanced(self.weights, fitted + self._balanced, size, rng)
        return self.rows[shuffled_rows(counts, rng)], self.fit(counts)

    def warnings(self, size: int) -> list[str]:
        """Notes on where a draw of this size would reuse too few members."""
        return thin_cell_notes(self.weights / self.weights.sum() * size, self._margins, self._among)

    @property
    def _among(self) -> str:
        return self._source + self.subgroup

    def _keep(self, kept: Flags) -> None:
        self.rows, self.weights = self.rows.filter(kept), self.weights[kept]
        self._margins = [(codes[kept], margin) for codes, margin in self._margins]

    def _leave_out(self, unusable: Flags, reason: str) -> None:
        if unusable.any():
            self.notes.append(f"Left out {unusable.sum():,} of the rows of {self._source}, where {reason}.")
            self._keep(~unusable)

    def _living_in(self, states: Sequence[str]) -> Flags:
        key = ("people", "state")
        states = list(dict.fromkeys(states))
        if (values := find_attribute(self.rows, "state")) is None:
            message = f"{self._source} has no column of states. Remove `state`, or pick people by `where`."
            raise InputError(f"{message} It has {quoted(self.rows.columns, most=20)}.", key)
        codes = match_levels(values, states, "state")
        absent = np.setdiff1d(np.arange(len(states)), codes)
        if len(absent):
            state = STATE_NAMES[states[absent[0]]]
            found = quoted(values.drop_nulls().unique().sort(), most=10) or "nothing"
            message = f"Nobody in {self._source} lives in {state}: its {values.name} holds {found}."
            raise InputError(f"{message} Name a state that it has.", key)
        return codes >= 0

    def _states_to_hold(self, given: Sequence[TargetMargin | Shift]) -> pl.Series | None:
        """Each member's state, if the states' sizes must be held while the margins change, or else None."""
        if any(attribute_named(m.attribute) == "state" or plain(m.attribute) == "region" for m in given):
            return None
        states = find_attribute(self.rows, "state")
        return states if states is not None and states.n_unique() > 1 else None

    def _values(self, margin: TargetMargin | Shift) -> pl.Series:
        if (values := find_attribute(self.rows, margin.attribute)) is None:
            raise margin.error(f"names no column of {self._source}. {suggest(margin.attribute, self.rows.columns)}")
        return values

    def _add(self, margin: TargetMargin) -> None:
        values = self._values(margin)
        margin, codes = match_margin(margin, values, self._among)
        self.notes += [note for note in margin.notes if note not in self.notes]
        unlisted = values.filter(codes < 0).drop_nulls().unique().sort()
        absent = np.setdiff1d(margin.shares.nonzero()[0], codes)
        if len(absent):
            level = margin.levels[absent[0]]
            advice = suggest(level, unlisted) if len(unlisted) else "Merge that level with another."
            raise margin.error(f"cannot be met: nobody in {self._among} is {level!r}. {advice}")
        if not same_name(margin.attribute, self.rows.columns):
            self.rows = self.rows.with_columns(margin.column().gather(codes.clip(0)))
        self._margins.append((codes, margin))
        self._leave_out(
            codes < 0, f"{margin.attribute} is empty" + (f" or {quoted(unlisted)}" if len(unlisted) else "")
        )

    def _fitted(self) -> Floats:
        """The weights raked to the margins so far."""
        if not self._margins:
            return self.weights
        # The members of a cell are all scaled alike, so a million of them are fitted as a few hundred cells.
        cells = cells_of(self._margins)
        totals = np.bincount(cells, self.weights).astype(float)
        rows = a_row_of_each(cells)
        fitted = meet_margins(totals, [(codes[rows], margin) for codes, margin in self._margins], self._among)
        weights = self.weights * (fitted / totals)[cells]
        return weights / weights.mean()
