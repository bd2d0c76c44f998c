"""The prompts that living may take, for `estimate`. A user's own world cannot be foreseen."""

from collections.abc import Iterator
from itertools import product

from manyfolk.engine.plan import Plan
from manyfolk.gateway.gateway import Planner
from manyfolk.gateway.question import PLACEBO, Question
from manyfolk.minds.appraisal import appraisal_questions, prompts_about, roughness_question
from manyfolk.minds.minds import stance
from manyfolk.minds.responses import STAGE_POPULATION, STAGES
from manyfolk.models.protocol import Choice, Message, Prompt
from manyfolk.worlds.town.decisions import call_decision

_PLAN_WORDS, _STEPS_IN_A_PLAN, _MESSAGE_WORDS = 250, 10, 25
Foreseen = Iterator[tuple[Choice | Prompt, bool]]


def foresee(plan: Plan, planner: Planner) -> Foreseen:
    """Each request, and whether it is sure to be made. What a text bears on is unknown until it is appraised."""
    assert plan.stage
    study, stage, wording, people = plan.study, plan.stage, plan.script.wording, plan.population.table
    texts = dict.fromkeys(step.text for step in study.steps if step.text)
    stances = {name: stance(name, topic) for name, topic in study.subjects.items()}

    def of_people(question: Question, surely: bool) -> Foreseen:
        for number, choices in enumerate(planner.foresee(people, question)):
            yield from product(choices, [surely and not number])

    opposites = [step.opposite for step in study.steps if step.opposite]
    for text in [
        text for step in study.steps if step.weather for text in (step.weather, step.paraphrase, step.opposite) if text
    ]:
        yield from product(prompts_about(text, [roughness_question()]), [text in texts])
    others = (*wording.paraphrases.values(), *opposites, *study.subjects.values())
    for text in (*texts, *others):
        yield from product(prompts_about(text, appraisal_questions()), [text in texts])
    for name in [name for name, topic in study.topics.items() if not topic.question]:
        yield from of_people(stances[name].question(), True)
    decisions = [*stances.values(), *(decision for world in stage.built_in for decision in world.decisions())]
    if stage.town:
        decisions += [call_decision(name, call.do) for name, call in stage.town.site.settings.calls.items()]
    for decision, text in product(decisions, [*texts, *opposites, PLACEBO] if texts else ()):
        yield from of_people(decision.question(situation=wording.reading([text])), False)
    by_stage = Planner(STAGE_POPULATION, 0, None)
    for question, surely in (found for world in stage.built_in for found in world.stage_questions()):
        yield from product(by_stage.choices(STAGES, question), [surely])
    spotlit_days = len(stage.spotlight) * stage.calendar.periods * len(study.arms) * study.replicates
    yield from _of_spotlight(spotlit_days) if stage.town else ()
    yield from _of_messages(plan, spotlit_days) if stage.social else ()


def _of_messages(plan: Plan, spotlit_days: int) -> Foreseen:
    """Stand-ins take the place of words that are not written yet."""
    from manyfolk.worlds.social import readings, writing

    subjects, wording = plan.study.subjects, plan.script.wording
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


def _of_spotlight(days: int) -> Foreseen:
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
