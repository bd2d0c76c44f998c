"""Synthetic US adults. They are drawn as groups of identical people, which each attribute in turn splits further."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.errors import suggest
from manyfolk.core.randomness import generator, uniform
from manyfolk.people.allocation import shuffled_rows, split
from manyfolk.people.labels import as_range, match_levels, quoted, same_name
from manyfolk.people.margin_levels import match_margin
from manyfolk.people.margins import TargetMargin
from manyfolk.people.raking import ipf, meet_margins
from manyfolk.people.states import REGION_OF_STATE
from manyfolk.people.us_summaries import CENSUS, CHAIN, age_shares, cell_codes, chances, state_table
from manyfolk.people.vocabulary import ADULT_AGE, LEVELS, attribute_named, level_column

_REGION_CODES = np.array([LEVELS["region"].index(REGION_OF_STATE[state]) for state in LEVELS["state"]], np.int8)


@dataclass(frozen=True)
class _Goal:
    """A margin on one attribute of us-adults. The margin's levels may be broader than the attribute's."""

    margin: TargetMargin
    level_of: Ints
    """For each level of the attribute, the index of the margin's level that holds it."""
    years: Floats | None = None
    """The share of each year of age, where the margin's bands divide the usual age groups."""


class UsAdults:
    """Adult citizens of some states, or of all if none is named, with any margins that replace the usual ones."""

    def __init__(self, states: Sequence[str], margins: Sequence[TargetMargin], year: int | None) -> None:
        self._year = year
        cells = cell_codes(CENSUS)
        cells["region"] = _REGION_CODES[cells["state"]]
        empty = np.zeros(len(cells["state"]) // len(LEVELS["state"]))
        table = np.concatenate([state_table(s) if s in states or not states else empty for s in LEVELS["state"]])

        given = _goals(margins)
        self.notes = [note for goal in given.values() for note in goal.margin.notes]
        self._goals = {
            attribute: _Goal(
                TargetMargin(attribute, LEVELS[attribute], np.bincount(cells[attribute], table) / table.sum()),
                np.arange(len(LEVELS[attribute])),
            )
            for attribute in CENSUS
            if attribute not in given and not (attribute == "state" and "region" in given)
        } | given
        if given:
            on_cells = [
                (goal.level_of[cells[name]], goal.margin) for name, goal in self._goals.items() if name in cells
            ]
            table = meet_margins(table, on_cells, "the chosen states" if states else "us-adults")
        self._table = table.reshape([len(LEVELS[attribute]) for attribute in CENSUS])

    def draw(self, size: int, seed: int) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Draws the people's attributes, and says how they fit the margins."""
        codes: dict[str, Ints] = {}
        counts: Ints = np.array([size])
        for attribute in (*CENSUS, *CHAIN):
            divided = split(counts, self._chances(attribute, codes, counts), generator(seed, "people", attribute))
            groups, levels = divided.nonzero()
            counts = divided[groups, levels]
            codes = {name: column[groups] for name, column in codes.items()} | {attribute: levels.astype(np.int8)}
            codes["region"] = _REGION_CODES[codes["state"]]

        fit = pl.concat(
            goal.margin.fit(goal.level_of[codes[name]], counts).with_columns(attribute=pl.lit(name))
            for name, goal in self._goals.items()
        )
        rows = shuffled_rows(counts, generator(seed, "people", "order"))
        people = pl.DataFrame(level_column(name).gather(codes[name][rows].astype(np.uint32)) for name in LEVELS)
        ages = pl.Series("age", _draw_ages(codes["age_group"][rows], self._goals["age_group"].years, seed))
        return people.insert_column(people.get_column_index("age_group"), ages), fit.filter(pl.col("target") > 0)

    def _chances(self, attribute: str, codes: dict[str, Ints], counts: Ints) -> Floats:
        """The probabilities [group, level] of an attribute, given each group's attributes so far."""
        if attribute in CENSUS:
            axis = CENSUS.index(attribute)
            so_far = self._table.sum(axis=tuple(range(axis + 1, len(CENSUS))))
            return np.atleast_2d(so_far[tuple(codes[name] for name in CENSUS[:axis])])
        usual = chances(attribute, codes, self._year)
        if (goal := self._goals.get(attribute)) is None:
            return usual
        # Holding each group's size, this moves only the logit's intercepts, so the correlations stay.
        groups, levels = np.indices(usual.shape).reshape(2, -1)
        targets = [(goal.level_of[levels], goal.margin.shares), (groups, counts / counts.sum())]
        return ipf((usual * counts[:, None]).ravel(), targets).reshape(usual.shape)


def _goals(margins: Sequence[TargetMargin]) -> dict[str, _Goal]:
    goals: dict[str, _Goal] = {}
    for margin in margins:
        attribute = same_name(margin.attribute, LEVELS) or attribute_named(margin.attribute)
        if attribute is None:
            raise margin.error(f"names no attribute of us-adults. {suggest(margin.attribute, LEVELS)}")
        if attribute in goals:
            raise margin.error(f"repeats that for {goals[attribute].margin.attribute}. Keep one.")
        if attribute == "age_group" and _divides_ages(margin):
            goals[attribute] = _by_year(margin)
        else:
            goals[attribute] = _goal(margin, attribute)
    return goals


def _goal(margin: TargetMargin, attribute: str) -> _Goal:
    ours = LEVELS[attribute]
    margin, level_of = match_margin(margin, pl.Series(ours), f"us-adults, which has {', '.join(ours)}")
    _check_has_every_level(margin, level_of, ours)
    if unlisted := [level for level, place in zip(ours, level_of, strict=True) if place < 0]:
        note = f"The margin for {margin.attribute} gives no share to {quoted(unlisted)}, so nobody has that level."
        margin = replace(margin, notes=(*margin.notes, note))
    shares = np.append(margin.shares, 0)
    if (level_of >= 0).sum() == len(margin.levels):
        return _Goal(replace(margin, levels=ours, shares=shares[level_of]), np.arange(len(ours)))
    return _Goal(replace(margin, levels=(*margin.levels, "(any other)"), shares=shares), level_of % len(shares))


def _check_has_every_level(margin: TargetMargin, level_of: Ints, ours: Sequence[str]) -> None:
    if unknown := [level for place, level in enumerate(margin.levels) if place not in level_of]:
        advice = f"Choose from: {', '.join(ours)}." if len(ours) < 10 else suggest(unknown[0], ours)
        raise margin.error(f"has the level {unknown[0]!r}, which us-adults lacks. {advice}")


def _divides_ages(margin: TargetMargin) -> bool:
    """Whether an age margin has bands that cut through the usual age groups."""
    joined = match_levels(pl.Series(LEVELS["age_group"]), margin.levels, "age")
    return all(map(as_range, margin.levels)) and len(set(joined) - {-1}) < len(margin.levels)


def _by_year(margin: TargetMargin) -> _Goal:
    """The goal for an age margin with bands of its own. Within each band, years of age keep their usual ratios."""
    years, groups = _years_and_groups()
    usual = age_shares()
    ours = LEVELS["age_group"]
    margin, bands = match_margin(margin, years, "us-adults")
    _check_has_every_level(margin, bands, [f"{years[0]} to {years[-1]} years"])
    shares = usual * np.append(margin.shares / np.bincount(bands + 1, usual)[1:], 0)[bands]
    by_group = replace(margin, levels=ours, shares=np.bincount(groups, shares).astype(float))
    return _Goal(by_group, np.arange(len(ours)), shares)


def _years_and_groups() -> tuple[pl.Series, Ints]:
    years = pl.Series(np.arange(ADULT_AGE, ADULT_AGE + len(age_shares()), dtype=np.int16))
    return years, match_levels(years, LEVELS["age_group"], "age")


def _draw_ages(age_groups: Ints, wanted: Floats | None, seed: int) -> Ints:
    """Draws each person's age in years within their age group."""
    years, groups = _years_and_groups()
    shares = age_shares() if wanted is None else wanted
    draws = uniform(np.arange(len(age_groups)), seed, "people", "age")
    if wanted is not None:
        # Spread evenly within each group, the ages meet a margin as closely as the groups do.
        spread = (pl.col("draw").rank("ordinal") - 0.5) / pl.len()
        draws = pl.DataFrame({"draw": draws, "group": age_groups}).select(spread.over("group")).to_series().to_numpy()
    band_shares = np.bincount(groups, shares)
    starts = np.cumsum(band_shares) - band_shares
    places = starts[age_groups] + draws * band_shares[age_groups]
    return years.to_numpy()[np.searchsorted(np.cumsum(shares)[:-1], places, side="right")]
