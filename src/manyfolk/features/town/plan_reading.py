"""Reads a plan that a model wrote: its times by pattern, and each step's activity and place by the model."""

import re
from collections.abc import Sequence

import numpy as np

from manyfolk.core.arrays import Floats
from manyfolk.core.clock import DAWN, DAY
from manyfolk.features.town.base_rates.routines import ACTIVITIES, CHORES, MEAL, SLEEP, WORK
from manyfolk.features.town.decisions import ACTIVITY, KIND, WORDS
from manyfolk.features.town.whereabouts import AT_DESTINATION, AT_HOME, AT_WORK
from manyfolk.predictors.gateway import TextGateway
from manyfolk.predictors.question import ORDERS, Question, fill

_PLAN = WORDS["plan"]
MOST_STEPS = 14
_STEP = re.compile(
    r"^\W*(\d\d?):([0-5]\d) ?(?:([ap])\.?m\b\.?)?(?: ?(?:-|–|to) ?\d\d?:\d\d ?(?:[ap]\.?m\b\.?)?)?\W*(\w.*)$",
    re.I | re.M,
)
READINGS = (
    Question((_PLAN["activity"],), (*ACTIVITY.options, *_PLAN["in_between"])),
    Question((_PLAN["place"],), (*_PLAN["places"], *KIND.options)),
)
"""The two questions that the model is asked about each step of a plan: what is done, and where."""


def read_steps(plan: str, earliest: int) -> list[tuple[int, str]]:
    """Each step of a plan, as its second since dawn and its words.

    A time that goes backwards is read as after noon if it can be, and otherwise ends the plan.
    """
    steps: list[tuple[int, str]] = []
    for hour, minute, half, words in _STEP.findall(plan)[:MOST_STEPS]:
        if half:
            hours = [int(hour) % 12 + (12 if half.lower() == "p" else 0)]
        elif int(hour) <= 12:
            hours = [int(hour), int(hour) + 12]
        else:
            hours = [int(hour)]
        readings = [((possible * 60 + int(minute)) * 60 - DAWN) % DAY for possible in hours]
        later = [second for second in readings if second >= (steps[-1][0] if steps else earliest)]
        if not later or (steps and min(later) - steps[-1][0] > DAY // 2):
            break
        steps.append((min(later), words.strip(" *.")))
    return steps


def read_meanings(gateway: TextGateway, steps: Sequence[str], kinds: Floats) -> dict[str, tuple[int, int]]:
    """For each step's words, the likeliest activity and place that go together. `kinds` is `Outings.kinds`."""
    steps = list(dict.fromkeys(steps))
    if not steps:
        return {}
    choices = [
        question.choice({}, fill(_PLAN["step"], {"step": step}), order)
        for step in steps
        for question in READINGS
        for order in range(ORDERS)
    ]
    answers = np.nan_to_num(gateway.choose(choices, "reading plans")).reshape(len(steps), len(READINGS), ORDERS, -1)
    doing, where = answers.sum(axis=2).swapaxes(0, 1)
    awake = doing[:, len(ACTIVITIES) :].sum(axis=1) > doing[:, SLEEP]
    doing[awake, CHORES] += doing[awake, SLEEP]
    doing[awake, SLEEP] = 0
    fitting = np.column_stack([np.zeros((len(ACTIVITIES), AT_DESTINATION)), kinds > 0.01])
    fitting[[SLEEP, WORK]] = 0
    fitting[:, AT_HOME] = 1
    fitting[[WORK, MEAL], AT_WORK] = 1
    fitting[MEAL, AT_DESTINATION] = 1
    both = doing[:, : len(ACTIVITIES), None] * where[:, None, : fitting.shape[1]] * fitting
    return {step: divmod(int(found.argmax()), fitting.shape[1]) for step, found in zip(steps, both, strict=True)}
