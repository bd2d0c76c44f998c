"""The experiments with published results that come with manyfolk, as `tools/choose_known_experiments.py` wrote them."""

import json
from importlib.resources import files

import numpy as np

from manyfolk.evaluation.calibrating import EffectLesson
from manyfolk.predictors.effects.fitting import KnownExperiment
from manyfolk.predictors.effects.stimulus import Stimulus


def shipped_experiments() -> EffectLesson:
    experiments = []
    for row in json.loads((files("manyfolk") / "data" / "known_experiments.json").read_bytes())["experiments"]:
        values = range(len(row["options"])) if row["ordered"] else None
        stimuli = [Stimulus.of(text, row["question"], row["options"], values) for text in row["texts"]]
        experiments.append(KnownExperiment(row["study"], stimuli, np.array(row["means"]), np.array(row["errors"])))
    return EffectLesson(experiments, f"{len(experiments)} real experiments")
