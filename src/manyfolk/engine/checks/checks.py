"""Runs the checks on every arm. Their margins are manyfolk's own."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np
import polars as pl

from manyfolk.engine.checks.registering import registering
from manyfolk.engine.checks.results import Check, identity, reach, rewording
from manyfolk.engine.living.living import Living
from manyfolk.engine.plan import Plan
from manyfolk.minds.minds import Thinking
from manyfolk.store.tables import TableWriter
from manyfolk.worlds.life import Course


def record_checks(plan: Plan, living: Living, thinking: Thinking | None, tables: TableWriter) -> None:
    study, stage = plan.study, plan.stage
    assert stage
    first, *treated = study.arms
    undecided = dict.fromkeys(study.topics, np.full(plan.people.height, 0.5))

    def of_arm(arm: str) -> Iterator[Check]:
        histories = [living.lived(arm, replicate) for replicate in range(study.replicates)]
        apart = {n: step for n, step in enumerate(study.steps) if arm in step.arms and len(step.arms) < len(study.arms)}
        # The first arm's text may be meant as a placebo.
        treatments = [step for step in apart.values() if arm != first or step.opposite or not step.text]
        if apart:
            yield from reach(apart, pl.concat(frame for parts in histories for frame in parts.frames("treatments")))
        if treatments and thinking:
            life = stage.begin(Course(arm, 0, living.method), thinking, attitudes=undecided)
            stage.interventions.enact_until(life, stage.calendar.end)
            yield from registering(life, stage.built_in, treatments)
        for number in [number for number in apart if number in stage.needing_a_model and not thinking]:
            yield Check("placebo", apart[number].summary, None, None, False, "It acts only through a model.")
        yield from identity(stage, histories[0])
        if arm != first and thinking:
            yield from rewording(study, arm, tables)

    for arm in study.arms if treated else ():
        tables.add_rows("checks", [{"arm": arm, **asdict(check)} for check in of_arm(arm)])
