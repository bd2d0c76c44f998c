"""Runs the checks on every arm. Their tolerances are manyfolk's own."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np
import polars as pl

from manyfolk.engine.checks.manipulation import manipulation_checks
from manyfolk.engine.checks.results import Check, identity, reach, rewording
from manyfolk.engine.context import RunContext
from manyfolk.engine.simulation.life import ReplicateKey


def record_checks(run: RunContext) -> None:
    """Fills the table `checks`, if the study has more than one arm."""
    if len(run.plan.study.arms) == 1:
        return
    for arm in run.plan.study.arms:
        run.tables.add_rows("checks", [{"arm": arm, **asdict(check)} for check in _of_arm(run, arm)])


def _of_arm(run: RunContext, arm: str) -> Iterator[Check]:
    study, setup, simulation = run.plan.study, run.plan.setup, run.simulation
    assert setup and simulation
    is_first = arm == study.arms[0]
    replicates = [simulation.replicate(arm, number) for number in range(study.replicates)]
    own_steps = {n: step for n, step in enumerate(study.steps) if arm in step.arms and len(step.arms) < len(study.arms)}
    if own_steps:
        yield from reach(own_steps, pl.concat(frame for parts in replicates for frame in parts.frames("treatments")))
    # The first arm's text may be meant as a placebo.
    treatments = [step for step in own_steps.values() if not is_first or step.opposite or not step.text]
    if treatments and run.services:
        undecided = dict.fromkeys(study.topics, np.full(run.plan.people.height, 0.5))
        life = setup.begin(ReplicateKey(arm, 0, simulation.method), run.services, attitudes=undecided)
        setup.interventions.enact_until(life, setup.calendar.end)
        yield from manipulation_checks(life, setup.feature_worlds, treatments)
    for number, step in own_steps.items():
        if number in setup.needing_a_model and not run.services:
            yield Check("placebo", step.summary, None, None, False, "It acts only through a model.")
    yield from identity(setup, replicates[0])
    if run.services and not is_first:
        yield from rewording(study, arm, run.tables)
