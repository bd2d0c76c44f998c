"""The prompts that people's minds may need in the worlds, for an estimate. A user's own world cannot be foreseen."""

from collections.abc import Sequence
from itertools import product

from manyfolk.engine.attitudes import stance_questions
from manyfolk.engine.feature import ExpectedPrompts
from manyfolk.engine.plan import Plan
from manyfolk.engine.settings.steps import wording_of
from manyfolk.engine.settings.study import StudySettings
from manyfolk.minds.appraisal import appraisal_questions, prompts_about, roughness_question
from manyfolk.minds.minds import stance
from manyfolk.minds.responses import STAGE_POPULATION, STAGES, Decision
from manyfolk.predictors.calibrated.predictor import as_asked
from manyfolk.predictors.planner import PromptPlanner
from manyfolk.predictors.question import PLACEBO, Question


def simulation_prompts(plan: Plan, planner: PromptPlanner) -> ExpectedPrompts:
    """What a text bears on is unknown until the model has read it, so most responses to one are only possible."""
    assert plan.setup
    study, worlds = plan.study, plan.setup.feature_worlds
    texts = dict.fromkeys(step.text for step in study.steps if step.text)
    stances = {name: stance(name, topic) for name, topic in study.subjects.items()}
    for step in study.steps:
        if not step.weather:
            continue
        for text in filter(None, (step.weather, step.paraphrase, step.opposite)):
            yield from product(prompts_about(text, [roughness_question()]), [text in texts])
    others = (*wording_of(study.steps).paraphrases.values(), *_opposites(study), *study.subjects.values())
    for text in (*texts, *others):
        yield from product(prompts_about(text, appraisal_questions()), [text in texts])
    for question in stance_questions(study).values():
        if plan.calibration:
            yield from product(plan.calibration.requests(as_asked(question)), [True])
        else:
            yield from _of_people(plan, planner, question, True)
    decisions = [*stances.values(), *(decision for world in worlds for decision in world.decisions())]
    yield from response_prompts(plan, planner, decisions)
    by_stage = PromptPlanner(STAGE_POPULATION, 0, None)
    for question, surely in (found for world in worlds for found in world.stage_questions()):
        yield from product(by_stage.choices(STAGES, question), [surely])


def response_prompts(plan: Plan, planner: PromptPlanner, decisions: Sequence[Decision]) -> ExpectedPrompts:
    """The prompts that would find how each of the study's texts moves each of these decisions."""
    study, wording = plan.study, wording_of(plan.study.steps)
    texts = dict.fromkeys(step.text for step in study.steps if step.text)
    for decision, text in product(decisions, [*texts, *_opposites(study), PLACEBO] if texts else ()):
        yield from _of_people(plan, planner, decision.question(situation=wording.reading([text])), False)


def spotlight_days(plan: Plan) -> int:
    """How many days spotlight people live, over all arms and replicates."""
    assert plan.setup
    return len(plan.setup.spotlight) * plan.setup.calendar.periods * len(plan.study.arms) * plan.study.replicates


def _of_people(plan: Plan, planner: PromptPlanner, question: Question, surely: bool) -> ExpectedPrompts:
    for number, choices in enumerate(planner.prompts_by_round(plan.population.table, question)):
        yield from product(choices, [surely and not number])


def _opposites(study: StudySettings) -> list[str]:
    return [step.opposite for step in study.steps if step.opposite]
