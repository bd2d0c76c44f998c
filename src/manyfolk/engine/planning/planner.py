"""Plans a run. These checks are no part of reading a study, so that every finished run still opens."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from manyfolk.core.errors import InputError
from manyfolk.core.shards import Workers
from manyfolk.engine.feature import Feature, features_of, tables_of
from manyfolk.engine.measures.cards import check_measures
from manyfolk.engine.measures.queries import check_queries
from manyfolk.engine.plan import Plan, group_attribute
from manyfolk.engine.planning.arms import check_arms
from manyfolk.engine.planning.memory import check_memory
from manyfolk.engine.planning.parameter_groups import parameters_of
from manyfolk.engine.planning.placeholders import check_placeholders
from manyfolk.engine.planning.population import population_of
from manyfolk.engine.planning.used_columns import used_columns
from manyfolk.engine.settings.study import StudySettings
from manyfolk.engine.simulation.life import World
from manyfolk.engine.simulation.own_tables import OwnTables
from manyfolk.engine.simulation.setup import WorldInputs, WorldSetup
from manyfolk.people.attributes import Attribute
from manyfolk.people.identifiers import without_identifiers
from manyfolk.predictors.calibrated.finding import find_calibration, find_effect_trust
from manyfolk.predictors.unlearnable import check_learnable
from manyfolk.store.run_folder import RunFolder


@dataclass(frozen=True)
class PlannedRun:
    """The engine's plan, and the study's features, each of which has made its own."""

    plan: Plan
    features: Sequence[Feature[Any]]

    def notes(self) -> list[str]:
        """What the user should know of how the study was understood, besides the notes on its people."""
        return [*self.plan.parameters.notes(), *(note for feature in self.features for note in feature.notes())]


def plan_run(
    study: StudySettings, own_worlds: Sequence[World] = (), workers: Workers = 1, replayed: RunFolder | None = None
) -> PlannedRun:
    """Builds the people and the worlds, and raises `InputError` for anything that could not work."""
    recorded = replayed.about if replayed else None
    calibration = find_calibration(study.model, study.correct, recorded)
    effects = find_effect_trust(study.model, study.correct, calibration, recorded)
    features, parameters = features_of(study), parameters_of(study, own_worlds)
    tables = tables_of(study.registry)
    own_tables = OwnTables(own_worlds, tables)
    check_memory(study, study.people.size or 0, workers)
    with_identifiers = population_of(study, bool(own_worlds))
    for feature in features:
        feature.check(with_identifiers)
    check_placeholders(study)
    check_arms(study, bool(own_worlds))
    if study.model != "none" and study.surrogate and (study.feature_measures or study.lives):
        check_learnable(with_identifiers)
    population = without_identifiers(with_identifiers, used_columns(study))
    check_memory(study, population.table.height, workers)

    groups: Sequence[Attribute] = [
        group_attribute(population.table, name, ("groups", place)) for place, name in enumerate(study.groups)
    ]
    for feature in features:
        groups = feature.groups(population.table, groups)
    setup = None
    if study.lives:
        # A user's own world may read any column. It gets them in memory, and none is written.
        inputs = WorldInputs.of(study, with_identifiers if own_worlds else population, own_worlds)
        worlds = [world for feature in features if (world := feature.world(inputs))]
        handlers = [handler for feature in features if (handler := feature.step_handler(inputs))]
        setup = WorldSetup(inputs, parameters, worlds, handlers, own_tables)
    elif own_worlds:
        raise InputError("No time passes in the worlds. Add a step such as `live: 2 days`.", ("timeline",))

    tables = [*tables, *own_tables.tables.values()]
    plan = Plan(study, own_worlds, parameters, population, groups, tables, setup, calibration, effects)
    for place, feature in enumerate(features):
        feature.prepare(plan, features[:place])
    check_measures(plan)
    check_queries(plan)
    return PlannedRun(plan, features)
