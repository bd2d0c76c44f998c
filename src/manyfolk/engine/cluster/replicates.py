"""Simulates replicates on workers, which send their questions and their checkpoints to the driver."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from typing import Any, cast

from manyfolk.core.arrays import Floats
from manyfolk.core.shards import Shards
from manyfolk.engine.cluster.connection import Cluster
from manyfolk.engine.cluster.pool import WorkerPool
from manyfolk.engine.cluster.worker import Driver
from manyfolk.engine.context import RunContext
from manyfolk.engine.settings.steps import wording_of
from manyfolk.engine.simulation.life import ReplicateKey
from manyfolk.engine.simulation.loop import Attitudes, SimulationLoop
from manyfolk.engine.simulation.setup import WorldSetup
from manyfolk.minds.minds import ModelServices
from manyfolk.people.population import Population
from manyfolk.predictors.backends.protocol import Choice, Missing, Passage, Prompt
from manyfolk.predictors.client import CachedModelClient
from manyfolk.predictors.effects.sizing import EffectSizer
from manyfolk.predictors.gateway import Gateway
from manyfolk.predictors.question import Question
from manyfolk.predictors.similarity import Similarity
from manyfolk.predictors.surrogate import Surrogate
from manyfolk.store.parts import Parts, PartWriter, Write

_SECONDS_BETWEEN_REPORTS = 0.5


@dataclass(frozen=True)
class _ReplicateInputs:
    """What every worker needs, to simulate any replicate."""

    setup: WorldSetup
    population: Population
    sizer: EffectSizer | None
    """None with no model."""
    shards: Shards


def simulate_on_workers(
    cluster: Cluster,
    run: RunContext,
    replicates: Mapping[ReplicateKey, Parts],
    memory: float,
    advance: Callable[[int], None],
) -> None:
    """Each worker needs so many bytes of `memory`. Cores that are left over serve as shards."""
    assert run.plan.setup
    size = cluster.workers_for(len(replicates))
    inputs = _ReplicateInputs(
        run.plan.setup,
        run.plan.population,
        run.plan.sizer if run.services else None,
        cluster.shards(max(cluster.cores // size, 1)),
    )
    pool = WorkerPool(size, inputs, num_cpus=1, memory=int(min(memory, cluster.memory)))
    try:
        tasks = [
            _ReplicateTask(key, parts, run.services, run.first_attitudes, advance) for key, parts in replicates.items()
        ]
        for _ in pool.run(tasks):
            advance(0)
    finally:
        pool.close()


class _ReplicateTask:
    """The driver's end of one replicate. It keeps the checkpoints, and answers the worker's prompts."""

    def __init__(
        self,
        key: ReplicateKey,
        parts: Parts,
        services: ModelServices | None,
        attitudes: Attitudes,
        advance: Callable[[int], None],
    ) -> None:
        self._key, self._parts, self._attitudes, self._advance = key, parts, attitudes, advance
        self._services, self._steps = cast(ModelServices, services), 0
        self.commit, self.state = parts.commit, parts.state

    @property
    def progress(self) -> int:
        return self._parts.commits

    def work(self) -> Callable[[Any, Driver], None]:
        self._parts.recover()
        return _nothing if self._parts.is_done else partial(_simulate, self._key, self._attitudes(self._key))

    def reached(self, steps: int) -> None:
        self._advance(steps - self._steps)
        self._steps = steps

    def put(self, name: str, content: bytes) -> None:
        self._parts.put(name, lambda file: file.write(content))

    def choose(self, choices: Sequence[Choice], label: str) -> Floats:
        return self._services.gateway.choose(choices, label)

    def write(self, prompts: Sequence[Prompt], label: str) -> list[str | Missing]:
        return self._services.gateway.write(prompts, label)

    def read(self, passages: Sequence[Passage], label: str) -> list[Floats]:
        return self._services.gateway.read(passages, label)

    def why_unanswered(self, label: str) -> str:
        return self._services.gateway.why_unanswered(label)

    def surrogate(self, question: Question, label: str) -> Surrogate:
        return self._services.gateway.surrogate(question, label)

    def similarity(self, query: str, texts: Sequence[str]) -> Floats:
        return self._services.similarity(query, texts)


class _RemoteGateway(Gateway):
    """A worker's gateway. It merges and predicts for its own people, and the driver asks and fits each surrogate."""

    def surrogate(self, question: Question, label: str) -> Surrogate:
        return cast(Driver, self._client).surrogate(question, label)


class _RemoteKeeper:
    """A worker's store of checkpoints, which sends each file to the driver."""

    def __init__(self, driver: Driver) -> None:
        self._driver, self.commit, self.state = driver, driver.commit, driver.state

    def put(self, name: str, write: Write) -> None:
        write(file := BytesIO())
        self._driver.put(name, file.getvalue())


def _nothing(inputs: _ReplicateInputs, driver: Driver) -> None:
    """The work of a replicate that had finished before its worker died."""


def _simulate(key: ReplicateKey, attitudes: Mapping[str, Floats], inputs: _ReplicateInputs, driver: Driver) -> None:
    setup, study, services = inputs.setup, inputs.setup.study, None
    if inputs.sizer:
        gateway = _RemoteGateway(cast(CachedModelClient, driver), inputs.population, study.seed, study.surrogate)
        services = ModelServices(gateway, cast(Similarity, driver.similarity), wording_of(study.steps), inputs.sizer)
    steps, reported = 0, time.monotonic()

    def advance(more: int) -> None:
        nonlocal steps, reported
        steps += more
        if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
            driver.reached(steps)
            reported = time.monotonic()

    writer = PartWriter(_RemoteKeeper(driver), setup.calendar.periods_per_checkpoint)
    SimulationLoop(setup, key, services, attitudes, writer, inputs.shards).run(advance)
    driver.reached(steps)
