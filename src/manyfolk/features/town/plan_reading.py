"""Reads a plan that a model wrote: its times by pattern, and each step's activity and place by the model."""

import re
from collections.abc import Sequence

import numpy as np

from manyfolk.core.arrays import Floats
from manyfolk.core.clock import DAWN, DAY
from manyfolk.features.town.anchors.routines import ACTIVITIES, CHORES, MEAL, SLEEP, WORK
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


def read_steps(plan: str, earliest: int) -> list[tuple[int, str]]:
    """Seconds since dawn, and words. A time that goes backwards is read as after noon, or else ends the plan."""
    steps: list[tuple[int, str]] = []
    for hour, minute, half, words in _STEP.findall(plan)[:MOST_STEPS]:
        hours = int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)
        readings = [
            ((h * 60 + int(minute)) * 60 - DAWN) % DAY for h in (hours, hours + 12)[: 1 + (hours <= 12 and not half)]
        ]
        later = [second for second in readings if second >= (steps[-1][0] if steps else earliest)]
        if not later or (steps and min(later) - steps[-1][0] > DAY // 2):
            break
        steps.append((min(later), words.strip(" *.")))
    return steps


def read_meanings(gateway: TextGateway, steps: Sequence[str], kinds: Floats) -> dict[str, tuple[int, int]]:
    """The likeliest activity and place that go together. `kinds` is `Outings.kinds`."""
    if not (steps := list(dict.fromkeys(steps))):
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
    fitting[:, AT_HOME] = fitting[[WORK, MEAL], AT_WORK] = fitting[MEAL, AT_DESTINATION] = 1
    both = doing[:, : len(ACTIVITIES), None] * where[:, None, : fitting.shape[1]] * fitting
    return {step: divmod(int(found.argmax()), fitting.shape[1]) for step, found in zip(steps, both, strict=True)}
