"""The prompts that the social world may need, for an estimate of the cost."""

from manyfolk.engine.feature import ExpectedPrompts
from manyfolk.engine.plan import Plan
from manyfolk.engine.settings.steps import wording_of
from manyfolk.engine.simulation_cost import spotlight_days
from manyfolk.features.social import writing
from manyfolk.minds.appraisal import appraisal_questions, prompts_about
from manyfolk.predictors.question import PLACEBO

_MESSAGE_WORDS = 25


def message_prompts(plan: Plan) -> ExpectedPrompts:
    """The prompts that write and read messages. Filler text stands for messages that are not written yet."""
    from manyfolk.features.social import readings

    subjects = plan.study.subjects
    wording = wording_of(plan.study.steps)
    spotlit_days = spotlight_days(plan)
    yield from ((prompt, True) for prompt in writing.stock_requests(subjects, plan.study.seed))
    for number, topic in enumerate([None, *subjects.values()]):
        for day in range(spotlit_days):
            yield writing.request("day " * _MESSAGE_WORDS * 3, "", topic, 0, day), True
        count = writing.VOICES * (2 if topic else 1) + spotlit_days
        texts = [f"{number} {place} {'day ' * _MESSAGE_WORDS}" for place in range(count)]
        asked = [prompt for text in texts for prompt in prompts_about(text, appraisal_questions())]
        if topic:
            for name, beside in {"stance": readings.readers(topic), "agreement": [], "anger": [PLACEBO]}.items():
                readers = readings.readers(None if name == "stance" else topic)
                asked += readings.choices(wording, [*texts, *beside], readings.question(name, topic), readers)
        yield from ((choice, True) for choice in asked)
        flagging = readings.choices(wording, texts, readings.flag_question(None), readings.readers())
        yield from ((choice, False) for choice in flagging)
