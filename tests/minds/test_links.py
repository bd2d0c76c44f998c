"""Every link of the mind is live: changing it changes what people do."""

from functools import cache

import numpy as np
import pytest
from toy_town import ToyReplicate

from manyfolk.core.clock import DAY, HOUR
from manyfolk.engine.planning.planner import plan_run
from manyfolk.features.town.base_rates.routines import MEAL, SLEEP
from manyfolk.features.town.decisions import MODE, OUT, TownEvents
from manyfolk.features.town.parameters import TownParameters
from manyfolk.minds.appraisal import Appraiser
from manyfolk.minds.emotions import EMOTIONS
from manyfolk.minds.minds import as_news
from manyfolk.minds.parameters import MindParameters
from manyfolk.minds.wording import Wording
from manyfolk.study.study import CheckedStudy

TIGER = "A tiger is loose downtown."
EVENTS = TownEvents(TownParameters())


@cache
def planned(residents=None, halved=None, **topics):
    study = {"people": {"size": 2000, "describe": ["gender"]}, "worlds": {"town": {"residents": residents}}}
    parameters = {f"minds.{halved}": getattr(MindParameters, halved) / 2} if halved else {}
    return plan_run(CheckedStudy.load(study | {"topics": topics, "parameters": parameters}).settings).plan


@pytest.fixture(scope="module")
def begin(tmp_path_factory):
    return lambda **keys: ToyReplicate(planned(**keys), tmp_path_factory.mktemp("cache"))


def summary(replicate):
    trips = replicate.end()
    out = trips.filter(trips["purpose"] != "home")
    planned = replicate.columns["had"].sum(axis=0)
    modes = {mode: (trips["mode"] == mode).sum() + 1 for mode in ("walk", "bike", "bus")}
    return {"out": out.height, "meal": planned[MEAL], "sleep": planned[SLEEP], **modes}


@pytest.fixture(scope="module")
def usual(begin):
    return summary(begin().live(6))


def holding(name, value):
    def hold(replicate):
        replicate.columns[name][:] = value

    return hold


@pytest.mark.parametrize(
    ("column", "value", "outcome", "direction"),
    [
        ("hunger", 0.9, "meal", 1),
        ("fatigue", 0.9, "sleep", 1),
        ("unease", 0.9, "out", -1),
        ("loneliness", 0.9, "out", 1),
        *((emotion, 0.8, "out", 1 if emotion == "joy" else -1) for emotion in EMOTIONS),
        *((f"{factor}_out", -2, "out", -1) for factor in ("attitude", "norm", "control")),
        *((f"{factor}_bike", 3, "bike", 1) for factor in ("attitude", "norm", "control")),
    ],
)
def test_a_state_changes_behaviour(begin, usual, column, value, outcome, direction):
    changed = summary(begin().live(6, holding(column, value)))
    assert direction * np.log(changed[outcome] / usual[outcome]) > 0.04


def test_fear_keeps_people_close_to_home_in_a_town_large_enough_to_show_it(begin):
    errands = [
        begin(residents=40_000).live(9, holding("fear", fear)).end().filter(purpose="errands")["metres"].mean()
        for fear in (0, 0.8)
    ]
    assert errands[1] < 0.95 * errands[0]


def test_needs_grow_interrupt_in_order_and_let_go(begin):
    replicate = begin().live(6)
    columns = replicate.columns
    assert (columns["hunger"] > 0.35).mean() > 0.3
    columns["hunger"][:], columns["fatigue"][:], columns["loneliness"][:] = 1, 1, 1
    awake = (columns["planned"] != SLEEP) & (columns["leader"] < 0)
    replicate.live(1 / 6)
    assert (columns["activity"][awake] == MEAL).mean() > 0.9
    replicate.live(1)
    assert (columns["activity"][awake] == SLEEP).mean() > 0.9
    replicate.live(4)
    assert (columns["activity"] == SLEEP).mean() < 0.2


def test_an_emotion_answers_an_event_and_fades(begin):
    replicate = begin()
    replicate.life.minds.experience(np.arange(10), EVENTS.delayed, replicate.life.second)
    first = replicate.columns["anger"][:11].copy()
    assert first[0] > 0.2 and first[10] == 0
    assert replicate.live(4).columns["anger"][0] == pytest.approx(first[0] / 2, rel=0.01)


@pytest.mark.parametrize(("event", "outcome", "direction"), [(EVENTS.failed[2], "walk", 1), (EVENTS.closed, "out", -1)])
def test_a_memory_changes_behaviour_even_without_its_emotion(begin, usual, event, outcome, direction):
    replicate = begin()
    replicate.life.minds.memory.add(
        replicate.everyone, replicate.life.minds.sentence_number(event.sentence), 1.0, replicate.life.second
    )
    assert direction * np.log(summary(replicate.live(6))[outcome] / usual[outcome]) > 0.05


def test_an_attitude_changes_behaviour(begin, usual):
    assert summary(begin(bikes="cycling").live(6, holding("bikes", 1)))["bike"] > 1.3 * usual["bike"]


def test_neighbours_who_stay_in_keep_the_others_in(begin):
    replicate = begin()
    averse = replicate.everyone % 5 > 0
    replicate.columns["attitude_out"][averse] = -3
    assert replicate.live(10).columns["norm_out"][~averse].mean() < -0.1


def test_a_warning_counts_once_however_it_feels_and_however_often_it_comes(begin, toy_embeddings):
    replicate = begin()
    minds, now, rows = replicate.life.minds, replicate.life.second, replicate.everyone
    minds.see_weather("It is pouring.", now)
    for text in (TIGER, "Flee.", TIGER):
        minds.hear(rows, text, now)
    assert replicate.columns["fear"].min() > 0.5 and not replicate.columns["unease"].any()
    gravest = max(map(minds.caution, (TIGER, "Flee.", "It is pouring.")))
    assert minds.logit_shift(OUT, rows, now) @ [-1, 1] == pytest.approx(gravest, rel=1e-3) and 0.5 < gravest < 1.5
    assert abs(replicate.live(10).columns["norm_out"].mean()) < 0.05


def test_a_harmless_notice_changes_no_trip(begin):
    told = begin()
    told.life.tell_rows(told.everyone, "Apples cost less.")
    assert told.live(6).end().equals(begin().live(6).end())


def test_dearer_fuel_cuts_driving_and_an_event_draws_people_only_while_it_is_fresh(begin, toy_embeddings):
    replicate = begin()
    minds, now, rows = replicate.life.minds, replicate.life.second, replicate.everyone[:1]
    minds.hear(rows, "Fuel is dear.", now)
    minds.hear(rows, "The fair is on today.", now)
    assert np.sign(minds.logit_shift(MODE, rows, now)[0]).tolist() == [0, 0, -1, 0, 0]
    assert minds.logit_shift(OUT, rows, now)[0, 0] > 0.1 and not minds.logit_shift(OUT, rows, now + 4 * DAY).any()


def test_recency_importance_similarity_and_the_days_thought_set_a_memorys_hold(begin, toy_embeddings):
    replicate = begin()
    minds, now, rows = replicate.life.minds, replicate.life.second, np.arange(4)
    minds.hear(rows, TIGER, now)
    replicate.columns["importance"][1] /= 4
    minds.hear(rows[2:3], "What was loose downtown is caught.", now)
    minds.hear(rows[3:], "Apples cost less.", now)

    def staying(later):
        return minds.logit_shift(OUT, rows, now + later) @ [-1, 1]

    warned, careless, relieved, distracted = staying(8 * HOUR)
    assert warned == distracted > 2 * careless > 0 and relieved == 0
    assert staying(0)[0] > warned > staying(DAY)[0] > staying(3 * DAY)[0] == 0
    minds.end_day(now + DAY)
    assert replicate.columns["thought"][0] == minds.sentence_number(as_news(TIGER)) and staying(3 * DAY)[0] > 0


@pytest.mark.parametrize("cue", ["need", "emotion", "memory", "attitude", "caution", "intention"])
def test_a_weight_scales_its_own_kind_of_cue(begin, cue):
    def logit_shift(halved):
        replicate = begin(halved=halved, bikes="cycling")
        minds, now, rows = replicate.life.minds, replicate.life.second, replicate.everyone
        if cue == "intention":
            minds.hear(rows, "Fuel is dear.", now)
        elif cue == "caution":
            minds.see_weather("It is pouring.", now)
        elif cue == "memory":
            minds.memory.add(rows, minds.sentence_number(EVENTS.closed.sentence), 1.0, now)
        for kind, column in (("need", "unease"), ("emotion", "fear")):
            replicate.columns[column][:] = 0.9 * (cue == kind)
        replicate.columns["bikes"] += 0.4 * (cue == "attitude")
        return minds.logit_shift(MODE if cue in ("attitude", "intention") else OUT, rows[:5], now)

    whole = logit_shift(None)
    assert np.abs(whole).max() > 0.05
    assert logit_shift(f"{cue}_weight") == pytest.approx(whole / 2)


def test_a_text_about_money_bears_on_travel_only_if_it_is_about_what_travel_costs():
    class Reader:
        def choose(self, choices, label):
            def answer(choice):
                meant = ("Money", "Neutral", "Yes" if "Petrol" in choice.question else "No")
                return [float(option in meant) for option in choice.options]

            return np.array(list(map(answer, choices)))

    appraiser = Appraiser(Reader(), Wording(0), MindParameters())
    assert [appraiser.appraise(text).subjects["transport"] for text in ("Petrol is up.", "Rents are up.")] == [1, 0]
