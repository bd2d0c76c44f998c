"""The prompts that a town may need besides those of its decisions, for an estimate of the cost."""

from itertools import product

from manyfolk.engine.feature import ExpectedPrompts
from manyfolk.engine.plan import Plan
from manyfolk.engine.simulation_cost import spotlight_days, texts_read
from manyfolk.features.town.plan_reading import READINGS
from manyfolk.features.town.plans import PLAN_TOKENS
from manyfolk.features.town.settings import TownSettings
from manyfolk.minds.appraisal import prompts_about, urging_question
from manyfolk.minds.own_words import THOUGHT_TOKENS
from manyfolk.predictors.backends.protocol import Message, Prompt

_PLAN_WORDS, _STEPS_IN_A_PLAN = 250, 10


def town_prompts(plan: Plan, settings: TownSettings) -> ExpectedPrompts:
    """The prompts for a town's prompted activities and spotlight people, each with whether it is sure to be asked."""
    urged = [urging_question(activity.do) for activity in settings.prompted_activities.values()]
    for text, step, surely in texts_read(plan.study):
        yield from product(prompts_about(text, urged), [surely and bool(step.tell)])
    yield from _spotlight_prompts(spotlight_days(plan))


def _spotlight_prompts(days: int) -> ExpectedPrompts:
    """Stand-ins for each spotlight day's plan, thought and readings of steps, whose words are not known yet."""
    for day in range(days):
        for tokens in (PLAN_TOKENS, THOUGHT_TOKENS):
            yield Prompt((Message("user", "day " * _PLAN_WORDS),), max_tokens=tokens, seed=day), True
        for step, question, order in product(range(_STEPS_IN_A_PLAN), READINGS, range(2)):
            yield (
                question.choice({}, f"{day} {step} I am going to do the next thing", order),
                step < _STEPS_IN_A_PLAN / 2,
            )
