"""Narrows and weights real respondents, so that they stand for the simulated people."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from manyfolk.people.align import align, find_attribute
from manyfolk.people.attributes import Attribute
from manyfolk.people.files import read_weights
from manyfolk.people.labels import match_levels, same_name
from manyfolk.people.population import Population
from manyfolk.people.raking import rake_to_census
from manyfolk.people.settings import PeopleSettings
from manyfolk.validity.humans import HumansSettings


@dataclass(frozen=True)
class Pilot:
    """The respondents who stand for the people."""

    file: pl.DataFrame
    """Their rows of the file."""
    table: pl.DataFrame
    """`person`, `weight`, and the attributes that they share with the population, in its labels."""
    elsewhere: str | None
    """Why they cannot validate this population, if they cannot."""


def match_pilot(
    file: pl.DataFrame,
    settings: HumansSettings,
    people: PeopleSettings,
    population: Population,
    like: pl.DataFrame,
    notes: list[str],
) -> Pilot:
    elsewhere = None if settings.same_population else "the study says that they are another population"
    if isinstance(settings.source, Path):
        file, elsewhere = _in_states(file, people, elsewhere, notes)
        table = _weighted(file, settings.source, settings, people, population, like, notes)
        return Pilot(file, table, elsewhere or _unrepresented(table, population.table))
    if people.files() or people.state or people.margins:
        elsewhere = elsewhere or "they stand for all US adults, and these people do not"
    return Pilot(file, _weighted(file, None, settings, people, population, like, notes), elsewhere)


def _in_states(
    file: pl.DataFrame, people: PeopleSettings, elsewhere: str | None, notes: list[str]
) -> tuple[pl.DataFrame, str | None]:
    """A poll of some states is compared with the respondents who live there."""
    if not people.state:
        return file, elsewhere
    if (states := find_attribute(file, "state")) is None:
        notes.append("The respondents' file gives no state, so they are taken to live where the people do.")
        return file, elsewhere
    local = match_levels(states, list(dict.fromkeys(people.state)), "state") >= 0
    if not local.any():
        return file, elsewhere or "none of them lives in the states polled"
    if local.sum() < file.height:
        notes.append(f"Only the {local.sum():,} respondents who live in {', '.join(people.state)} are used.")
    return file.filter(local), elsewhere


def _weighted(
    file: pl.DataFrame,
    path: Path | None,
    settings: HumansSettings,
    people: PeopleSettings,
    population: Population,
    like: pl.DataFrame,
    notes: list[str],
) -> pl.DataFrame:
    for factor in [name for name in like.columns if name.startswith("{") and name not in file.columns]:
        if (column := same_name(factor[1:-1], file.columns)) and not same_name(column, population.table.columns):
            file = file.with_columns(file[column].alias(factor))
    aligned, unmatched = align(file, like, like.columns)
    notes += unmatched if path else []
    if not aligned.width:
        notes.append("The respondents share no attribute with the people. Name theirs in `humans.columns`.")
    column = settings.weight or (people.weight if path and path == people.source else None)
    if path is None:
        weights = file["weight"].to_numpy()
    elif column:
        weights = np.nan_to_num(read_weights(file, column, path, ("humans", "weight")))
    elif aligned.width and (raked := rake_to_census(aligned, population)) is not None:
        weights = raked
        notes.append("The respondents were raked to the population's margins.")
        if same_name("weight", file.columns):
            notes.append("The respondents' column of weights is used only if `humans.weight` names it.")
    else:
        weights = np.ones(file.height)
    return pl.DataFrame({"person": np.arange(file.height), "weight": weights}).with_columns(aligned.get_columns())


def _unrepresented(humans: pl.DataFrame, people: pl.DataFrame) -> str | None:
    """Says so if a fifth of the people are of kinds that the humans lack, and not by chance."""
    for name in [name for name in humans.columns[2:] if name in people.columns]:
        attribute = Attribute.banded(people[name])
        counts = np.bincount(attribute.codes(humans), minlength=attribute.missing + 1)[:-1]
        shares = np.bincount(attribute.codes(people), people["weight"].to_numpy(), attribute.missing + 1)[:-1]
        shares = shares / max(shares.sum(), 1e-12)
        if (absent := shares[(counts == 0) & (shares * counts.sum() > 5)].sum()) > 0.2:
            return f"by {name}, {absent:.0%} of these people have nobody like them among the humans"
    return None
