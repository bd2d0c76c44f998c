"""Checks the steps of a timeline that bear on the economy."""

import numpy as np

from manyfolk.core.arrays import Flags
from manyfolk.core.calendar import month_of
from manyfolk.core.errors import InputError
from manyfolk.engine.simulation.edits import standard_attribute
from manyfolk.engine.simulation.life import IN_WORK, Life
from manyfolk.engine.simulation.setup import WorldInputs
from manyfolk.engine.simulation.step_handler import StepHandler
from manyfolk.features.economy.livelihoods import FEWEST_WORKERS, JOBS
from manyfolk.features.economy.state import NAME
from manyfolk.people.vocabulary import standard_level


class EconomySteps(StepHandler):
    """Refuses a step that would leave firms with no staff, or that funds a basic income which nobody gets."""

    def __init__(self, inputs: WorldInputs) -> None:
        self._study, self._has_own_worlds = inputs.study, inputs.has_own_worlds

    def check(self, life: Life, number: int, chosen: Flags) -> None:
        self._check_workers_left(life, number, chosen)
        if not self._has_own_worlds:
            self._check_funding(number)

    def _check_workers_left(self, life: Life, number: int, chosen: Flags) -> None:
        """Refuses a step that leaves too few in work, unless the study ends before the month closes."""
        step, times = self._study.steps[number], self._study.times
        if month_of(life.start, times[-1]) == month_of(life.start, times[number]):
            return
        for name, value in step.set.items():
            if standard_attribute(life.people, name) != "employment" or standard_level("employment", value) in JOBS:
                continue
            if (left := np.sum((life.columns[IN_WORK] == 1) & ~chosen)) < FEWEST_WORKERS:
                raise InputError(
                    f"This leaves {left} people in work, and an economy needs {FEWEST_WORKERS}. Pick fewer with `who`.",
                    ("timeline", number, "set", name),
                )

    def _check_funding(self, number: int) -> None:
        study, step = self._study, self._study.steps[number]
        if "funding" not in step.policy_changes.get(NAME, ()):
            return
        if not any("basic_income" in other.set and study.share_an_arm(step, other) for other in study.steps):
            raise InputError(
                "`funding` says who pays for a basic income, and no arm of this step has one. Add a step such as "
                "{set: {basic_income: 1000}}.",
                ("timeline", number, "policy", NAME, "funding"),
            )
