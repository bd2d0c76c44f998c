"""The prompts that living may take, for `estimate`. A user's own world cannot be foreseen."""

from collections.abc import Iterator
from itertools import product

from manyfolk.engine.plan import Plan
from manyfolk.gateway.gateway import Planner
from manyfolk.gateway.question import PLACEBO, Question, Situation
from manyfolk.minds.appraisal import appraisal_questions, prompts_about
from manyfolk.minds.minds import as_memory, stance
from manyfolk.minds.responses import STAGE_POPULATION, STAGES
from manyfolk.minds.words import WORDS
from manyfolk.models.protocol import Choice, Message, Prompt
from manyfolk.worlds.town.decisions import DECISIONS, call_decision

_EVERYDAY = ("hunger", "fatigue", "joy")
_PLAN_WORDS, _STEPS_IN_A_PLAN = 250, 10


def foresee(plan: Plan, planner: Planner) -> Iterator[tuple[Choice | Prompt, bool]]:
    """Each request, and whether it is sure to be made. What a text bears on is unknown until it is appraised."""
    assert plan.stage
    study, town, people = plan.study, plan.stage.town, plan.population.table
    texts = dict.fromkeys(text for step in study.steps if (text := step.tell or step.weather))
    stances = [stance(name, topic) for name, topic in study.topics.items()]

    def of_people(question: Question, surely: bool) -> Iterator[tuple[Choice, bool]]:
        for number, choices in enumerate(planner.foresee(people, question)):
            yield from product(choices, [surely and not number])

    for text in (*texts, *study.topics.values()):
        yield from product(prompts_about(text, appraisal_questions()), [True])
    for decision in stances:
        yield from of_people(decision.question(), True)
    calls = [call_decision(name, call.do) for name, call in town.site.settings.calls.items()] if town else []
    for decision, text in product([*stances, *calls, *(DECISIONS if town else ())], [*texts, PLACEBO] if texts else ()):
        yield from of_people(decision.question(situation=Situation((text,))), False)
    if town:
        by_stage = Planner(STAGE_POPULATION, 0, None)
        for question, surely in _of_stages("raw" in town.site.settings.compare):
            yield from product(by_stage.choices(STAGES, question), [surely])
        yield from _of_spotlight(len(plan.stage.spotlight) * plan.stage.days * len(study.arms) * study.replicates)


def _of_stages(raw: bool) -> Iterator[tuple[Question, bool]]:
    from manyfolk.worlds.town.anchors.raw import raw_questions

    for decision in DECISIONS:
        yield decision.question(WORDS["usual"]), True
        yield from ((decision.question(WORDS["states"][name]), name in _EVERYDAY) for name in decision.states)
        memories = (*decision.memories, WORDS["ordinary_memory"]) if decision.memories else ()
        yield from ((decision.question(as_memory(sentence)), False) for sentence in memories)
    yield from ((question, True) for questions in (raw_questions() if raw else ()) for question in questions)


def _of_spotlight(days: int) -> Iterator[tuple[Choice | Prompt, bool]]:
    """Their words are not known yet, so these stand in for a plan, a thought and the reading of each step."""
    from manyfolk.minds.own_words import THOUGHT_TOKENS
    from manyfolk.worlds.town.plan_reading import READINGS
    from manyfolk.worlds.town.plans import PLAN_TOKENS

    for day in range(days):
        for tokens in (PLAN_TOKENS, THOUGHT_TOKENS):
            yield Prompt((Message("user", "day " * _PLAN_WORDS),), max_tokens=tokens, seed=day), True
        for step, question, order in product(range(_STEPS_IN_A_PLAN), READINGS, range(2)):
            yield (
                question.choice({}, f"{day} {step} I am going to do the next thing", order),
                step < _STEPS_IN_A_PLAN / 2,
            )
