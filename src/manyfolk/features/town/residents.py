"""Settles people into households, homes, jobs and schools. Every arm and replicate shares these."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags, Floats, Ints
from manyfolk.core.errors import InputError
from manyfolk.core.randomness import pick, uniform
from manyfolk.features.town.anchors.outings import Outings
from manyfolk.features.town.anchors.routines import STUDY, WORK
from manyfolk.features.town.destinations import Destinations
from manyfolk.people.align import standard_codes
from manyfolk.people.households import household_numbers
from manyfolk.people.labels import same_name

_HAS = dict.fromkeys(("yes", "true", "1", "1.0"), True) | dict.fromkeys(("no", "false", "0", "0.0"), False)
_AGE_MIXING = 2.5
"""Housemates are about this many age groups apart, at most."""


@dataclass(frozen=True)
class Residents:
    household: Ints
    home: Ints
    job: Ints
    """Where they would work. Those with no job hardly ever do."""
    school: Ints
    has_car: Flags


def settle_in(people: pl.DataFrame, places: pl.DataFrame, outings: Outings, seed: int) -> Residents:
    ids, points = people["person"].to_numpy(), places.select("x", "y").to_numpy()
    household = _households(people, outings.households, seed)
    numbers, sizes = np.arange(household.max() + 1), np.bincount(household)
    # Even steps along the dwellings fill them alike, as independent draws would not.
    turns = (uniform(numbers, seed, "homes").argsort() + 0.5) / len(numbers)
    dwellings = np.cumsum(places["dwellings"].to_numpy())
    home = np.searchsorted(dwellings, turns * dwellings[-1])[household]
    has_car = uniform(numbers, seed, "cars") < outings.cars[sizes.clip(None, len(outings.cars)) - 1]

    def reached(attractions: pl.Expr, activity: int) -> Ints:
        bands = pick(np.tile(outings.far[activity], (len(ids), 1)), uniform(ids, seed, "how far", activity))
        destinations = Destinations(points, places.select(attractions).to_series().to_numpy())
        return destinations.choose(home, bands, uniform(ids, seed, "where", activity))

    school = reached(pl.col("size") * (pl.col("kind") == "school"), STUDY)
    return Residents(household, home, reached(pl.col("jobs"), WORK), school, _own_cars(people, has_car[household]))


def _own_cars(people: pl.DataFrame, otherwise: Flags) -> Flags:
    if (column := same_name("has_car", people.columns)) is None:
        return otherwise
    words = people[column].cast(pl.String).str.to_lowercase()
    given = words.replace_strict(_HAS, default=None, return_dtype=pl.Boolean)
    for word in words.filter(given.is_null()).drop_nulls():
        raise InputError(f"The people's {column} holds {word!r}. Write yes or no.", ("people", "from"))
    return np.where(given.is_null(), otherwise, given.fill_null(False))


def _households(people: pl.DataFrame, shares: Floats, seed: int) -> Ints:
    ids = people["person"].to_numpy()
    if column := same_name("household", people.columns):
        return household_numbers(people[column])
    ages = standard_codes(people, "age_group")
    sizes = 1 + pick(np.tile(shares, (len(ids), 1)), uniform(ids, seed, "household size"))
    household = np.empty(len(ids), int)
    household[np.argsort(ages + _AGE_MIXING * uniform(ids, seed, "housemates"))] = np.repeat(
        np.arange(len(ids)), sizes
    )[: len(ids)]
    return household
