"""Narrows and weights real respondents, so that they stand for the simulated people."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import chdtrc

from manyfolk.core.arrays import Floats
from manyfolk.core.errors import InputError
from manyfolk.features.survey.humans.humans import HumansSettings
from manyfolk.features.survey.humans.narrowing import MOST_LEVELS, OTHER_PEOPLE, OTHER_PLACE, Narrowed, narrow
from manyfolk.people.align import align, find_attribute
from manyfolk.people.attributes import Attribute
from manyfolk.people.files import read_weights
from manyfolk.people.labels import plain, same_name
from manyfolk.people.population import Population
from manyfolk.people.raking import rake
from manyfolk.people.settings import PeopleSettings
from manyfolk.people.vocabulary import LEVELS, attribute_named

_WEIGHT_NAMES = ("weight", "weights", "wt", "wgt", "wght", "pweight")
_MOST_OWN_COLUMNS = 6


@dataclass(frozen=True)
class Pilot:
    """The respondents who stand for the people."""

    file: pl.DataFrame
    """The respondents' rows of the file."""
    table: pl.DataFrame
    """The columns `person` and `weight`, and the attributes shared with the population, in the population's labels."""
    elsewhere: str | None
    """Why the respondents cannot validate this population, or None if they can."""
    distance: float
    """How far the respondents may differ from people with the same attributes, as a standard deviation in log odds."""


def match_pilot(
    file: pl.DataFrame,
    settings: HumansSettings,
    people: PeopleSettings,
    population: Population,
    like: pl.DataFrame,
    notes: list[str],
) -> Pilot:
    """Narrows the respondents, aligns their attributes with the people's, and weights them. It adds to `notes`."""
    path = settings.source if isinstance(settings.source, Path) else None
    answers = [name for coded in settings.answers.values() if (name := same_name(coded.column, file.columns))]
    narrowed = narrow(file, people, population, answers)
    _note_population(narrowed, settings, people)
    file = _with_factors(narrowed.file, like, population)
    aligned, unmatched = align(file, like, like.columns)
    notes += [*narrowed.notes, *(unmatched if path else ())]
    others = file.drop(set(answers))
    aligned = aligned.with_columns(_standard_attributes(others, population.table, like.columns))
    if path != people.source:
        aligned = aligned.with_columns(_lopsided_columns(others, population, like.columns))
    if not aligned.width:
        notes.append("The respondents share no attribute with the people. Name theirs in `humans.columns`.")
    column = settings.weight or (people.weight if path == people.source else None)
    if path is None:
        weights = file["weight"].to_numpy()
    elif column:
        weights = np.nan_to_num(read_weights(file, column, path, ("humans", "weight")))
        notes.append(f"The respondents are weighted by their column {column}.")
    else:
        weights = _raked(aligned, population, notes)
        unused = next((name for name in file.columns if _looks_like_weights(file[name])), None)
        if unused:
            notes.append(f"The respondents' column {unused} is not used as weights. To use it, set `humans.weight`.")
    table = pl.DataFrame({"person": np.arange(file.height), "weight": weights}).with_columns(aligned.get_columns())
    if narrowed.distance:
        notes.append(f"The intervals are widened, since {narrowed.elsewhere}.")
    elif lopsided := _unrepresented(aligned, population.table):
        notes.append(f"The intervals are widened, since {lopsided}.")
        narrowed.elsewhere = lopsided
    return Pilot(narrowed.file, table, narrowed.elsewhere, narrowed.distance)


def _note_population(narrowed: Narrowed, settings: HumansSettings, people: PeopleSettings) -> None:
    """Notes what the study itself shows of whether the respondents are these people."""
    if not settings.same_population:
        narrowed.mark_mismatch("the study says that they are another population", OTHER_PEOPLE)
    if not isinstance(settings.source, Path):
        if people.files() or people.state or people.margins:
            distance = OTHER_PLACE if people.is_us_adults else OTHER_PEOPLE
            narrowed.mark_mismatch("they stand for all US adults, and these people do not", distance)
    elif people.state and find_attribute(narrowed.file, "state") is None and not narrowed.elsewhere:
        narrowed.notes.append("The respondents' file gives no state, so they are taken to live where the people do.")


def _standard_attributes(file: pl.DataFrame, people: pl.DataFrame, named: list[str]) -> list[pl.Series]:
    """The usual demographics and politics that both tables have, though the study names them nowhere.

    They show how a pilot is lopsided, and they keep a claim from depending on which groups the study reports.
    """
    kinds = {_kind(name) for name in named}
    found = []
    for name in sorted(people.columns, key=lambda name: people[name].dtype.is_numeric()):
        if _kind(name) and _kind(name) not in kinds:
            # Nothing asked for this column, so codes that cannot be read are no reason to stop.
            with suppress(InputError):
                for column in align(file, people, [name])[0]:
                    found.append(column)
                    kinds.add(_kind(name))
    return found


def _lopsided_columns(file: pl.DataFrame, population: Population, named: list[str]) -> list[pl.Series]:
    """Further columns to weight by: those with target margins, then those where humans and people differ most."""
    people = population.table
    found = []
    margins = [] if population.fit is None else population.fit["attribute"].to_list()
    for name in people.columns[2:]:
        if (
            name in named
            or _kind(name)
            or not same_name(name, file.columns)
            or not 1 < people[name].n_unique() <= MOST_LEVELS
        ):
            continue
        if (aligned := align(file, people, [name])[0]).width:
            counts, shares = _counts_and_shares(Attribute.of(people[name]), aligned, people)
            if name in margins or _beyond_chance(counts, shares):
                found.append((name in margins, np.abs(counts / counts.sum() - shares).sum(), aligned[name]))
    return [column for *_, column in sorted(found, key=lambda own: own[:2], reverse=True)[:_MOST_OWN_COLUMNS]]


def _kind(name: str) -> str | None:
    """The standard attribute that a column's name refers to, if any."""
    return name if name in LEVELS else attribute_named(name)


def _with_factors(file: pl.DataFrame, like: pl.DataFrame, population: Population) -> pl.DataFrame:
    """The file, with a copy of each column that gives a factor under that factor's placeholder."""
    for factor in [name for name in like.columns if name.startswith("{") and name not in file.columns]:
        if (column := same_name(factor[1:-1], file.columns)) and not same_name(column, population.table.columns):
            file = file.with_columns(file[column].alias(factor))
    return file


def _looks_like_weights(column: pl.Series) -> bool:
    name = plain(column.name)
    return column.dtype.is_numeric() and (name in _WEIGHT_NAMES or "weight" in name)


def _raked(aligned: pl.DataFrame, population: Population, notes: list[str]) -> Floats:
    """Weights that match the population's margins, and any attribute in which the respondents differ beyond chance."""
    people, fit = population.table, population.fit
    margins = [] if fit is None else [fit.select("attribute", "level", "target")]
    varying = [column.name for column in aligned if column.drop_nulls().n_unique() > 1]
    margins = [margin.filter(pl.col("attribute").is_in(varying)) for margin in margins]
    for name in varying:
        if fit is None or name not in fit["attribute"]:
            # The people get every level of a factor equally often.
            like = people if name in people.columns else aligned.select(pl.col(name).unique(), weight=1.0)
            attribute = Attribute.banded(like[name])
            counts, shares = _counts_and_shares(attribute, aligned, like)
            if 1 < len(shares) <= MOST_LEVELS and _beyond_chance(counts, shares):
                levels = pl.Series(name, [*attribute.levels, None]).gather(attribute.codes(aligned))
                aligned = aligned.with_columns(levels)
                margins.append(pl.DataFrame({"attribute": name, "level": attribute.levels, "target": shares}))
    if not any(margin.height for margin in margins):
        return np.ones(aligned.height)
    targets = pl.concat(margins)
    names = ", ".join(targets["attribute"].unique(maintain_order=True))
    notes.append(f"The respondents were raked to the people's {names}.")
    return rake(aligned, targets)


def _counts_and_shares(attribute: Attribute, humans: pl.DataFrame, people: pl.DataFrame) -> tuple[Floats, Floats]:
    """For each level of an attribute, the number of humans who have it and the share of the people."""
    counts = np.bincount(attribute.codes(humans), minlength=attribute.missing + 1)[:-1]
    shares = np.bincount(attribute.codes(people), people["weight"].to_numpy(), attribute.missing + 1)[:-1]
    return counts.astype(float), shares / max(shares.sum(), 1e-12)


def _beyond_chance(counts: Floats, shares: Floats) -> bool:
    """Whether counts differ from the expected shares, by Pearson's test at 1%."""
    expected = (shares * counts.sum()).clip(1e-9)
    return bool(chdtrc(len(counts) - 1, np.sum((counts - expected) ** 2 / expected)) < 0.01)


def _unrepresented(humans: pl.DataFrame, people: pl.DataFrame) -> str | None:
    """A warning if over a fifth of the people are in levels that the humans lack beyond chance, or else None."""
    for name in [name for name in humans.columns if name in people.columns]:
        counts, shares = _counts_and_shares(Attribute.banded(people[name]), humans, people)
        absent = shares[(counts == 0) & (shares * counts.sum() > 5)].sum()
        if absent > 0.2:
            return f"by {name}, {absent:.0%} of these people have nobody like them among the humans"
    return None
