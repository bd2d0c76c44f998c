"""Shows a population in the terminal, and saves it."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import polars as pl

from manyfolk.cli.app import say, show_table
from manyfolk.core.errors import InputError
from manyfolk.people.attributes import Attribute
from manyfolk.people.identifiers import without_identifiers
from manyfolk.people.pool import PoolAbout, save_pool
from manyfolk.people.population import Population
from manyfolk.store.export import flat, write_csv

_MOST_LEVELS = 12
_PrintedRow = tuple[str, str, str, str]
"""The attribute, level, share and target in one row of the printed table."""


def show_population(population: Population) -> None:
    """Prints each attribute's shares beside any targets, a sample persona and the population's notes."""
    table, fit = population.table, population.fit
    say(population.counted)
    rows = [] if fit is None else _margin_rows(fit)
    for name in population.describe:
        if fit is None or name not in fit["attribute"]:
            rows += _attribute_rows(table, name)
    show_table(("attribute", "level", "share", "target"), rows, text_columns=2)
    if fit is not None:
        say(f"The largest gap to a target is {np.abs(fit['achieved'] - fit['target']).max() * 100:.2f} points.")
    persona = population.persona
    known_attributes = table.select(
        pl.sum_horizontal(pl.col(name).is_not_null() for name in population.describe)
    ).to_series()
    say(f"The model is told, for example: {persona.text(table.row(known_attributes.arg_max() or 0, named=True))}")
    for note in population.notes:
        say(note)


def save_people(population: Population, file: Path, used: Collection[str] = ()) -> None:
    """Saves people as CSV or as a pool. Columns that identify them are left out, unless described or `used`."""
    notes_before = len(population.notes)
    population = without_identifiers(population, used)
    people = population.table.drop("person")
    if file.suffix == ".csv":
        try:
            write_csv(flat(people), file)
        except OSError as error:
            raise InputError(f"{file} was not written: {error}. Give another name.") from None
    else:
        about = PoolAbout(
            population.name, population.describe, population.notes, population.synthetic, population.model_labelled
        )
        save_pool(people, about, file)
    for note in population.notes[notes_before:]:
        say(note)


def _margin_rows(fit: pl.DataFrame) -> list[_PrintedRow]:
    rows = []
    for margin in fit.partition_by("attribute", maintain_order=True):
        levels = [(level, f"{achieved:.1%}", f"{target:.1%}") for _, level, target, achieved in margin.iter_rows()]
        rows += _rows(margin["attribute"][0], levels, margin["achieved"].to_list())
    return rows


def _attribute_rows(people: pl.DataFrame, name: str) -> list[_PrintedRow]:
    """The rows for an attribute that has no target."""
    attribute = Attribute.banded(people[name])
    weights = people["weight"].to_numpy()
    shares = np.bincount(attribute.codes(people), weights, attribute.missing + 1) / weights.sum()
    present = [(level, share) for level, share in zip((*attribute.levels, "(unknown)"), shares, strict=True) if share]
    return _rows(name, [(level, f"{share:.1%}", "") for level, share in present], [share for _, share in present])


def _rows(name: str, levels: list[tuple[str, str, str]], shares: list[float]) -> list[_PrintedRow]:
    """One attribute's rows, with its name in the first. Of many levels, only the five largest are kept."""
    if len(levels) > _MOST_LEVELS:
        largest = np.argsort(shares)[::-1][:5]
        levels = [*(levels[place] for place in largest), (f"and {len(levels) - len(largest)} more", "", "")]
    return [(name if place == 0 else "", *level) for place, level in enumerate(levels)]
