"""Times the needs-and-activity step for 100,000 people, beside the same rules written as ordinary Mesa agents.

Usage: pip install mesa; python benchmarks/minds.py [--people N] [--hours H]

Neither side has a model. The shares of each activity at the end show that the two follow the same rules.
"""

import argparse
import math
import time
from datetime import date

import mesa
import numpy as np

from manyfolk.core.calendar import Calendar
from manyfolk.core.clock import HOUR, TICK
from manyfolk.engine.simulation.life import Life, ReplicateKey
from manyfolk.features.town import activity
from manyfolk.features.town.base_rates.base_rates import us_base_rates
from manyfolk.features.town.base_rates.routines import ACTIVITIES, SLEEP, SLOTS
from manyfolk.features.town.base_rates.strata import strata_of
from manyfolk.features.town.parameters import TownParameters
from manyfolk.minds.emotions import EMOTIONS
from manyfolk.minds.needs import AT_DAWN, NO_NEED
from manyfolk.minds.parameters import MindParameters
from manyfolk.people.build import build_population
from manyfolk.people.settings import PeopleSettings

BASE_RATES, KINDS = us_base_rates(), range(len(ACTIVITIES))
CHANGES = (activity.need_changes(TownParameters())[:, activity.ALONE :: 3].T * TICK / HOUR).tolist()
INSTEAD, SATIETY = activity.interruptions().tolist(), BASE_RATES.routines.satiety.tolist()
FADING = {name: 0.5 ** (TICK / HOUR / MindParameters().half_life(name)) for name in EMOTIONS}
HABIT, MET = TownParameters.habit, MindParameters.need_met


def logits_table():
    """[slot][routine][current][next], as plain lists."""
    routine, current = np.indices((len(BASE_RATES.routines.pull), len(KINDS))).reshape(2, -1)
    by_slot = [BASE_RATES.routines.next_logits(slot, routine, current, 0) for slot in range(SLOTS)]
    return np.reshape(by_slot, (SLOTS, -1, len(KINDS), len(KINDS))).tolist()


class Person(mesa.Agent):
    def __init__(self, model, routine):
        super().__init__(model)
        self.routine, self.phase = routine, self.random.randrange(activity.PHASES)
        self.needs, self.need, self.emotions = list(AT_DAWN), NO_NEED, dict.fromkeys(FADING, 0.0)
        self.planned = self.activity = SLEEP
        self.had, self.habits = [0] * len(KINDS), [self.random.random() for _ in range(SLOTS)]

    def step(self):
        slot, phase = divmod(self.model.tick + 1, activity.PHASES)
        if self.model.tick == 0 or (0 < slot < SLOTS and phase == self.phase):
            self.choose(slot)
        self.needs = [
            min(1, max(0, level + change)) for level, change in zip(self.needs, CHANGES[self.activity], strict=True)
        ]
        pressing = (need for need, level in enumerate(self.needs) if level >= (MET if need == self.need else 1))
        self.need = next(pressing, NO_NEED)
        self.activity = INSTEAD[self.need][self.planned]
        for name, kept in FADING.items():
            self.emotions[name] = self.emotions[name] * kept if self.emotions[name] > 0.01 else 0.0

    def choose(self, slot):
        logits = self.model.logits[slot][self.routine][self.planned]
        odds = [math.exp(logits[kind] - SATIETY[kind] * self.had[kind]) for kind in KINDS]
        draws = (self.habits[slot] if self.random.random() < HABIT else self.random.random()) * sum(odds)
        for self.planned in KINDS:
            if (draws := draws - odds[self.planned]) <= 0:
                break
        self.had[self.planned] += 1


class Town(mesa.Model):
    def __init__(self, routines):
        super().__init__(seed=1)
        self.tick, self.logits = 0, logits_table()
        for routine in routines:
            Person(self, routine)

    def step(self):
        self.agents.do("step")
        self.tick += 1


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--people", type=int, default=100_000)
    parser.add_argument("--hours", type=int, default=6)
    arguments = parser.parse_args()
    steps, people = arguments.hours * HOUR // TICK, build_population(PeopleSettings(size=arguments.people), 1).table
    life = Life(people, ReplicateKey("", 0, "baseline"), 1, Calendar(date(2023, 9, 13), 0), {}, None, lambda *_: None)
    life.minds.start(life.size)
    life.columns["stratum"] = strata_of(people)
    activity.start_activities(life)
    activity.begin_routine(life, BASE_RATES, share_off=0)
    town = Town(life.columns["routine"].tolist())

    def step_columns():
        activity.follow_routine(life, BASE_RATES)
        activity.apply_needs(life)
        life.columns["activity"][:] = life.columns["wanted"]
        life.second += TICK
        life.minds.tick(life.second)

    seconds = {}
    for name, step in (("manyfolk", step_columns), ("Mesa", town.step)):
        started = time.process_time()
        for _ in range(steps):
            step()
        seconds[name] = (time.process_time() - started) / steps
        doing = life.columns["activity"] if name == "manyfolk" else [person.activity for person in town.agents]
        shares = ", ".join(
            f"{kind} {share:.1%}" for kind, share in zip(ACTIVITIES, np.bincount(doing) / life.size, strict=True)
        )
        print(f"{name:9}{seconds[name] * 1000:7.1f} ms a step. At the end: {shares}")
    print(f"Mesa / manyfolk: {seconds['Mesa'] / seconds['manyfolk']:.1f}")


if __name__ == "__main__":
    main()
