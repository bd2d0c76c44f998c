"""Spotlight people plan their day and reflect on it in their own words, and then do as they planned."""

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.clock import DAWN, DAY, HOUR
from manyfolk.core.randomness import pick
from manyfolk.engine.simulation.life import Life
from manyfolk.features.town.anchors.anchors import Anchors
from manyfolk.features.town.anchors.routines import ACTIVITIES, LEISURE, MEAL, SLEEP, SLOT_MINUTES, SLOTS, STUDY, WORK
from manyfolk.features.town.decisions import ACTIVITY, FAR, KIND, MODE, WORDS
from manyfolk.features.town.habits import habitual
from manyfolk.features.town.plan_reading import MOST_STEPS, read_meanings, read_steps
from manyfolk.features.town.whereabouts import AT_HOME, NO_WISH
from manyfolk.minds.own_words import OwnWords
from manyfolk.minds.responses import Decision
from manyfolk.predictors.backends.protocol import Message, Missing, Prompt
from manyfolk.predictors.gateway import Gateway
from manyfolk.predictors.question import fill
from manyfolk.stats.logits import centred_logits, from_logits

_PLAN = WORDS["plan"]
PLAN_TOKENS = 160
_OWN = (FAR, MODE)
"""The decisions that a plan leaves open."""
_MEALS = ((14, 21, 17), (25, 35, 29))
"""In slots, for lunch and for dinner: the earliest, the latest, and the one taken if their routine shows none."""
_LONGEST_MEAL = HOUR


def clock_time(since_dawn: int) -> str:
    return "{:02}:{:02}".format(*divmod((since_dawn + DAWN) % DAY // 60, 60))


def _waking_hours(day: Ints) -> tuple[int, int]:
    """In seconds since dawn."""
    asleep = day == SLEEP
    bedtimes = np.flatnonzero(np.diff(asleep.astype(int)) > 0) + 1
    evening = bedtimes[bedtimes >= SLOTS // 2]
    return int(asleep.argmin()) * SLOT_MINUTES * 60, int(evening[-1]) * SLOT_MINUTES * 60 if len(evening) else DAY


class Plans:
    def __init__(self, life: Life, rows: Ints, anchors: Anchors, gateway: Gateway) -> None:
        self._life, self.rows, self._anchors, self._gateway = life, rows, anchors, gateway
        self._own_words = OwnWords(life.minds, gateway)
        self._spot = np.full(life.size, -1)
        self._spot[rows] = np.arange(len(rows))
        life.shared["plan_steps"] = np.full((len(rows), MOST_STEPS * 3, 3), DAY)
        life.shared["plan_words"] = np.zeros((len(rows), MOST_STEPS * 3), "U120")
        life.shared |= {f"own_{decision.name}": np.zeros((len(rows), len(decision.options))) for decision in _OWN}

    def make(self, rows: Ints, day_type: int) -> None:
        """For the rest of the day. Someone whose plan cannot be read follows their routine, and the table says so."""
        life = self._life
        if not len(rows := rows[self._spot[rows] >= 0]):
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
            self._gateway, [words for steps in plans for _, words in steps], self._anchors.outings.kinds
        )
        for row, text, steps, usual in zip(rows, texts, plans, usual_days, strict=True):
            read = [(second, *readings[words], words) for second, words in steps]
            # A plan that stops short ends at their usual bedtime.
            if read and read[-1][1] != SLEEP:
                read.append((max(_waking_hours(usual)[1], read[-1][0] + HOUR), SLEEP, AT_HOME, ""))
            self._adopt(row, read, text)
        minds = {row: self._own_words.in_mind(row, MODE.text, life.second) for row in rows.tolist()}
        for decision in _OWN:
            assert life.minds.responses
            with_them, without = (
                life.minds.responses.of_one(decision, told) for told in (minds, dict.fromkeys(minds, ""))
            )
            life.shared[f"own_{decision.name}"][self._spot[rows]] = centred_logits(with_them) - centred_logits(without)

    def follow(self) -> None:
        life, columns, steps = self._life, self._life.columns, self._life.shared["plan_steps"]
        begun = (steps[:, :, 0] <= life.since_dawn).sum(axis=1)
        planning = np.flatnonzero(begun)
        rows, (began, activity, wish) = self.rows[planning], steps[planning, begun[planning] - 1].T
        activity[(activity == MEAL) & (life.since_dawn - began >= _LONGEST_MEAL)] = LEISURE
        columns["stirred"][rows] |= columns["wish"][rows] != wish
        columns["wish"][self.rows] = NO_WISH
        columns["planned"][rows], columns["wish"][rows] = activity, wish

    def logit_shift(self, decision: Decision, rows: Ints) -> Floats:
        """Their own memories stand in for the cues that everyone else shares."""
        life, spots = self._life, self._spot[rows]
        total = np.zeros((len(rows), len(decision.options)), np.float32)
        total[spots < 0] = life.minds.logit_shift(decision, rows[spots < 0], life.second)
        if decision in _OWN:
            own = life.shared[f"own_{decision.name}"][spots[spots >= 0]]
            total[spots >= 0] = life.minds.parameters.cue_weight * own
        return total

    def reflect(self) -> None:
        life, days = self._life, []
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
        """[person, slot]: the day that their routine would give them."""
        life, routines = self._life, self._anchors.routines
        day, had = np.zeros((SLOTS + 1, len(rows)), int), np.zeros((len(rows), len(ACTIVITIES)))
        for slot in range(SLOTS):
            logits = routines.next_logits(slot, life.columns["routine"][rows].astype(int), day[slot], had)
            day[slot + 1] = pick(from_logits(logits), habitual(life, rows, "activity", slot))
            had[np.arange(len(rows)), day[slot + 1]] += 1
        return day[1:].T

    def _prompt(self, row: int, usual: Ints, day_type: int) -> Prompt:
        life, seconds = self._life, SLOT_MINUTES * 60
        wake, bed = _waking_hours(usual)
        habits = [fill(_PLAN["wake"], {"time": clock_time(wake)})]
        for duty in (WORK, STUDY):
            if len(slots := np.flatnonzero(usual == duty)) > 2:
                hours = {"start": clock_time(slots[0] * seconds), "end": clock_time((slots[-1] + 1) * seconds)}
                habits.append(fill(_PLAN["duty"], {"activity": ACTIVITIES[duty], **hours}))
        asked, answered = _PLAN["busy_example" if habits[1:] else "idle_example"]
        habits += [] if habits[1:] else [_PLAN["idle"]]
        for words, (first, last, otherwise) in zip(_PLAN["meals"], _MEALS, strict=True):
            meal = next(iter(first + np.flatnonzero(usual[first:last] == MEAL)), otherwise) * seconds
            habits += [fill(words, {"time": clock_time(int(meal))})] * bool(wake < meal < bed)
        habits.append(fill(_PLAN["sleep"], {"time": clock_time(bed)}))
        start = max(wake, life.since_dawn)
        request = {
            "persona": self._own_words.persona(life.people, row),
            "mind": self._own_words.in_mind(row, ACTIVITY.text, life.second),
            "day": life.now.strftime("%A") + _PLAN["holiday"] * (day_type and life.now.weekday() < 5),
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
        ] or [{"text": text or "", "missing": "the plan could not be read, so they kept to their routine"}]
        life.record("plans", pl.DataFrame(rows).with_columns(person=life.ids[row], time=life.now))
