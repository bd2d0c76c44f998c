"""The worlds of a study and its timeline in them, checked before any model loads."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.calendar import Calendar
from manyfolk.core.clock import DAY, seconds_in
from manyfolk.core.errors import InputError
from manyfolk.core.randomness import uniform
from manyfolk.core.shards import Shards
from manyfolk.engine.settings.parameters import StudyParameters
from manyfolk.engine.settings.study import StudySettings
from manyfolk.engine.settings.worlds import ADD_A_WORLD
from manyfolk.engine.simulation.feature_world import FeatureWorld
from manyfolk.engine.simulation.idle_steps import IdleSteps
from manyfolk.engine.simulation.interventions import Interventions
from manyfolk.engine.simulation.life import Life, Record, ReplicateKey, World
from manyfolk.engine.simulation.methods import WorldMethods
from manyfolk.engine.simulation.own_tables import OwnTables
from manyfolk.engine.simulation.state_measures import StateMeasures
from manyfolk.engine.simulation.step_handler import StepHandler
from manyfolk.minds.minds import ModelServices, initial_column
from manyfolk.minds.wording import Wording
from manyfolk.people.population import Population
from manyfolk.predictors.methods import BASELINE, method_of
from manyfolk.store.tables import Table


@dataclass(frozen=True)
class WorldInputs:
    """What a feature is given to build its world from."""

    study: StudySettings
    population: Population
    calendar: Calendar
    spotlight: Ints
    """The rows of the people who think in their own words."""
    has_own_worlds: bool
    """Whether the user adds worlds, which may respond to anything."""

    @classmethod
    def of(cls, study: StudySettings, population: Population, own_worlds: Sequence[World]) -> "WorldInputs":
        has_own_worlds = bool(own_worlds)
        monthly = study.by_the_month and not has_own_worlds
        calendar = Calendar(study.start, study.times[-1], monthly, _in_rounds(study, own_worlds))
        # The same people are in the spotlight in every arm, and a larger number only adds to them.
        order = uniform(population.table["person"].to_numpy(), study.seed, "spotlight").argsort()
        spotlight = np.sort(order[: None if study.spotlight == "all" else study.spotlight])
        return cls(study, population, calendar, spotlight, has_own_worlds)


def _in_rounds(study: StudySettings, own_worlds: Sequence[World]) -> bool:
    """Whether the worlds take one step a day. Either all of them do, or none."""
    playing = [type(world).__name__ for world in own_worlds if getattr(world, "in_rounds", False)]
    if playing and (study.worlds or len(playing) < len(own_worlds)):
        message = f"{playing[0]} goes in rounds, and another world goes by the clock. Remove it, or `in_rounds`."
        raise InputError(message, ("worlds",) if study.worlds else ())
    for number, step in enumerate(study.steps if playing else ()):
        if seconds_in(step.live or "") % DAY:
            message = f"{playing[0]} plays one round a day. Give whole days, as in `live: 10 days`."
            raise InputError(message, ("timeline", number, "live"))
    return bool(playing)


def _discard(table: str, rows: pl.DataFrame) -> None:
    """Takes the rows of a life that is only tried out."""


def _check_topics(study: StudySettings, without_them: Life) -> None:
    """Each topic becomes two columns, whose names must be new in any letter case, since SQL ignores that."""
    taken = {name.casefold() for name in (*without_them.people.columns, *without_them.columns, *without_them.worded)}
    for name in study.topics:
        for column in (name, initial_column(name)):
            if column.casefold() in taken:
                message = f"People already have a column {column!r}. Give the topic another name."
                raise InputError(message, ("topics", name))
            taken.add(column.casefold())


class WorldSetup:
    """A study's worlds and its steps, checked and ready to begin any replicate. Workers get a copy of it."""

    def __init__(
        self,
        inputs: WorldInputs,
        parameters: StudyParameters,
        worlds: Sequence[FeatureWorld],
        handlers: Sequence[StepHandler],
        own_tables: OwnTables,
    ) -> None:
        study = self.study = inputs.study
        self.calendar, self.spotlight, self.parameters = inputs.calendar, inputs.spotlight, parameters
        self.feature_worlds, self._people, self._own_tables = worlds, inputs.population.table, own_tables
        if not (worlds or inputs.has_own_worlds):
            number = next(number for number, step in enumerate(study.steps) if step.live)
            raise InputError(f"There is no world to live in. {ADD_A_WORLD}", ("timeline", number, "live"))
        trial = ReplicateKey(study.arms[0], 0, BASELINE)
        if study.topics:
            _check_topics(study, self._begin(trial, {}, None, _discard, {}, Shards()))
        life = self.begin(trial, None)
        self.interventions = Interventions(study, worlds, handlers)
        self.interventions.check(life)
        self.state_measures = StateMeasures(study, life)
        idle = IdleSteps(study, life, worlds, inputs.population.describe, inputs.has_own_worlds)
        idle.check()
        of_features = [n for n in range(len(study.steps)) if any(handler.needs_a_model(n) for handler in handlers)]
        self.needing_a_model = sorted({*idle.needing_a_model(), *of_features})
        """The numbers of the steps that have no text, and yet do nothing with no model."""
        self._states = [*(life.columns.keys() - life.private), *life.worded, *map(initial_column, study.topics)]
        self._states += study.all_worlds.states

    def worlds_in(self, key: ReplicateKey) -> list[World]:
        """A replicate's worlds, in the order in which they take their turns."""
        return [*self.feature_worlds, *self.parameters.own_worlds(key.arm, key.replicate)]

    def replicate_keys(self, has_model: bool) -> list[ReplicateKey]:
        """The replicates by the leading method, and then those that are only compared with them."""
        study, worlds = self.study, self.study.all_worlds
        leading = method_of(model=has_model, humans=bool(worlds.anchored))
        keys = [ReplicateKey(arm, replicate, leading) for arm in study.arms for replicate in range(study.replicates)]
        compared = [method for block in worlds.blocks.values() for method in block.compared_methods if has_model]
        return keys + [ReplicateKey(study.arms[0], 0, method) for method in dict.fromkeys(compared)]

    def methods(
        self, has_model: bool, of_topics: Mapping[str, str], measured: Sequence[str], tables: Collection[Table]
    ) -> WorldMethods:
        """`of_topics` has the method of each topic's first attitudes. `measured` are further measures."""
        worlds = self.study.all_worlds
        names = [*self._states, *worlds.measures, *worlds.series, *measured]
        return WorldMethods(self.study, has_model, names, of_topics, tables)

    def begin(
        self,
        key: ReplicateKey,
        services: ModelServices | None,
        record: Record = _discard,
        attitudes: Mapping[str, Floats] = {},
        shards: Shards = Shards(),
    ) -> Life:
        """A replicate at its first moment, with every world started."""
        return self._begin(key, self.study.subjects, services, record, attitudes, shards)

    def services_in(self, key: ReplicateKey, services: ModelServices | None) -> ModelServices | None:
        """The models as a replicate uses them: none for a baseline, and otherwise with the replicate's wording."""
        if services is None or key.method == BASELINE:
            return None
        number = Wording.number_in(key.replicate) if self.study.replicates > 1 else None
        return replace(services, wording=replace(services.wording, number=number))

    def _begin(
        self,
        key: ReplicateKey,
        topics: Mapping[str, str],
        services: ModelServices | None,
        record: Record,
        attitudes: Mapping[str, Floats],
        shards: Shards,
    ) -> Life:
        parameters, seed = self.parameters.in_arm(key.arm, key.replicate), self.study.seed
        life = Life(
            self._people, key, seed, self.calendar, topics, services, record, shards, parameters, self._own_tables
        )
        life.minds.start(life.size, attitudes)
        life.minds.decisions += [decision for world in self.feature_worlds for decision in world.decisions()]
        for world in self.worlds_in(key):
            world.start(life)
        return life
