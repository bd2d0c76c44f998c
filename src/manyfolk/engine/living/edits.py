"""The timeline's `set`: new values for people's attributes or their state."""

import math

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags
from manyfolk.core.errors import InputError, Key, suggest
from manyfolk.methods.lived import edit_column, with_edits
from manyfolk.minds.emotions import EMOTIONS
from manyfolk.minds.needs import NEEDS
from manyfolk.worlds.life import Life

_TRUTHS = {"true": 1, "yes": 1, "false": 0, "no": 0}
_FIXED = ("person", "weight")


def check_edit(life: Life, name: str, value: str, key: Key) -> None:
    settable = [name for name in life.people.columns if name not in _FIXED]
    settable += [name for name in life.columns if name not in life.private and life.columns[name].ndim == 1]
    if name not in settable:
        raise InputError(f"People have no attribute or state {name!r} that can be set. {suggest(name, settable)}", key)
    if name in life.people.columns and not life.people[name].dtype.is_numeric():
        if value not in (known := life.people[name].drop_nulls().unique().cast(pl.String).sort().to_list()):
            raise InputError(f"Nobody's {name} is {value!r}. {suggest(value, known)}", key)
    elif not math.isfinite(number := _number(value)):
        raise InputError(f"{name} takes a number, or yes or no, and not {value!r}.", key)
    elif name in (*NEEDS, *EMOTIONS, *life.minds.topics) and not 0 <= number <= 1:
        raise InputError(f"{name} runs from 0 to 1.", key)


def edit(life: Life, chosen: Flags, name: str, value: str, code: int) -> None:
    """`code` tells this value from the others that the study gives the attribute."""
    if name in life.people.columns:
        life.columns.setdefault(edit_column(name), np.full(life.size, -1, np.int16))[chosen] = code
        life.people = with_edits(life.people, name, [value], np.where(chosen, 0, -1))
    else:
        life.columns[name][chosen] = _number(value)
    life.columns["stirred"] |= chosen


def _number(value: str) -> float:
    try:
        return float(_TRUTHS.get(value.casefold(), value))
    except ValueError:
        return math.nan
