"""What the engine works out about a run before a model loads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from manyfolk.core.errors import InputError, Key, suggest
from manyfolk.engine.settings.parameters import StudyParameters
from manyfolk.engine.settings.study import StudySettings
from manyfolk.engine.simulation.life import World
from manyfolk.engine.simulation.setup import WorldSetup
from manyfolk.people.attributes import Attribute
from manyfolk.people.country import country_of
from manyfolk.people.labels import same_name
from manyfolk.people.population import Population
from manyfolk.predictors.calibrated.calibration import Calibration
from manyfolk.predictors.effects.sizing import EffectSizer
from manyfolk.predictors.effects.trust import EffectTrust
from manyfolk.store.tables import Table

MOST_GROUP_LEVELS = 200


@dataclass(frozen=True)
class Plan:
    """The people, the subgroups and the worlds of a study. A feature keeps whatever else it plans to itself."""

    study: StudySettings
    own_worlds: Sequence[World]
    """The worlds that the user has written in Python."""
    parameters: StudyParameters
    population: Population
    groups: Sequence[Attribute]
    """The attributes by which results are broken down."""
    tables: Sequence[Table]
    """Every table that the run will write."""
    setup: WorldSetup | None
    """None if no time passes."""
    calibration: Calibration | None
    """What turns the model's reading of a question into a `corrected` estimate, if anything does."""
    effects: EffectTrust | None
    """How far the model's predicted effects count. With none, they stay as the raw model gives them."""

    @cached_property
    def sizer(self) -> EffectSizer:
        """What sizes the effects of texts in the worlds, where the raw model's never count in full."""
        if self.calibration and self.calibration.about.effects:
            return EffectSizer(self.calibration.effect_reader, self.calibration.about.effects)
        return EffectSizer()

    @cached_property
    def country(self) -> str | None:
        return country_of(self.study.people, self.population)

    @cached_property
    def people(self) -> pl.DataFrame:
        """Each person's number, weight and groups."""
        return self.population.table.select("person", "weight", *dict.fromkeys(group.name for group in self.groups))


def group_attribute(
    people: pl.DataFrame, name: str, key: Key, coded: Callable[[pl.Series], Attribute] = Attribute.banded
) -> Attribute:
    """The column that a study names at `key`, if results can be broken down by it."""
    attributes = [column for column in people.columns if column not in ("person", "weight")]
    if (column := same_name(name, attributes)) is None:
        raise InputError(f"The people have no column {name!r}. {suggest(name, attributes)}", key)
    attribute = coded(people[column])
    if not 0 < attribute.missing <= MOST_GROUP_LEVELS:
        message = f"{column!r} has {attribute.missing:,} different values."
        raise InputError(f"{message} Groups need from 1 to {MOST_GROUP_LEVELS}.", key)
    return attribute
