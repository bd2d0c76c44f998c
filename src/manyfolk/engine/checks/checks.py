"""Runs the checks on every arm. Their margins are manyfolk's own."""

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
    plan, services, tables, simulation = run.plan, run.services, run.tables, run.simulation
    study, setup = plan.study, plan.setup
    assert setup and simulation
    first, *treated = study.arms
    undecided = dict.fromkeys(study.topics, np.full(plan.people.height, 0.5))

    def of_arm(arm: str) -> Iterator[Check]:
        replicates = [simulation.replicate(arm, replicate) for replicate in range(study.replicates)]
        apart = {n: step for n, step in enumerate(study.steps) if arm in step.arms and len(step.arms) < len(study.arms)}
        # The first arm's text may be meant as a placebo.
        treatments = [step for step in apart.values() if arm != first or step.opposite or not step.text]
        if apart:
            yield from reach(apart, pl.concat(frame for parts in replicates for frame in parts.frames("treatments")))
        if treatments and services:
            life = setup.begin(ReplicateKey(arm, 0, simulation.method), services, attitudes=undecided)
            setup.interventions.enact_until(life, setup.calendar.end)
            yield from manipulation_checks(life, setup.feature_worlds, treatments)
        for number in [number for number in apart if number in setup.needing_a_model and not services]:
            yield Check("placebo", apart[number].summary, None, None, False, "It acts only through a model.")
        yield from identity(setup, replicates[0])
        if arm != first and services:
            yield from rewording(study, arm, tables)

    for arm in study.arms if treated else ():
        tables.add_rows("checks", [{"arm": arm, **asdict(check)} for check in of_arm(arm)])
