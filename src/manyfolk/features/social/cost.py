"""The prompts that the social world may need, for an estimate of the cost."""

from manyfolk.engine.feature import ExpectedPrompts
from manyfolk.engine.plan import Plan
from manyfolk.engine.settings.steps import wording_of
from manyfolk.engine.simulation_cost import spotlight_days
from manyfolk.features.social import writing
from manyfolk.minds.appraisal import FEELING, prompts_about
from manyfolk.minds.persuasion import on_topic
from manyfolk.predictors.backends.protocol import Request
from manyfolk.predictors.effects.reader import with_bland
from manyfolk.predictors.question import PLACEBO

_MESSAGE_WORDS = 25


def message_prompts(plan: Plan, daily_messages: float) -> ExpectedPrompts:
    """The prompts that write and read messages. Filler text stands for messages that are not written yet."""
    from manyfolk.features.social import readings

    subjects = plan.study.subjects
    wording = wording_of(plan.study.steps)
    spotlit_days = spotlight_days(plan)
    yield from ((prompt, True) for prompt in writing.stock_requests(subjects, plan.study.seed))
    for number, topic in enumerate([None, *subjects.values()]):
        for day in range(spotlit_days):
            yield writing.request("day " * _MESSAGE_WORDS * 3, "", topic, 0, day), True
        replies = round(spotlit_days * daily_messages / (len(subjects) + 1))
        for place in range(replies):
            yield writing.reply_request("day " * _MESSAGE_WORDS * 3, "", "day " * _MESSAGE_WORDS, topic, 0, place), True
        count = writing.VOICES * (2 if topic else 1) + spotlit_days + replies
        texts = [f"{number} {place} {'day ' * _MESSAGE_WORDS}" for place in range(count)]
        asked: list[Request] = [prompt for text in (*texts, PLACEBO) for prompt in prompts_about(text, [FEELING])]
        if topic:
            asked += readings.choices(wording, [*texts, *readings.barest(topic)], readings.question("stance", topic))
            asked += plan.sizer.reader.requests(with_bland([on_topic(text, topic) for text in texts]))
        yield from ((choice, True) for choice in asked)
        flagging = readings.choices(wording, texts, readings.flag_question(None))
        yield from ((choice, False) for choice in flagging)
