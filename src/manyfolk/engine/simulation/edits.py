"""The timeline's `set`: new values for people's attributes or their state."""

import math
from collections.abc import Sequence

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags
from manyfolk.core.errors import InputError, Key, suggest
from manyfolk.engine.settings.steps import Step, edited_values
from manyfolk.engine.simulation.life import Life
from manyfolk.engine.simulation.profiles import as_held, edit_column, number_in, with_edits
from manyfolk.people.align import find_attribute
from manyfolk.people.population import Population
from manyfolk.people.vocabulary import LEVELS, attribute_named

_FIXED = ("person", "weight")


def check_edit(life: Life, name: str, value: str, key: Key) -> None:
    """Refuses a `set` of something that people lack, or to a value that it cannot take."""
    settable = [name for name in life.people.columns if name not in _FIXED]
    settable += [name for name in life.columns if name not in life.private and life.columns[name].ndim == 1]
    if name not in settable:
        raise InputError(f"People have no attribute or state {name!r} that can be set. {suggest(name, settable)}", key)
    if name == "age" and "age_group" in life.people.columns:
        raise InputError("Routines and prompts go by age_group. Set that instead.", key)
    is_flag = (life.people[name].dtype == pl.Boolean) if is_attribute(life, name) else life.columns[name].dtype == bool
    if is_attribute(life, name) and not (life.people[name].dtype.is_numeric() or is_flag):
        known = life.people[name].drop_nulls().unique().cast(pl.String).sort().to_list()
        known = list(dict.fromkeys([*LEVELS.get(standard_attribute(life.people, name) or "", ()), *known]))
        if as_held(life.people[name], value) not in known:
            raise InputError(f"{name} cannot be {value!r}. {suggest(value, known)}", key)
    elif not math.isfinite(number := number_in(value)):
        raise InputError(f"{name} takes a number, or yes or no, and not {value!r}.", key)
    elif is_attribute(life, name) and life.people[name].dtype.is_integer() and number % 1:
        raise InputError(f"{name} takes a whole number, and not {value!r}.", key)
    elif is_flag and number not in (0, 1):
        raise InputError(f"{name} takes yes or no, and not {value!r}.", key)
    elif not is_attribute(life, name) and (ends := life.ranges.get(name)) and not ends[0] <= number <= ends[1]:
        raise InputError(f"{name} runs from {ends[0]:,g} to {ends[1]:,g}.", key)


def edit(life: Life, chosen: Flags, name: str, value: str, code: int) -> None:
    """Gives the chosen people a new value. `code` tells it from the others that the study gives the attribute."""
    if is_attribute(life, name) or (name in life.mirrored and name in life.people.columns):
        life.columns.setdefault(edit_column(name), np.full(life.size, -1, np.int16))[chosen] = code
        life.people = with_edits(life.people, name, [value], np.where(chosen, 0, -1))
    if not is_attribute(life, name):
        life.columns[name][chosen] = number_in(value)
    life.columns["stirred"] |= chosen


def standard_attribute(people: pl.DataFrame, name: str) -> str | None:
    """The attribute of us-adults that the worlds read from this column, if any."""
    attribute = attribute_named(name)
    column = find_attribute(people, attribute) if attribute else None
    return attribute if column is not None and column.name == name else None


def with_set_values(population: Population, steps: Sequence[Step]) -> pl.DataFrame:
    """The reference people, and copies of them with each set value that none has, which a surrogate must learn."""
    reference = population.reference
    everyone, copies = np.zeros(reference.height, int), []
    for name, values in edited_values(steps).items():
        if name not in population.describe:
            continue
        for value in values:
            copy = with_edits(reference, name, [value], everyone)
            if copy[name].cast(pl.String)[0] not in reference[name].cast(pl.String):
                copies.append(copy)
    for copy in copies:
        # An ordered column has no place for a new level, so it becomes plain words.
        wider = [name for name, kind in copy.schema.items() if kind != population.reference.schema[name]]
        reference = reference.cast(dict.fromkeys(wider, pl.String))
    return pl.concat([reference, *(copy.cast(reference.schema) for copy in copies)])


def is_attribute(life: Life, name: str) -> bool:
    """Whether a name is a column of people's profiles. If a state that can be set shares it, the state is meant."""
    return name in life.people.columns and (name not in life.columns or name in life.private)
