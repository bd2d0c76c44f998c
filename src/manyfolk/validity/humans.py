"""Real answers: read, matched to the population, and split into those that anchor and those that score."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import polars as pl
from pydantic import BeforeValidator, Field, ValidationInfo, WrapValidator

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.errors import InputError, suggest
from manyfolk.core.randomness import uniform
from manyfolk.core.settings import Settings, Text, Words, beside_study
from manyfolk.methods.questions import Item
from manyfolk.people import crosstabs
from manyfolk.people.align import align, find_attribute
from manyfolk.people.files import read_table, read_weights, require_column
from manyfolk.people.labels import same_name
from manyfolk.people.population import Population
from manyfolk.people.raking import rake_to_census
from manyfolk.people.settings import PeopleSettings
from manyfolk.people.states import state_code
from manyfolk.validity.coding import code_answers, code_arms

FOLDS = 5


def _source(value: Any, _: Any, info: ValidationInfo) -> str | Path:
    if not isinstance(value, str | Path) or not str(value).strip():
        raise ValueError(f"Give {crosstabs.SHIPPED} or the path of a file of respondents.")
    return crosstabs.SHIPPED if str(value).casefold() == crosstabs.SHIPPED else beside_study(value, info)


class Coded(Settings):
    column: Text
    recode: dict[Text, Text] = Field(default_factory=dict)
    """From the file's labels to the study's, where they differ."""


CodedColumn = Annotated[Coded, BeforeValidator(lambda value: {"column": value} if isinstance(value, str) else value)]


class HumansSettings(Settings):
    source: Annotated[Literal["ces2020"] | Path, WrapValidator(_source)] = Field(alias="from")
    """A file with one row for each respondent, or `ces2020` for the crosstabs that come with manyfolk."""
    answers: dict[Text, CodedColumn] = Field(min_length=1)
    """For each measure, the column with its answers."""
    weight: Text | None = None
    anchor: int | None = Field(default=None, ge=0)
    """How many respondents, drawn at random, fit the model; the rest score it. By default, they are cross-fitted."""
    arm: CodedColumn | None = None
    """The column that names each respondent's arm, if they took part in the experiment."""
    columns: dict[Text, Text] = Field(default_factory=dict)
    missing: Words = ()
    same_population: bool = True
    """False if they come from another population, place or time. They then anchor, but validate nothing."""


@dataclass(frozen=True)
class Humans:
    """Those who answered one item."""

    table: pl.DataFrame
    """`person`, `weight`, and the attributes that they share with the population, in its labels."""
    file: pl.DataFrame
    """All of their columns, for a `who` condition."""
    answers: Floats
    """[human, option]. A number between two options is split between them."""
    arms: Ints | None

    def __len__(self) -> int:
        return self.table.height

    def __getitem__(self, rows: Ints) -> "Humans":
        arms = None if self.arms is None else self.arms[rows]
        return Humans(self.table[rows], self.file[rows], self.answers[rows], arms)

    def split(self, anchor: int | None, seed: int) -> tuple[Ints, list[tuple[Ints, Ints]]]:
        """The rows that fit the reported estimate, and pairs of rows that fit and rows that score them."""
        order = uniform(self.table["person"].to_numpy(), seed, "anchor").argsort()
        if anchor is not None:
            return order[:anchor], [(order[:anchor], order[anchor:])]
        folds = np.arange(len(order)) % FOLDS
        return order, [(order[folds != fold], order[folds == fold]) for fold in np.unique(folds)]


@dataclass(frozen=True)
class HumanData:
    by_measure: Mapping[str, Humans]
    name: str
    elsewhere: str | None
    """Why they cannot validate this population, if they cannot."""
    notes: tuple[str, ...]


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
    elsewhere = None if settings.same_population else "the study says that they are another population"
    if isinstance(source, Path):
        file = _read_file(source, settings, people, [option for item in items.values() for option in item.options])
        file, elsewhere = _in_states(file, people, elsewhere, notes)
        whole = _weighted(file, source, settings, people, population, like, notes)
    elif people.files() or people.state or people.margins:
        elsewhere = elsewhere or "they stand for all US adults, and these people do not"

    for measure, coded in settings.answers.items():
        key = ("humans", "answers", measure)
        if isinstance(source, Path):
            table, given = whole, file[require_column(file, coded.column, source, key)]
        else:
            file = _shipped(coded.column, settings, key)
            table, given = _weighted(file, None, settings, people, population, like, notes), file["answer"]
        answers = code_answers(given.alias(coded.column), coded.recode, items[measure], key, notes)
        arm = None
        if settings.arm and isinstance(source, Path):
            column = require_column(file, settings.arm.column, source, ("humans", "arm"))
            arm = code_arms(file[column], settings.arm.recode, arms)
        usable = ~np.isnan(answers[:, 0]) & (table["weight"].to_numpy() > 0) & (True if arm is None else arm >= 0)
        humans = Humans(table, file.with_columns(table.drop("person", "weight")), answers, arm)[np.flatnonzero(usable)]
        if len(humans) < 2:
            raise InputError(f"Fewer than two respondents have a usable answer in {coded.column!r}.", key)
        if settings.anchor is not None and settings.anchor >= len(humans):
            raise InputError(
                f"Only {len(humans):,} respondents answered {measure!r}, which leaves none to score. Lower `anchor`, "
                "or remove it to cross-fit.",
                ("humans", "anchor"),
            )
        by_measure[measure] = humans
    name = source.name if isinstance(source, Path) else "the Cooperative Election Study 2020, raked to the census"
    return HumanData(by_measure, name, elsewhere, tuple(dict.fromkeys(notes)))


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
    )


def _in_states(
    file: pl.DataFrame, people: PeopleSettings, elsewhere: str | None, notes: list[str]
) -> tuple[pl.DataFrame, str | None]:
    """A poll of some states is compared with the respondents who live there."""
    if not people.state:
        return file, elsewhere
    if (states := find_attribute(file, "state")) is None:
        notes.append("The respondents' file gives no state, so they are taken to live where the people do.")
        return file, elsewhere
    labels = states.cast(pl.String)
    local = labels.is_in([label for label in labels.drop_nulls().unique() if state_code(label) in people.state])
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
    column = settings.weight or (people.weight if path and path == people.source else None)
    if path is None:
        weights = file["weight"].to_numpy()
    elif column:
        weights = np.nan_to_num(read_weights(file, column, path, ("humans", "weight")))
    elif (raked := rake_to_census(aligned, population)) is not None:
        weights = raked
        unused = " Their column of weights is used only if `humans.weight` names it." * bool(
            same_name("weight", file.columns)
        )
        notes.append(f"The respondents were raked to the population's margins.{unused}")
    else:
        weights = np.ones(file.height)
    return pl.DataFrame({"person": np.arange(file.height), "weight": weights}).hstack(aligned)
