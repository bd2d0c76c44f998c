"""The attitudes that people begin with on a topic that no question gives them."""

import numpy as np

from manyfolk.core.arrays import Floats
from manyfolk.core.randomness import uniform
from manyfolk.engine.context import RunContext
from manyfolk.engine.settings.study import StudySettings
from manyfolk.engine.simulation.life import ReplicateKey
from manyfolk.minds.minds import stance
from manyfolk.minds.topics import attitudes_behind
from manyfolk.predictors.methods import BASELINE, CORRECTED
from manyfolk.predictors.question import Question


def stance_questions(study: StudySettings) -> dict[str, Question]:
    """Whether people are for or against each such topic."""
    return {name: stance(name, topic.about).question() for name, topic in study.topics.items() if not topic.question}


def predict_attitudes(run: RunContext) -> None:
    """Has those attitudes follow the calibrated prediction. With no calibration, the minds ask the raw model."""
    if not (run.predictors and run.predictors.calibrated):
        return
    study, people, predictor = run.plan.study, run.plan.population.table, run.predictors.calibrated
    questions = stance_questions(study)
    predictor.read_ahead(questions.values())
    chances = {name: predictor.predict(people, question, name).probabilities for name, question in questions.items()}
    from_questions = run.first_attitudes

    def first_attitudes(key: ReplicateKey) -> dict[str, Floats]:
        found = dict(from_questions(key))
        for name, own in chances.items() if key.method != BASELINE else ():
            draws = uniform(np.arange(len(own)), study.seed, "attitude", name, key.replicate)
            found[name] = attitudes_behind(own, draws, scale=False)
        return found

    run.first_attitudes = first_attitudes
    run.attitude_methods |= dict.fromkeys(chances, CORRECTED)
