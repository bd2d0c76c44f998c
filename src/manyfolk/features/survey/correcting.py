"""Decides where a model's correction applies: only to kinds of question and population on which it won its test."""

from collections.abc import Sequence

from manyfolk.features.survey.plan import SurveyPlan
from manyfolk.features.survey.script import ScheduledQuestion
from manyfolk.features.survey.study import SurveyStudy
from manyfolk.predictors.correction import POLITICS, CorrectedPredictor, Correction, find_correction, kind_of
from manyfolk.predictors.gateway import Gateway
from manyfolk.predictors.protocol import Predictor


def obstacle(
    correction: Correction, study: SurveyStudy, described: Sequence[str], scheduled: ScheduledQuestion
) -> str | None:
    """The reason why a question is left uncorrected, or None if the correction applies."""
    people, question = study.people, scheduled.question
    trial = correction.trials.get(kind_of(question.options))
    if not study.correct:
        return "the study switches that off"
    if not people.is_us_adults or people.state or people.where or people.margins:
        return "it was tested only on US adults as a whole"
    if not set(POLITICS) <= set(described):
        return "it was tested only with the model told each person's party and ideology"
    # The correction rescales the model's answers, and so would rescale effects, which no test has covered.
    if any(step.tell for step in study.steps) or scheduled.factors or question.recall or scheduled.world_states:
        return "it was not tested with messages, factors, recalled answers or worlds"
    if scheduled.delegated or question.type != "single" or trial is None:
        return "it was not tested on questions of this kind"
    return None if trial.won else "it did not win its test on questions of this kind"


def further_predictors(plan: SurveyPlan, gateway: Gateway, scheduled: ScheduledQuestion) -> list[Predictor]:
    """The predictors that estimate a question beside the raw model, where no humans are fitted."""
    correction = find_correction(gateway.identity)
    if correction and not obstacle(correction, plan.study, plan.population.describe, scheduled):
        return [CorrectedPredictor(gateway, correction)]
    return []
