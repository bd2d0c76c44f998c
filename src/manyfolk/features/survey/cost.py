"""The prompts that a survey may need, for an estimate of the cost."""

import numpy as np
import polars as pl

from manyfolk.core.randomness import generator
from manyfolk.engine.feature import ExpectedPrompts
from manyfolk.features.survey.free_text import writers
from manyfolk.features.survey.open_answers import likely_coding
from manyfolk.features.survey.plan import SurveyPlan
from manyfolk.features.survey.script import DrawnAnswers
from manyfolk.features.survey.stimuli import ItemStimuli
from manyfolk.features.survey.versions import every_version
from manyfolk.predictors.calibrated.predictor import as_asked
from manyfolk.predictors.planner import PromptPlanner


def survey_prompts(plan: SurveyPlan, planner: PromptPlanner) -> ExpectedPrompts:
    """The prompts that a survey may need, each with whether it is certain to be asked.

    States and earlier answers are not known yet, so they are spread evenly, which needs the most prompts.
    """
    study = plan.study
    size = (study.replicates, plan.people.height)
    drawn: DrawnAnswers = {}
    for scheduled in plan.script.schedule:
        for name, levels in scheduled.states.items():
            states = generator("estimate", name).integers(len(levels), size=size)
            drawn |= {(arm, name, scheduled.time): states for arm in study.arms}
        for item in scheduled.items:
            for request in plan.requests(scheduled, item):
                rows = plan.rows(scheduled, request.arm or study.arms[0], drawn)[request.rows]
                rows = rows.with_columns(pl.col(name).fill_null(values[0]) for name, values in scheduled.pipes.items())
                for number, choices in enumerate(planner.prompts_by_round(rows, request.question)):
                    yield from ((choice, number == 0) for choice in choices)
            if plan.calibration:
                for question in every_version(plan.neutral_question(scheduled, item), scheduled):
                    yield from ((request, True) for request in plan.calibration.requests(as_asked(question)))
            if plan.calibration and plan.reads_effects(scheduled):
                stimuli, reader = ItemStimuli(plan, scheduled, item), plan.calibration.effect_reader
                yield from ((request, True) for request in reader.requests(list(stimuli)))
                of_states = [
                    stimuli.of_state(own) for sentences in scheduled.world_states.values() for own in sentences
                ]
                yield from ((request, False) for request in reader.requests(of_states))
            answers = generator("estimate", item.measure).integers(len(item.options), size=size)
            drawn |= {(arm, item.measure, scheduled.time): answers.astype(np.int8) for arm in study.arms}
        if scheduled.question.type == "text":
            asked = writers(plan, planner.persona, scheduled, drawn)
            yield from ((writer.prompt, True) for writer in asked)
            yield from ((request, True) for request in likely_coding(plan, scheduled, len(asked)))
