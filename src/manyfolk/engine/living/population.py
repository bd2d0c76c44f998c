"""The people of a study, made fit to live in its worlds."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from manyfolk.core.errors import InputError
from manyfolk.engine.living.edits import with_set_values
from manyfolk.people.build import build_population
from manyfolk.people.households import household_column
from manyfolk.people.labels import same_name
from manyfolk.people.population import Population
from manyfolk.study.schema import StudySettings
from manyfolk.worlds.life import World


def population_of(study: StudySettings, own_worlds: Sequence[World] = ()) -> Population:
    """A world counts each person once in its taxes, roads and crowds, so its people are drawn to equal weights."""
    if not study.lives:
        return build_population(study.people, study.seed)
    if study.worlds and study.worlds.social and study.worlds.social.edges:
        population = _with_own_ties(study, own_worlds)
    else:
        population = build_population(study.people, study.seed, unweighted=True)
    if study.people.size and study.worlds and study.worlds.town:
        _check_households(population.table)
    return replace(population, reference=with_set_values(population, study.steps))


def _with_own_ties(study: StudySettings, own_worlds: Sequence[World]) -> Population:
    """An edge list has each person once, so those whom it names cannot be drawn again or left out."""
    assert study.worlds and study.worlds.social
    population = build_population(study.people, study.seed, unweighted=bool(study.people.size))
    by_number = (study.worlds.social.id or "person").casefold() == "person"
    if study.people.size and by_number and not population.synthetic and "file_person" not in population.table.columns:
        raise InputError(
            "`edges` names people by their rows, and `size` draws them anew, in another order. Remove `size`.",
            ("people", "size"),
        )
    if population.table["weight"].n_unique() == 1:
        return population
    if own_worlds or study.worlds.names != ["social"]:
        raise InputError(
            "These people have unequal weights, and a world counts each person once. They cannot be drawn by weight, "
            "since the ties in `edges` name them. Remove `people.weight` and `people.margins`, or remove `edges` to "
            "have ties generated, or leave the social world as the only one.",
            ("worlds", "social", "edges"),
        )
    note = "Each person lives once, with the ties that the study gives them. Their weights count in the averages."
    return replace(population, notes=(*population.notes, note))


def _check_households(people: pl.DataFrame) -> None:
    column = same_name("household", people.columns)
    if column and people[column].count() and not household_column(people):
        raise InputError(
            f"A town reads {column!r} as the household that each person lives in, and it has too few values for "
            "that. Rename the column.",
            ("people",),
        )
