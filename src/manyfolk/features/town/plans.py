"""Spotlight people plan their day and reflect on it in their own words, and then do as they planned."""

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.clock import DAWN, DAY, HOUR
from manyfolk.core.randomness import pick
from manyfolk.engine.simulation.life import Life
from manyfolk.features.town.base_rates.base_rates import BaseRates
from manyfolk.features.town.base_rates.routines import (
    ACTIVITIES,
    LEISURE,
    MEAL,
    SLEEP,
    SLOT_MINUTES,
    SLOTS,
    STUDY,
    WORK,
)
from manyfolk.features.town.decisions import ACTIVITY, FAR, KIND, MODE, WORDS
from manyfolk.features.town.habits import habitual_draw
from manyfolk.features.town.plan_reading import MOST_STEPS, read_meanings, read_steps
from manyfolk.features.town.whereabouts import AT_HOME, NO_WISH
from manyfolk.minds.own_words import OwnWords
from manyfolk.minds.responses import Decision, bounded
from manyfolk.predictors.backends.protocol import Message, Missing, Prompt
from manyfolk.predictors.gateway import Gateway
from manyfolk.predictors.question import fill
from manyfolk.stats.logits import centred_logits, from_logits

_PLAN = WORDS["plan"]
PLAN_TOKENS = 160
_OWN = (FAR, MODE)
"""The decisions that a plan leaves open."""
_MEALS = ((14, 21, 17), (25, 35, 29))
"""For lunch and for dinner: the earliest slot, the latest, and the slot to use if the routine has no meal then."""
_LONGEST_MEAL = HOUR


def clock_time(since_dawn: int) -> str:
    """The time of day, such as `07:30`, that is so many seconds after dawn."""
    return "{:02}:{:02}".format(*divmod((since_dawn + DAWN) % DAY // 60, 60))


def _waking_hours(day: Ints) -> tuple[int, int]:
    """When someone gets up and goes to bed, in seconds since dawn, given their activity in each slot."""
    asleep = day == SLEEP
    bedtimes = np.flatnonzero(np.diff(asleep.astype(int)) > 0) + 1
    evening = bedtimes[bedtimes >= SLOTS // 2]
    wake = int(asleep.argmin()) * SLOT_MINUTES * 60
    bed = int(evening[-1]) * SLOT_MINUTES * 60 if len(evening) else DAY
    return wake, bed


def _duties(day: Ints) -> list[str]:
    """Phrases for the hours of work and of study in a day of activities."""
    seconds = SLOT_MINUTES * 60
    phrases = []
    for duty in (WORK, STUDY):
        slots = np.flatnonzero(day == duty)
        if len(slots) > 2:
            hours = {"start": clock_time(slots[0] * seconds), "end": clock_time((slots[-1] + 1) * seconds)}
            phrases.append(fill(_PLAN["duty"], {"activity": ACTIVITIES[duty], **hours}))
    return phrases


def _meals(day: Ints, wake: int, bed: int) -> list[str]:
    """Phrases for the times of lunch and dinner in a day of activities, if they fall in its waking hours."""
    phrases = []
    for words, (first, last, otherwise) in zip(_PLAN["meals"], _MEALS, strict=True):
        slots = first + np.flatnonzero(day[first:last] == MEAL)
        meal = int(slots[0] if len(slots) else otherwise) * SLOT_MINUTES * 60
        if wake < meal < bed:
            phrases.append(fill(words, {"time": clock_time(meal)}))
    return phrases


class Plans:
    """The spotlight people's daily plans, which the model writes and the people then follow."""

    def __init__(self, life: Life, rows: Ints, base_rates: BaseRates, gateway: Gateway) -> None:
        self._life, self.rows, self._base_rates, self._gateway = life, rows, base_rates, gateway
        self._own_words = OwnWords(life.minds, gateway)
        self._spot = np.full(life.size, -1)
        self._spot[rows] = np.arange(len(rows))
        life.shared["plan_steps"] = np.full((len(rows), MOST_STEPS * 3, 3), DAY)
        life.shared["plan_words"] = np.zeros((len(rows), MOST_STEPS * 3), "U120")
        life.shared |= {f"own_{decision.name}": np.zeros((len(rows), len(decision.options))) for decision in _OWN}

    def make(self, rows: Ints, day_type: int) -> None:
        """Has the model plan the rest of the day for the spotlight people among `rows`.

        Someone whose plan cannot be read follows their routine, and the table `plans` says so.
        """
        life = self._life
        rows = rows[self._spot[rows] >= 0]
        if not len(rows):
            return
        usual_days = self._usual_days(rows)
        prompts = [self._prompt(row, usual, day_type) for row, usual in zip(rows, usual_days, strict=True)]
        written = self._gateway.write(prompts, "planning")
        texts = [
            None if isinstance(reply, Missing) else prompt.lead + reply
            for prompt, reply in zip(prompts, written, strict=True)
        ]
        plans = [read_steps(text or "", life.since_dawn) for text in texts]
        plans = [steps if len(steps) > 1 else [] for steps in plans]
        readings = read_meanings(
            self._gateway, [words for steps in plans for _, words in steps], self._base_rates.outings.kinds
        )
        for row, text, steps, usual in zip(rows, texts, plans, usual_days, strict=True):
            read = [(second, *readings[words], words) for second, words in steps]
            # A plan that stops short ends at their usual bedtime.
            if read and read[-1][1] != SLEEP:
                read.append((max(_waking_hours(usual)[1], read[-1][0] + HOUR), SLEEP, AT_HOME, ""))
            self._adopt(row, read, text)
        self._ask_open_decisions(rows)

    def _ask_open_decisions(self, rows: Ints) -> None:
        """Stores how each person's state of mind shifts the log odds of the decisions that a plan leaves open."""
        life = self._life
        minds = {row: self._own_words.in_mind(row, MODE.text, life.second) for row in rows.tolist()}
        for decision in _OWN:
            assert life.minds.responses
            with_them, without = (
                life.minds.responses.of_one(decision, told) for told in (minds, dict.fromkeys(minds, ""))
            )
            life.shared[f"own_{decision.name}"][self._spot[rows]] = centred_logits(with_them) - centred_logits(without)

    def follow(self) -> None:
        """Sets each spotlight person's planned activity and place from the present step of their plan."""
        life, columns, steps = self._life, self._life.columns, self._life.shared["plan_steps"]
        begun = (steps[:, :, 0] <= life.since_dawn).sum(axis=1)
        planning = np.flatnonzero(begun)
        rows = self.rows[planning]
        began, activity, wish = steps[planning, begun[planning] - 1].T
        activity[(activity == MEAL) & (life.since_dawn - began >= _LONGEST_MEAL)] = LEISURE
        columns["stirred"][rows] |= columns["wish"][rows] != wish
        columns["wish"][self.rows] = NO_WISH
        columns["planned"][rows], columns["wish"][rows] = activity, wish

    def logit_shift(self, decision: Decision, rows: Ints) -> Floats:
        """[row, option]: as `Minds.logit_shift`, but a spotlight person's shift comes from their own prompts."""
        life, spots = self._life, self._spot[rows]
        total = np.zeros((len(rows), len(decision.options)), np.float32)
        total[spots < 0] = life.minds.logit_shift(decision, rows[spots < 0], life.second)
        if decision in _OWN:
            own = life.shared[f"own_{decision.name}"][spots[spots >= 0]]
            total[spots >= 0] = life.minds.parameters.need_weight * bounded(own)
        return total

    def reflect(self) -> None:
        """Has each spotlight person write a thought about the day's steps, and clears the plans."""
        life = self._life
        days = []
        for steps, words in zip(life.shared["plan_steps"], life.shared["plan_words"], strict=True):
            done = zip(steps[:, 0].tolist(), words.tolist(), strict=True)
            days.append(
                "\n".join(
                    f"{clock_time(second)} {said}"
                    for second, said in done
                    if said and second <= (life.since_dawn or DAY)
                )
            )
        seeds = (life.uniform_draw(self.rows, "reflection", life.second) * 2**31).astype(int)
        self._own_words.reflect(life.people, self.rows, days, seeds, life.second)
        life.shared["plan_steps"][:], life.shared["plan_words"][:] = DAY, ""

    def _usual_days(self, rows: Ints) -> Ints:
        """[person, slot]: the activities that each person's routine would give them today."""
        life, routines = self._life, self._base_rates.routines
        day = np.zeros((SLOTS + 1, len(rows)), int)
        had = np.zeros((len(rows), len(ACTIVITIES)))
        for slot in range(SLOTS):
            logits = routines.next_logits(slot, life.columns["routine"][rows].astype(int), day[slot], had)
            day[slot + 1] = pick(from_logits(logits), habitual_draw(life, rows, "activity", slot))
            had[np.arange(len(rows)), day[slot + 1]] += 1
        return day[1:].T

    def _prompt(self, row: int, usual: Ints, day_type: int) -> Prompt:
        """The prompt that asks for one person's plan, given the activities of their usual day."""
        life = self._life
        wake, bed = _waking_hours(usual)
        duties = _duties(usual)
        asked, answered = _PLAN["busy_example" if duties else "idle_example"]
        habits = [
            fill(_PLAN["wake"], {"time": clock_time(wake)}),
            *(duties or [_PLAN["idle"]]),
            *_meals(usual, wake, bed),
            fill(_PLAN["sleep"], {"time": clock_time(bed)}),
        ]
        day = life.now.strftime("%A")
        if day_type and life.now.weekday() < 5:
            day += _PLAN["holiday"]
        start = max(wake, life.since_dawn)
        request = {
            "persona": self._own_words.persona(life.people, row),
            "mind": self._own_words.in_mind(row, ACTIVITY.text, life.second),
            "day": day,
            "usual": fill(_PLAN["usual"], {"habits": ", ".join(habits)}),
            "start": clock_time(start),
        }
        lead = fill(_PLAN["lead" if start == wake else "later"], {"time": clock_time(start)})
        messages = (
            Message("system", _PLAN["system"]),
            Message("user", asked),
            Message("assistant", answered),
            Message("user", fill(_PLAN["request"], request)),
        )
        seed = int(life.uniform_draw(np.array([row]), "plan", life.second)[0] * 2**31)
        return Prompt(messages, lead, PLAN_TOKENS, temperature=0.4, seed=seed)

    def _adopt(self, row: int, steps: list[tuple[int, int, int, str]], text: str | None) -> None:
        """Replaces the rest of a person's plan with these steps, and records them in the table `plans`."""
        life, spot = self._life, self._spot[row]
        kept = [
            (second, activity, wish, words)
            for (second, activity, wish), words in zip(
                life.shared["plan_steps"][spot].tolist(), life.shared["plan_words"][spot].tolist(), strict=True
            )
            if second < life.since_dawn
        ]
        if steps:
            whole = [*(kept or [(0, SLEEP, AT_HOME, "")]), *steps][-MOST_STEPS * 3 :]
            life.shared["plan_steps"][spot], life.shared["plan_words"][spot] = DAY, ""
            life.shared["plan_steps"][spot, : len(whole)] = [step[:3] for step in whole]
            life.shared["plan_words"][spot, : len(whole)] = [step[3] for step in whole]
        places = ("home", "work", *KIND.options)
        rows = [
            {
                "start": clock_time(second),
                "text": words,
                "activity": ACTIVITIES[activity],
                "place": places[wish].lower(),
            }
            for second, activity, wish, words in steps
            if words
        ]
        if not rows:
            rows = [{"text": text or "", "missing": "the plan could not be read, so they kept to their routine"}]
        life.add_rows("plans", pl.DataFrame(rows).with_columns(person=life.ids[row], time=life.now))
