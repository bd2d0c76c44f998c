"""Narrows real respondents as the simulated people were narrowed, so that a subgroup gets its own answer."""

import re
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags
from manyfolk.core.errors import InputError
from manyfolk.people.align import align, find_attribute, standard_codes
from manyfolk.people.attributes import number_text
from manyfolk.people.birth_years import holds_birth_years
from manyfolk.people.conditions import select
from manyfolk.people.labels import match_levels, quoted
from manyfolk.people.population import Population
from manyfolk.people.settings import PeopleSettings
from manyfolk.people.vocabulary import LEVELS, attribute_named, level_column
from manyfolk.stats.terms import importance_of

# Standard deviations, in log odds, of the gap between people and humans who are alike in all that they share. They are
# assumed: for people of other places, and for a subgroup or population that the humans cannot be narrowed to.
OTHER_PLACE = 0.2
OTHER_PEOPLE = 0.4
_PLACES = ("state", "region")
_OLDEST = 120
MOST_LEVELS = 12
"""The most levels that a column may have, to be used for narrowing or raking."""


@dataclass
class Narrowed:
    """The respondents who remain after narrowing, and any way in which they still differ from the people."""

    file: pl.DataFrame
    notes: list[str] = field(default_factory=list)
    elsewhere: str | None = None
    """Why the respondents cannot validate these people, or None if they can."""
    distance: float = 0.0
    """How far the respondents may differ from the people for that reason, as a standard deviation in log odds."""

    def mark_mismatch(self, why: str, distance: float) -> None:
        """Records that the respondents are unlike the people. The first reason and the largest distance are kept."""
        self.elsewhere, self.distance = self.elsewhere or why, max(self.distance, distance)

    def keep(self, kept: Flags, who: str, distance: float) -> None:
        """Narrows to the flagged respondents. If fewer than two would remain, all stay and are marked as a mismatch."""
        if kept.sum() < 2:
            self.mark_mismatch(f"fewer than two of them {who}", distance)
        elif not kept.all():
            self.notes.append(f"The respondents were narrowed to those who {who}.")
            self.file = self.file.filter(kept)


def narrow(file: pl.DataFrame, people: PeopleSettings, population: Population, answers: list[str]) -> Narrowed:
    """Keeps the respondents who are like the people. `answers` names the answer columns, which exclude nobody."""
    narrowed, present = Narrowed(file), population.reference
    if people.state:
        _to_states(narrowed, list(dict.fromkeys(people.state)))
    if people.where:
        _to_condition(narrowed, people.where, population.table)
    # A pool, a file or a margin may hold a subgroup alone, with no condition to say so.
    if people.state or people.where or people.margins or people.files():
        _to_standard_levels(narrowed, present)
        for column in present.drop("person", "weight"):
            given = find_attribute(narrowed.file, column.name)
            if given is None or given.name in answers or not column.count():
                continue
            kind = column.name if column.name in LEVELS else attribute_named(column.name)
            if column.dtype.is_numeric() and (kind == "age_group" or column.name in population.describe):
                _to_range(narrowed, column)
            elif kind in (None, "age_group") and not column.dtype.is_numeric():
                _to_own_levels(narrowed, given, column)
    return narrowed


def _to_states(narrowed: Narrowed, wanted: list[str]) -> None:
    if (states := find_attribute(narrowed.file, "state")) is not None:
        narrowed.keep(match_levels(states, wanted, "state") >= 0, f"live in {', '.join(wanted)}", OTHER_PLACE)
    elif (regions := find_attribute(narrowed.file, "region")) is not None and regions.drop_nulls().n_unique() > 1:
        narrowed.mark_mismatch("they live in several regions, and their file gives no state", OTHER_PLACE)


def _to_condition(narrowed: Narrowed, condition: str, people: pl.DataFrame) -> None:
    """Narrows the respondents to those who meet `people.where`."""
    unquoted = re.sub(r"'(?:[^']|'')*'", "", condition)
    named = [name for name in people.columns[2:] if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", unquoted, re.I)]
    readings = {name: _readings(narrowed.file, people[name]) for name in named}
    lacking = [name for name, found in readings.items() if not found]
    for name in lacking:
        given = find_attribute(narrowed.file, name)
        if given is not None and given.count() and not holds_birth_years(given):
            labels, own = (
                values.drop_nulls().unique().cast(pl.String).sort().to_list() for values in (given, people[name])
            )
            raise InputError(
                f"The respondents cannot be narrowed to this, since their column {given.name!r} has {quoted(labels)}, "
                f"and the people have {quoted(own)}. Write the people's labels in the respondents' file.",
                ("people", "where"),
            )
    distance = max((_distance_by(name) for name in lacking or named), default=OTHER_PEOPLE)
    if lacking or not named:
        why = f"they do not give {', '.join(lacking) or 'its columns'}, and so cannot be narrowed to {condition}"
        narrowed.mark_mismatch(why, distance)
        return
    tables = (pl.DataFrame(found[place % len(found)] for found in readings.values()) for place in range(3))
    met = np.array([select(table, condition, ("people", "where"), "respondents") for table in tables])
    if (met != met[0]).any():
        narrowed.mark_mismatch(f"their bands of age do not show who meets {condition}", OTHER_PLACE)
    narrowed.keep(met.sum(axis=0) > 0, f"meet {condition}", distance)


def _readings(file: pl.DataFrame, like: pl.Series) -> list[pl.Series]:
    """The respondents' values in the people's labels.

    Bands of age give three: the youngest in each, the nearest to the people's median, and the oldest.
    """
    given = find_attribute(file, like.name)
    standard = LEVELS.get(like.name, ())
    if like.name == "age" and like.dtype.is_numeric() and (given is None or not given.dtype.is_numeric()):
        bands = standard_codes(file, "age_group")
        starts = [int(band[:2]) for band in LEVELS["age_group"]]
        if (bands < len(starts)).any():
            ends = [*(start - 1 for start in starts[1:]), _OLDEST]
            nearest = np.clip(int(np.median(like.drop_nulls())), starts, ends).tolist()
            return [pl.Series(like.name, [*ages, None]).gather(bands) for ages in (starts, nearest, ends)]
    if given is None:
        return []
    if like.dtype.is_numeric() or isinstance(like.dtype, pl.Enum):
        return align(file, like.to_frame(), [like.name])[0].get_columns()
    # The people keep only the subgroup's labels, so most respondents rightly match none of them.
    levels = like.drop_nulls().unique(maintain_order=True)
    if set(levels) <= set(standard):
        return align(file, level_column(like.name).to_frame(), [like.name])[0].get_columns()
    places = pl.Series(match_levels(given, levels.cast(pl.String).to_list(), like.name))
    return [levels.gather(places.set(places < 0, None))]


def _to_standard_levels(narrowed: Narrowed, people: pl.DataFrame) -> None:
    """Drops respondents in the levels of standard attributes, such as party, that none of the people have."""
    for name, levels in LEVELS.items():
        counts = np.bincount(standard_codes(people, name), minlength=len(levels) + 1)
        if counts[-1] > 0.1 * people.height:
            continue
        absent = np.append(counts[:-1] == 0, False)
        outside = absent[standard_codes(narrowed.file, name)]
        if _beyond_chance(outside, people.height):
            present = [level for level, count in zip(levels, counts, strict=False) if count]
            narrowed.keep(~outside, f"are like the people in {name} ({quoted(present)})", _distance_by(name))


def _to_own_levels(narrowed: Narrowed, given: pl.Series, people: pl.Series) -> None:
    """Drops respondents whose label in one of the study's own columns is one that none of the people have."""
    levels = people.drop_nulls().cast(pl.String).unique().sort().to_list()
    if len(levels) > MOST_LEVELS or people.null_count() > 0.1 * len(people):
        return
    places = match_levels(given, levels, people.name)
    outside = (places < 0) & given.is_not_null().to_numpy()
    matched = [levels[place] for place in set(places) - {-1}]
    # If the humans lack many of the people's labels too, the two columns are only coded differently.
    coded_alike = np.mean(people.drop_nulls().cast(pl.String).is_in(matched).to_numpy()) > 0.9
    if coded_alike and _beyond_chance(outside, len(people)):
        narrowed.keep(~outside, f"are like the people in {people.name} ({quoted(levels)})", OTHER_PEOPLE)


def _to_range(narrowed: Narrowed, people: pl.Series) -> None:
    """Drops respondents whose number, such as their age, lies outside the people's range."""
    if not (readings := _readings(narrowed.file, people)):
        return
    low, high = np.quantile(people.drop_nulls(), [0, 1])
    least, most = (readings[end].cast(pl.Float64).to_numpy() for end in (0, -1))
    outside = (most < low) | (least > high)
    span = f"{people.name} ({number_text(low)} to {number_text(high)})"
    # The last band of ages has no end, so it counts as ten years wide.
    partly = ((least < low - 1) | (np.minimum(most, least + 9) > high + 1)) & ~outside
    if _beyond_chance(partly, len(people) // 10):
        narrowed.mark_mismatch(f"their bands do not show who is like the people in {span}", OTHER_PLACE)
    if _beyond_chance(outside, len(people)):
        narrowed.keep(~outside, f"are like the people in {span}", OTHER_PEOPLE)


def _beyond_chance(outside: Flags, people: int) -> bool:
    """Whether too many respondents are flagged for chance to explain, given the number of people."""
    return bool(outside.mean() > 0.05 and outside.mean() * people > 20)


def _distance_by(name: str) -> float:
    return OTHER_PLACE if name in _PLACES else OTHER_PEOPLE * importance_of(name)
