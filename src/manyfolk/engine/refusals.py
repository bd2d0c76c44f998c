"""Refuses a study that is well formed, but would run without doing what it says.

These checks belong to planning a run, and not to reading a study, so that every finished run still opens.
"""

from collections.abc import Sequence

from manyfolk.gateway.unlearnable import check_learnable
from manyfolk.people.population import Population
from manyfolk.study.arms import check_arms
from manyfolk.study.blanks import check_blanks
from manyfolk.study.schema import StudySettings
from manyfolk.worlds.life import World


def check_design(study: StudySettings, population: Population, own_worlds: Sequence[World]) -> None:
    check_blanks(study)
    check_arms(study, bool(own_worlds))
    if study.model != "none" and study.surrogate and (study.items or study.lives):
        check_learnable(population)
