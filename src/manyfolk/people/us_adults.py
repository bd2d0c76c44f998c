"""Synthetic US adults. People stay in groups of identical ones, which each attribute splits, until the very end."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.errors import suggest
from manyfolk.core.randomness import generator, uniform
from manyfolk.people.allocation import shuffled_rows, split
from manyfolk.people.labels import match_levels, same_name
from manyfolk.people.margins import Margin
from manyfolk.people.raking import ipf, meet_margins
from manyfolk.people.states import REGION_OF_STATE
from manyfolk.people.us_summaries import ADULT_AGE, CENSUS, CHAIN, age_shares, cell_codes, chances, state_table
from manyfolk.people.vocabulary import LEVELS, attribute_named, level_column

_REGION_CODES = np.array([LEVELS["region"].index(REGION_OF_STATE[state]) for state in LEVELS["state"]], np.int8)


@dataclass(frozen=True)
class _Goal:
    """A margin on one of our attributes. Its levels may be broader than ours."""

    margin: Margin
    level_of: Ints
    """For each of our levels, the margin's."""


class UsAdults:
    """Adult citizens of some states, or of all if none is named, with any margins that replace the usual ones."""

    def __init__(self, states: Sequence[str], margins: Sequence[Margin], year: int | None) -> None:
        self._year = year
        cells = cell_codes(CENSUS)
        cells["region"] = _REGION_CODES[cells["state"]]
        empty = np.zeros(len(cells["state"]) // len(LEVELS["state"]))
        table = np.concatenate([state_table(s) if s in states or not states else empty for s in LEVELS["state"]])

        given = _goals(margins)
        self._goals = {
            attribute: _Goal(
                Margin(attribute, LEVELS[attribute], np.bincount(cells[attribute], table) / table.sum()),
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
        """The people's attributes, and how they fit the margins."""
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
        ages = pl.Series("age", _draw_ages(codes["age_group"][rows], seed))
        return people.insert_column(people.get_column_index("age_group"), ages), fit.filter(pl.col("target") > 0)

    def _chances(self, attribute: str, codes: dict[str, Ints], counts: Ints) -> Floats:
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


def _goals(margins: Sequence[Margin]) -> dict[str, _Goal]:
    goals: dict[str, _Goal] = {}
    for margin in margins:
        attribute = same_name(margin.attribute, LEVELS) or attribute_named(margin.attribute)
        if attribute is None:
            raise margin.error(f"names no attribute of us-adults. {suggest(margin.attribute, LEVELS)}")
        if attribute in goals:
            raise margin.error(f"repeats that for {goals[attribute].margin.attribute}. Keep one.")
        goals[attribute] = _goal(margin, attribute)
    return goals


def _goal(margin: Margin, attribute: str) -> _Goal:
    ours = LEVELS[attribute]
    narrower = match_levels(pl.Series(margin.levels), ours, attribute)
    if (narrower >= 0).all():
        shares = np.bincount(narrower, margin.shares, len(ours)).astype(float)
        return _Goal(replace(margin, levels=ours, shares=shares), np.arange(len(ours)))
    broader = match_levels(pl.Series(ours), margin.levels, attribute)
    if set(broader) == set(range(len(margin.levels))):
        return _Goal(margin, broader)
    unknown = margin.levels[narrower.argmin()]
    advice = f"Choose from: {', '.join(ours)}." if len(ours) < 10 else suggest(unknown, ours)
    raise margin.error(f"has the level {unknown!r}, which us-adults lacks. {advice}")


def _draw_ages(age_groups: Ints, seed: int) -> Ints:
    shares = age_shares()
    years = np.arange(ADULT_AGE, ADULT_AGE + len(shares), dtype=np.int16)
    band_shares = np.bincount(match_levels(pl.Series(years), LEVELS["age_group"], "age"), shares)
    starts = np.cumsum(band_shares) - band_shares
    places = starts[age_groups] + uniform(np.arange(len(age_groups)), seed, "people", "age") * band_shares[age_groups]
    return years[np.searchsorted(np.cumsum(shares)[:-1], places, side="right")]
