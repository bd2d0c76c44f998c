"""Expresses real respondents' attributes in a population's own labels."""

from collections.abc import Sequence

import polars as pl

from manyfolk.core.arrays import Ints
from manyfolk.people.attributes import Attribute
from manyfolk.people.birth_years import BIRTH_YEARS_ADVICE, births_column, holds_birth_years
from manyfolk.people.labels import match_levels, plain, quoted, same_name
from manyfolk.people.numbers import lenient_numbers
from manyfolk.people.states import REGION_OF_STATE, state_codes
from manyfolk.people.vocabulary import COLUMN_NAMES, LEVELS, attribute_named, is_too_broad, level_column


def align(humans: pl.DataFrame, people: pl.DataFrame, attributes: Sequence[str]) -> tuple[pl.DataFrame, list[str]]:
    """The respondents' attributes in the labels and types of `people`, and notes on those that could not be matched.

    Rows keep their order. A value is null where it is missing or has no counterpart.
    """
    columns, absent, notes = [], [], []
    for attribute in dict.fromkeys(attributes):
        given = find_attribute(humans, attribute)
        if given is not None and attribute_named(attribute) == "race" and "Hispanic" in _labels(people[attribute]):
            given = _with_hispanic_origin(given, humans)
        is_age = attribute_named(attribute) == "age_group"
        if given is None and is_age:
            born = births_column(humans)
            if born and holds_birth_years(humans[born]):
                given = humans[born]
        if given is None or given.is_null().all():
            absent.append(attribute)
            continue
        if is_age and holds_birth_years(given):
            problem = f"The respondents' {attribute} is left out: the column {given.name} holds years of birth."
            notes.append(f"{problem} {BIRTH_YEARS_ADVICE}")
            continue
        translated = _translate(given, people[attribute])
        unmatched = given.filter(given.is_not_null() & translated.is_null())
        labels = _labels(unmatched)
        if len(unmatched) > given.count() / 2 or any(is_too_broad(attribute_named(attribute), x) for x in labels):
            notes.append(f"The respondents' {attribute} is left out: the population has no match for {quoted(labels)}.")
            continue
        if len(unmatched):
            notes.append(
                f"For {len(unmatched):,} of the respondents, {attribute} counts as unknown: "
                f"the population has no match for {quoted(labels)}."
            )
        columns.append(translated)
    if absent:
        notes.append(f"The respondents' file does not give {', '.join(absent)}.")
    return pl.DataFrame(height=humans.height).with_columns(columns), notes


def standard_codes(table: pl.DataFrame, name: str) -> Ints:
    """Each row's place among the levels of us-adults, or one past the last where it is unknown."""
    return Attribute(name, LEVELS[name]).codes(align(table, level_column(name).to_frame(), [name])[0])


def find_attribute(frame: pl.DataFrame, attribute: str) -> pl.Series | None:
    """The values that say most about an attribute: its own column, one of a like name, or one that implies it."""
    for name in (attribute, *COLUMN_NAMES.get(attribute_named(attribute) or "", ())):
        if column := same_name(name, frame.columns):
            return frame[column]
    if plain(attribute) == "region" and (states := find_attribute(frame, "state")) is not None:
        states = states.cast(pl.String)
        codes = state_codes(states.drop_nulls().unique().to_list(), states.name)
        regions = {state: REGION_OF_STATE.get(code or "") for state, code in codes.items()}
        return states.replace_strict(regions, default=None, return_dtype=pl.String)
    return None


def _labels(values: pl.Series) -> list[str]:
    return values.drop_nulls().unique().cast(pl.String).sort().to_list()


def _with_hispanic_origin(race: pl.Series, frame: pl.DataFrame) -> pl.Series:
    """Race with "Hispanic" filled in from the ACS's separate question on origin.

    As in the census table, only white Hispanics are moved.
    """
    origin = same_name("hispanic", frame.columns)
    if origin is None or race.dtype.is_numeric():
        return race
    race = race.cast(pl.String)
    hispanic = frame[origin].cast(pl.String).str.contains("^(Mexican|Puerto Rican|Cuban|All other Spanish)")
    return race.set(((race == "White alone") & hispanic).fill_null(False), "Hispanic")


def _translate(given: pl.Series, like: pl.Series) -> pl.Series:
    """The values in the labels and type of the column `like`, with null where they have no match."""
    if like.dtype.is_numeric():
        numbers = given if given.dtype.is_numeric() else lenient_numbers(given)
        return numbers.cast(like.dtype, strict=False).alias(like.name)
    if isinstance(like.dtype, pl.Enum):
        levels = like.dtype.categories.cast(like.dtype)
    else:
        levels = like.drop_nulls().unique(maintain_order=True)
    indices = pl.Series(match_levels(given, levels.cast(pl.String).to_list(), like.name))
    return levels.gather(indices.set(indices < 0, None)).alias(like.name)
