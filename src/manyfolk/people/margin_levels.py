"""Fits a margin's levels to the labels that people have, where either may be the finer."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from manyfolk.core.arrays import Ints
from manyfolk.core.errors import InputError
from manyfolk.people.labels import as_range, match_levels, plain, quoted
from manyfolk.people.margins import TargetMargin
from manyfolk.people.vocabulary import ADULT_AGE, attribute_named, standard_levels


def match_margin(margin: TargetMargin, values: pl.Series, among: str) -> tuple[TargetMargin, Ints]:
    """The margin, with levels joined where one label holds several, and each value's level in it, or -1."""
    labels = values.drop_nulls().unique(maintain_order=True)
    names = labels.cast(pl.String).to_list()
    margin = _with_soldiers_employed(_without_children(margin, names), names)
    places = match_levels(labels, margin.levels, margin.attribute).copy()
    levels = _place_the_unlisted(margin, names, places)
    joined = np.arange(len(margin.levels))
    unheld = np.setdiff1d(joined, places)
    holders = match_levels(pl.Series(levels).gather(unheld), names, margin.attribute) if len(unheld) else unheld
    for level, label in zip(unheld[holders >= 0], holders[holders >= 0], strict=True):
        if places[label] < 0:
            places[label] = level
            levels[level] = names[label]
        joined[level] = places[label]
    for place in np.flatnonzero(margin.shares > 0):
        is_held = joined[place] in places
        check_cuts_no_band(margin.levels[place], labels.filter(places < 0) if is_held else labels, among, margin.error)
    kept, joined = np.unique(joined, return_inverse=True)
    shares = np.bincount(joined, margin.shares).astype(float)
    margin = replace(margin, levels=tuple(levels[level] for level in kept), shares=shares)
    codes = dict(zip(names, np.append(joined, -1)[places].tolist(), strict=True))
    return margin, values.cast(pl.String).replace_strict(codes, default=-1, return_dtype=pl.Int64).to_numpy()


def check_cuts_no_band(level: str, others: Iterable[object], among: str, error: Callable[[str], InputError]) -> None:
    """Refuses a level, such as "Under $50k", whose range overlaps one of the other bands."""
    band = as_range(level)
    for other in map(str, others):
        if band and (ends := as_range(other)) and ends[0] < band[1] and band[0] < ends[1]:
            raise error(f"has {level!r}, which cuts through {other!r} in {among}. Keep to its bands.")


def _without_children(margin: TargetMargin, names: Sequence[str]) -> TargetMargin:
    """An age margin for adults only, since the census counts children. Of "15 to 19 years", two fifths stay."""
    if attribute_named(margin.attribute) != "age_group":
        return margin
    bands = [as_range(level) or (np.inf, np.inf) for level in margin.levels]
    adult = np.array([high >= ADULT_AGE and (low, high) != (0, ADULT_AGE) for low, high in bands])
    if adult.all() or any((as_range(name) or [ADULT_AGE])[0] < ADULT_AGE for name in names if name[:1].isdigit()):
        return margin
    levels = list(margin.levels)
    shares = margin.shares * adult
    for place, (low, high) in enumerate(bands):
        if adult[place] and low < ADULT_AGE <= high < np.inf:
            levels[place] = f"{ADULT_AGE} to {high:g} years"
            shares[place] *= (high + 1 - ADULT_AGE) / (high + 1 - low)
    if not shares.any():
        raise margin.error(f"counts only children, and these people are {ADULT_AGE} or over. Give the adults' shares.")
    note = f"The margin for {margin.attribute} is applied to adults only: its under-{ADULT_AGE}s are left out."
    return replace(
        margin,
        levels=tuple(np.array(levels)[adult].tolist()),
        shares=shares[adult] / shares.sum(),
        notes=(*margin.notes, note),
    )


def _with_soldiers_employed(margin: TargetMargin, names: Sequence[str]) -> TargetMargin:
    """The margin with the armed forces counted as employed, as most surveys count them and the census does not."""
    spelled = list(map(plain, margin.levels))
    if not {"armedforces", "employed"} <= set(spelled) or "armedforces" in map(plain, names):
        return margin
    soldiers = spelled.index("armedforces")
    shares = margin.shares.copy()
    shares[spelled.index("employed")] += shares[soldiers]
    levels = tuple(level for place, level in enumerate(margin.levels) if place != soldiers)
    return replace(margin, levels=levels, shares=np.delete(shares, soldiers))


def _place_the_unlisted(margin: TargetMargin, names: Sequence[str], places: Ints) -> list[str]:
    """Matches labels that a margin counts within a broader level without saying so, such as postgraduates.

    Fills in `places`, and returns the levels' fuller names.
    """
    attribute = attribute_named(margin.attribute)
    levels = list(margin.levels)
    if attribute not in ("race", "education") or set(map(plain, margin.levels)) <= set(map(plain, names)):
        return levels
    meant = [standard_levels(attribute, level) for level in margin.levels]
    for place, name in enumerate(names):
        own = standard_levels(attribute, name)
        if places[place] >= 0 or any(own & covered for covered in meant):
            continue
        if own == {"Postgraduate"} and {"College degree"} in meant:
            top = meant.index(frozenset({"College degree"}))
            places[place] = top
            levels[top] = f"{margin.levels[top]} or higher"
        if own == {"Hispanic"} and (races := [level for level in margin.levels if "alone" in level]):
            raise margin.error(
                f"has no Hispanic level, since the census counts Hispanic people within {quoted(races, 2)}. Use its "
                "table of Hispanic origin by race, B03002."
            )
    return levels
