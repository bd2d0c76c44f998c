"""A user's own time-use diaries, in place of the American ones."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.clock import DAWN
from manyfolk.core.errors import InputError, Key, suggest
from manyfolk.core.randomness import uniform
from manyfolk.features.town.base_rates.base_rates import BaseRates, us_base_rates
from manyfolk.features.town.base_rates.checks import TIME_USE, Checks, moment_sums
from manyfolk.features.town.base_rates.routine_fit import DayTotals, fit_routines, minutes_of
from manyfolk.features.town.base_rates.routines import ACTIVITIES, SLOT_MINUTES, SLOTS
from manyfolk.features.town.base_rates.strata import strata_of
from manyfolk.people.files import read_table, require_column
from manyfolk.people.labels import same_name
from manyfolk.people.numbers import amounts

FEWEST = 40
"""The fewest diaries that a file may have."""
_CLOCK = r"(?i)(?:^|[ T])(?<hour>\d\d?)[:.](?<minute>[0-5]\d)(?::\d\d(?:\.\d+)?)? ?(?<half>[ap])?\.?m?\.?$"
_WEEKEND = dict.fromkeys(("1", "yes", "true", "weekend"), 1) | dict.fromkeys(("0", "no", "false", "weekday"), 0)


def diary_base_rates(path: Path, key: Key, seed: int) -> BaseRates:
    """Base rates from a file with a row for each episode. Half of its diaries are fitted, and half check the run."""
    file = read_table(path, key=key, expected=["diary"])
    diary, time, activity = (file[require_column(file, name, path, key)] for name in ("diary", "time", "activity"))
    _refuse(diary, diary.is_null(), "Give every row its diary's name or number.", path, key)
    numbers = diary.rank("dense").to_numpy().astype(int) - 1
    if numbers.max() + 1 < FEWEST:
        raise InputError(f"{path.name} has {numbers.max() + 1} diaries. Routines need at least {FEWEST}.", key)
    sequences = _sequences(numbers, _minutes(time, path, key), _activities(activity, path, key))
    people = file[np.unique(numbers, return_index=True)[1]]
    weights, day_types = _weights(people, path, key), _day_types(people, path, key)
    minutes, strata = minutes_of(sequences), strata_of(people)
    fit = uniform(np.arange(len(people)), seed, "diaries").argsort() % 2 == 0
    routines = fit_routines(
        sequences[fit], weights[fit], DayTotals(minutes[fit], strata[fit], day_types[fit], weights[fit])
    )
    sums = {
        name: moment_sums(minutes[~fit, code], weights[~fit], strata[~fit], day_types[~fit])
        for name, code in TIME_USE.items()
    }
    shown = ~fit & (day_types == day_types[~fit].min())
    by_slot = np.average(np.eye(len(ACTIVITIES))[sequences[shown]], axis=0, weights=weights[shown])
    return replace(us_base_rates(), routines=routines, checks=Checks(sums, by_slot), diaries=int(fit.sum()))


def _sequences(diaries: Ints, minutes: Ints, activities: Ints) -> Ints:
    """[diary, slot]: the activity in the middle of each half hour. Before a diary's first row, its last goes on."""
    order = np.lexsort((minutes, diaries))
    starts = (diaries * 1440 + minutes)[order]
    everyone = np.arange(diaries.max() + 1)[:, None]
    rows = np.searchsorted(starts, everyone * 1440 + (np.arange(SLOTS) + 0.5) * SLOT_MINUTES, "right") - 1
    first, last = (np.searchsorted(diaries[order], everyone, side) for side in ("left", "right"))
    return activities[order][np.where(rows < first, last - 1, rows)]


def _minutes(times: pl.Series, path: Path, key: Key) -> Ints:
    """Times of day, written as text, as minutes since dawn."""
    parts = times.cast(pl.String).str.extract_groups(_CLOCK).struct.unnest()
    hour, half = parts["hour"].cast(pl.Int64), parts["half"].str.to_lowercase()
    _refuse(times, (hour > 27).fill_null(True), "Write it as 07:30 or 19:30.", path, key)
    hours = np.where(half.is_null(), hour, hour % 12 + 12 * (half == "p").cast(pl.Int64))
    return (hours.astype(int) * 60 + parts["minute"].cast(pl.Int64).to_numpy() - DAWN // 60) % 1440


def _activities(names: pl.Series, path: Path, key: Key) -> Ints:
    codes = names.cast(pl.String).str.to_lowercase().cast(pl.Enum(ACTIVITIES), strict=False).to_physical()
    if codes.has_nulls():
        _refuse(names, codes.is_null(), suggest(names.filter(codes.is_null())[0], ACTIVITIES), path, key)
    return codes.to_numpy().astype(int)


def _weights(people: pl.DataFrame, path: Path, key: Key) -> Floats:
    column = same_name("weight", people.columns)
    if column is None:
        return np.ones(len(people))
    weights = amounts(people[column], path, key)
    if not (weights > 0).all():
        raise InputError(f"{path.name} has a diary whose weight is empty or zero. Give one, or leave it out.", key)
    return weights


def _day_types(people: pl.DataFrame, path: Path, key: Key) -> Ints:
    column = same_name("weekend", people.columns)
    if column is None:
        return np.zeros(len(people), int)
    codes = people[column].cast(pl.String).str.to_lowercase().replace_strict(_WEEKEND, default=None)
    if codes.has_nulls():
        found = people[column].filter(codes.is_null())[0]
        raise InputError(f"{path.name} has {found!r} in the column {column!r}. Write yes or no.", key)
    return codes.to_numpy()


def _refuse(column: pl.Series, wrong: pl.Series, advice: str, path: Path, key: Key) -> None:
    """Raises an error that names the first wrong row of a column, if there is one."""
    if wrong.any():
        row = wrong.arg_true()[0]
        held = "nothing" if column[row] is None else repr(str(column[row]))
        raise InputError(f"{path.name}: data row {row + 1} of the column {column.name!r} holds {held}. {advice}", key)
