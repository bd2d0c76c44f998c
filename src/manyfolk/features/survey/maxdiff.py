"""The design of a MaxDiff."""

import numpy as np

from manyfolk.core.arrays import Ints
from manyfolk.core.randomness import generator
from manyfolk.features.survey.questions import QuestionSettings
from manyfolk.stats.preferences import balanced_sets

VERSIONS = 20


def design_of(name: str, question: QuestionSettings) -> Ints:
    """[version, set, place]: the options shown. It ignores the seed, so that a fielded design suits every run."""
    options = len(question.options)
    size = question.set_size or (4 if options > 4 else 3)
    return np.array([balanced_sets(options, size, generator("maxdiff", name, version)) for version in range(VERSIONS)])
