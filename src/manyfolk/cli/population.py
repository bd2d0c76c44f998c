"""Shows a population in the terminal, and saves it."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import polars as pl

from manyfolk.cli.app import say, show_table
from manyfolk.core.errors import InputError
from manyfolk.people.attributes import Attribute
from manyfolk.people.identifiers import without_identifiers
from manyfolk.people.persona import Persona
from manyfolk.people.pool import PoolAbout, save_pool
from manyfolk.people.population import Population
from manyfolk.store.export import flat, write_csv

_MOST_LEVELS = 12


def show_population(population: Population) -> None:
    table, fit = population.table, population.fit
    say(population.counted)
    rows, weights = [], table["weight"].to_numpy()
    for margin in fit.partition_by("attribute", maintain_order=True) if fit is not None else ():
        levels = [(level, f"{achieved:.1%}", f"{target:.1%}") for _, level, target, achieved in margin.iter_rows()]
        rows += _rows(margin["attribute"][0], levels, margin["achieved"].to_list())
    for name in population.describe:
        if fit is None or name not in fit["attribute"]:
            attribute = Attribute.banded(table[name])
            shares = np.bincount(attribute.codes(table), weights, attribute.missing + 1) / weights.sum()
            present = [
                (level, share) for level, share in zip((*attribute.levels, "(unknown)"), shares, strict=True) if share
            ]
            rows += _rows(
                name, [(level, f"{share:.1%}", "") for level, share in present], [share for _, share in present]
            )
    show_table(("attribute", "level", "share", "target"), rows, words=2)
    if fit is not None:
        say(f"The largest gap to a target is {np.abs(fit['achieved'] - fit['target']).max() * 100:.2f} points.")
    persona = Persona.of(population.reference, population.describe)
    known = table.select(pl.sum_horizontal(pl.col(name).is_not_null() for name in population.describe)).to_series()
    say(f"The model is told, for example: {persona.text(table.row(known.arg_max() or 0, named=True))}")
    for note in population.notes:
        say(note)


def save_people(population: Population, file: Path, used: Collection[str] = ()) -> None:
    """Columns that identify people are left out, unless they are described or `used`."""
    shown, population = population.notes, without_identifiers(population, used)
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
    for note in population.notes[len(shown) :]:
        say(note)


def _rows(name: str, levels: list[tuple[str, str, str]], shares: list[float]) -> list[tuple[str, str, str, str]]:
    if len(levels) > _MOST_LEVELS:
        largest = np.argsort(shares)[::-1][:5]
        levels = [*(levels[place] for place in largest), (f"and {len(levels) - len(largest)} more", "", "")]
    return [(name if place == 0 else "", *level) for place, level in enumerate(levels)]
