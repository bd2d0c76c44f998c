"""Narrows real respondents as the simulated people were narrowed, so that a subgroup gets its own answer."""

import re
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags
from manyfolk.gateway.terms import importance_of
from manyfolk.people.align import align, find_attribute, standard_codes
from manyfolk.people.conditions import select
from manyfolk.people.labels import match_levels, quoted
from manyfolk.people.population import Population
from manyfolk.people.settings import PeopleSettings
from manyfolk.people.vocabulary import LEVELS, level_column

# Standard deviations, in log odds, of the gap between people and humans who are alike in all that they share. They are
# assumed: for people of other places, and for a subgroup or population that the humans cannot be narrowed to.
OTHER_PLACE = 0.2
OTHER_PEOPLE = 0.4
_PLACES = ("state", "region")
_OLDEST = 120


@dataclass
class Narrowed:
    """The respondents who are left, and what stands between them and the people."""

    file: pl.DataFrame
    notes: list[str] = field(default_factory=list)
    elsewhere: str | None = None
    """Why they cannot validate these people, if they cannot."""
    distance: float = 0.0
    """How far they may lie from the people for that reason, as a standard deviation in log odds."""

    def apart(self, why: str, distance: float) -> None:
        self.elsewhere, self.distance = self.elsewhere or why, max(self.distance, distance)

    def keep(self, kept: Flags, who: str, distance: float) -> None:
        """If hardly any would be left, all stay, as humans from elsewhere."""
        if kept.sum() < 2:
            self.apart(f"fewer than two of them {who}", distance)
        elif not kept.all():
            self.notes.append(f"The respondents were narrowed to those who {who}.")
            self.file = self.file.filter(kept)


def narrow(file: pl.DataFrame, people: PeopleSettings, population: Population) -> Narrowed:
    narrowed = Narrowed(file)
    if people.state:
        _to_states(narrowed, list(dict.fromkeys(people.state)))
    if people.where:
        _to_condition(narrowed, people.where, population.table)
    if people.where or people.margins or people.files():
        _to_kinds_present(narrowed, population.reference)
    return narrowed


def _to_states(narrowed: Narrowed, wanted: list[str]) -> None:
    if (states := find_attribute(narrowed.file, "state")) is not None:
        narrowed.keep(match_levels(states, wanted, "state") >= 0, f"live in {', '.join(wanted)}", OTHER_PLACE)


def _to_condition(narrowed: Narrowed, condition: str, people: pl.DataFrame) -> None:
    unquoted = re.sub(r"'(?:[^']|'')*'", "", condition)
    named = [name for name in people.columns[2:] if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", unquoted, re.I)]
    readings = {name: _readings(narrowed.file, people[name]) for name in named}
    lacking = [name for name, found in readings.items() if not found]
    distance = max((_distance_by(name) for name in lacking or named), default=OTHER_PEOPLE)
    if lacking or not named:
        why = f"they do not give {', '.join(lacking) or 'its columns'}, and so cannot be narrowed to {condition}"
        narrowed.apart(why, distance)
        return
    least, most = (
        select(pl.DataFrame(found[end] for found in readings.values()), condition, ("people", "where"), "respondents")
        for end in (0, -1)
    )
    if (least != most).any():
        narrowed.apart(f"their bands of age do not show who meets {condition}", OTHER_PLACE)
    narrowed.keep(least | most, f"meet {condition}", distance)


def _readings(file: pl.DataFrame, like: pl.Series) -> list[pl.Series]:
    """The respondents' values in the people's labels. Bands of age give two: the youngest and the oldest in each."""
    given = find_attribute(file, like.name)
    standard = LEVELS.get(like.name, ())
    if like.name == "age" and like.dtype.is_numeric() and (given is None or not given.dtype.is_numeric()):
        bands = standard_codes(file, "age_group")
        starts = [int(band[:2]) for band in LEVELS["age_group"]]
        if (bands < len(starts)).any():
            ends = [*(start - 1 for start in starts[1:]), _OLDEST]
            return [pl.Series(like.name, [*ages, None]).gather(bands) for ages in (starts, ends)]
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


def _to_kinds_present(narrowed: Narrowed, people: pl.DataFrame) -> None:
    """A pool, a file or a margin may hold a subgroup alone, with no condition to say so."""
    for name, levels in LEVELS.items():
        counts = np.bincount(standard_codes(people, name), minlength=len(levels) + 1)
        if counts[-1] > 0.1 * people.height:
            continue
        absent = np.append(counts[:-1] == 0, False)
        outside = absent[standard_codes(narrowed.file, name)]
        # A few people may lack a rare level by chance.
        if outside.mean() > 0.05 and outside.mean() * people.height > 20:
            present = [level for level, count in zip(levels, counts, strict=False) if count]
            narrowed.keep(~outside, f"are like the people in {name} ({quoted(present)})", _distance_by(name))


def _distance_by(name: str) -> float:
    return OTHER_PLACE if name in _PLACES else OTHER_PEOPLE * importance_of(name)
