"""Reads a study's humans, and matches them to its population."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from manyfolk.core.errors import InputError, suggest
from manyfolk.methods.questions import Item
from manyfolk.people import crosstabs
from manyfolk.people.align import find_attribute
from manyfolk.people.files import read_table, require_column
from manyfolk.people.population import Population
from manyfolk.people.settings import PeopleSettings
from manyfolk.validity.coding import code_answers, code_arms
from manyfolk.validity.humans import HumanData, Humans, HumansSettings
from manyfolk.validity.pilot import match_pilot


def read_humans(
    settings: HumansSettings,
    items: Mapping[str, Item],
    arms: Sequence[str],
    people: PeopleSettings,
    population: Population,
    like: pl.DataFrame,
) -> HumanData:
    """`like` has a column of the population's values for each attribute and factor that the humans might share."""
    source, notes, by_measure = settings.source, list[str](), {}
    if isinstance(source, Path):
        file = _read_file(source, settings, people, [option for item in items.values() for option in item.options])
        pilot = match_pilot(file, settings, people, population, like, notes)

    for measure, coded in settings.answers.items():
        key = ("humans", "answers", measure)
        if isinstance(source, Path):
            given = pilot.file[require_column(pilot.file, coded.column, source, key)]
            _refuse_leak(given, pilot.file, like.columns, key)
        else:
            pilot = match_pilot(_shipped(coded.column, settings, key), settings, people, population, like, notes)
            given = pilot.file["answer"]
        file, table = pilot.file, pilot.table
        answers = code_answers(given.alias(coded.column), coded.recode, items[measure], key, notes)
        arm = None
        if settings.arm and isinstance(source, Path):
            column = require_column(file, settings.arm.column, source, ("humans", "arm"))
            arm = code_arms(file[column], settings.arm.recode, arms)
        usable = ~np.isnan(answers[:, 0]) & (table["weight"].to_numpy() > 0) & (True if arm is None else arm >= 0)
        humans = Humans(table, file.with_columns(table.drop("person", "weight")), answers, arm)[np.flatnonzero(usable)]
        if len(humans) < 2:
            raise InputError(f"Fewer than two respondents have a usable answer in {coded.column!r}.", key)
        if settings.anchor is not None and len(humans) - settings.anchor < 2:
            raise InputError(
                f"Only {len(humans):,} respondents answered {measure!r}, which leaves fewer than two to score. Lower "
                "`anchor`, or remove it to cross-fit.",
                ("humans", "anchor"),
            )
        by_measure[measure] = humans
    name = source.name if isinstance(source, Path) else crosstabs.NAME
    return HumanData(by_measure, name, pilot.elsewhere, tuple(dict.fromkeys(notes)))


def _refuse_leak(answers: pl.Series, file: pl.DataFrame, attributes: Sequence[str], key: tuple[str, ...]) -> None:
    for attribute in attributes:
        if (known := find_attribute(file, attribute)) is not None and known.equals(answers):
            raise InputError(
                f"The column {answers.name!r} also gives the people's {attribute}, so each answer would predict "
                f"itself. Leave {attribute} out of `groups` and `people.describe`.",
                key,
            )


def _shipped(column: str, settings: HumansSettings, key: tuple[str, ...]) -> pl.DataFrame:
    for name in ("weight", "arm", "columns"):
        if getattr(settings, name):
            raise InputError(f"`{name}` is for a file of respondents. Remove it.", ("humans", name))
    if column not in crosstabs.shipped_questions():
        raise InputError(f"ces2020 has no question {column!r}. {suggest(column, crosstabs.shipped_questions())}", key)
    return crosstabs.shipped_respondents(column)


def _read_file(path: Path, settings: HumansSettings, people: PeopleSettings, options: list[str]) -> pl.DataFrame:
    same = path == people.source
    recoded = [label for coded in settings.answers.values() for label in coded.recode]
    return read_table(
        path,
        key=("humans", "from"),
        columns={**(people.columns if same else {}), **settings.columns},
        missing=(*(people.missing if same else ()), *settings.missing),
        keep_labels=options + recoded,
        expected=[coded.column for coded in settings.answers.values()],
    )
