"""The prompts that the social world may need, for an estimate of the cost."""

from itertools import product

from manyfolk.engine.feature import ExpectedPrompts
from manyfolk.engine.plan import Plan
from manyfolk.engine.settings.steps import wording_of
from manyfolk.engine.simulation_cost import spotlight_days
from manyfolk.features.social import writing
from manyfolk.minds.appraisal import appraisal_questions, prompts_about
from manyfolk.predictors.question import PLACEBO

_MESSAGE_WORDS = 25


def message_prompts(plan: Plan) -> ExpectedPrompts:
    """Stand-ins take the place of words that are not written yet."""
    from manyfolk.features.social import readings

    subjects, wording, spotlit_days = plan.study.subjects, wording_of(plan.study.steps), spotlight_days(plan)
    yield from product(writing.stock_requests(subjects, plan.study.seed), [True])
    for number, topic in enumerate([None, *subjects.values()]):
        for day in range(spotlit_days):
            yield writing.request("day " * _MESSAGE_WORDS * 3, "", topic, 0, day), True
        count = writing.VOICES * (2 if topic else 1) + spotlit_days
        texts = [f"{number} {place} {'day ' * _MESSAGE_WORDS}" for place in range(count)]
        asked = [prompt for text in texts for prompt in prompts_about(text, appraisal_questions())]
        for name in ("stance", "agreement", "anger") if topic else ():
            readers = readings.readers(None if name == "stance" else topic)
            beside = {"stance": readings.readers(topic), "agreement": [], "anger": [PLACEBO]}[name]
            asked += readings.choices(wording, [*texts, *beside], readings.question(name, topic or ""), readers)
        yield from product(asked, [True])
        yield from product(readings.choices(wording, texts, readings.flag_question(None), readings.readers()), [False])
