"""Gathers the groups of parameters: those of people's minds, and each feature's."""

from collections.abc import Iterable, Sequence
from typing import Any

from manyfolk.engine.feature import Feature, features_of
from manyfolk.engine.settings.parameters import StudyParameters
from manyfolk.engine.settings.study import StudySettings
from manyfolk.engine.simulation.life import World
from manyfolk.minds.parameters import MindParameters


def every_group(registry: Iterable[type[Feature[Any]]]) -> dict[str, Any]:
    """All the groups that a study could use, with their defaults, by prefix."""
    groups: dict[str, Any] = {"minds": MindParameters()}
    for feature in registry:
        groups |= feature.parameter_groups
    return groups


def parameters_of(study: StudySettings, own_worlds: Sequence[World] = ()) -> StudyParameters:
    """The groups that a study uses, with the values that it gives them in each arm."""
    groups: dict[str, Any] = {"minds": MindParameters()} if study.lives else {}
    for feature in features_of(study):
        groups |= feature.parameters()
    return StudyParameters(study, groups, every_group(study.registry), own_worlds)
