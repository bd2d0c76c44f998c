"""The people of a study, made fit to live in its worlds."""

from dataclasses import replace

from manyfolk.engine.feature import features_of
from manyfolk.engine.settings.study import StudySettings
from manyfolk.engine.simulation.edits import with_set_values
from manyfolk.people.build import build_population
from manyfolk.people.population import Population


def population_of(study: StudySettings, has_own_worlds: bool = False) -> Population:
    """Builds the people. A world counts each person once, so with worlds they are drawn to equal weights."""
    built = (feature.population(has_own_worlds) for feature in features_of(study))
    population = next(filter(None, built), None) or build_population(study.people, study.seed, unweighted=study.lives)
    return replace(population, reference=with_set_values(population, study.steps)) if study.lives else population
