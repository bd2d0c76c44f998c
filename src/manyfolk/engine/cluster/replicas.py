"""A local model with a copy on each GPU of the cluster."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from manyfolk.core.errors import InputError
from manyfolk.engine.cluster.crew import Crew
from manyfolk.engine.cluster.worker import Driver
from manyfolk.predictors.backends.local.backend import LocalModel
from manyfolk.predictors.backends.meter import Meter, Spend
from manyfolk.predictors.backends.protocol import Choice, Prompt

SHARE = 256
"""Requests an errand. It is the same for any number of GPUs, since a model's arithmetic varies with its batches."""


class Replicas:
    def __init__(self, name: str, gpus: int) -> None:
        self._crew = Crew(gpus, _Kit(name), num_cpus=0, num_gpus=1)
        here = LocalModel(name)  # It only ever tokenizes.
        self.show, self.quote = here.show, here.quote
        self._identity: dict[str, str] = {}

    def connect(self, meter: Meter) -> None:
        if not self._identity:
            list(self._ask("choose", [], [[]], meter))

    def identity(self) -> dict[str, str]:
        return self._identity

    def choose(self, choices: Sequence[Choice], meter: Meter) -> Iterator[dict[int, Any]]:
        # Neighbours in this order share the most tokens.
        order = sorted(range(len(choices)), key=lambda place: (choices[place].question, choices[place].persona))
        return self._ask("choose", choices, _shares(order), meter)

    def write(self, prompts: Sequence[Prompt], meter: Meter) -> Iterator[dict[int, Any]]:
        return self._ask("write", prompts, _shares(list(range(len(prompts)))), meter)

    def close(self) -> None:
        self._crew.dismiss()

    def _ask(
        self, verb: str, requests: Sequence[Choice | Prompt], shares: list[list[int]], meter: Meter
    ) -> Iterator[dict[int, Any]]:
        answers: list[dict[int, Any]] = []
        errands = [_Errand(verb, {p: requests[p] for p in share}, meter, answers.append, self._met) for share in shares]
        try:
            for _ in self._crew.carry_out(errands):
                while answers:
                    yield answers.pop()
        finally:
            for errand in errands:
                errand.write_off()

    def _met(self, identity: dict[str, str]) -> None:
        self._identity = self._identity or identity
        for name in [name for name, own in identity.items() if own != self._identity[name]]:
            message = (
                f"Replicas differ in {name}: {identity[name]} and {self._identity[name]}. Use machines of one kind."
            )
            raise InputError(message, ("model",))


def _shares(places: list[int]) -> list[list[int]]:
    return [places[start : start + SHARE] for start in range(0, len(places), SHARE)]


class _Errand:
    """The driver's end of one share."""

    def __init__(
        self,
        verb: str,
        requests: dict[int, Choice | Prompt],
        meter: Meter,
        take: Callable[[dict[int, Any]], None],
        met: Callable[[dict[str, str]], None],
    ) -> None:
        self._verb, self._requests, self._meter, self._take, self.met = verb, requests, meter, take, met
        self._reserved, self.kept = Spend(), 0

    def work(self) -> Callable[[Any, Driver], None]:
        self.write_off()
        return partial(_answer, self._verb, self._requests)

    def reserve(self, most: Spend) -> None:
        self._meter.reserve(most)
        self._reserved += most

    def settle(self, reserved: Spend, actual: Spend) -> None:
        self._meter.settle(reserved, actual)
        self._reserved += -reserved

    def deliver(self, answers: dict[int, Any]) -> None:
        self._requests = {place: request for place, request in self._requests.items() if place not in answers}
        self.kept += len(answers)
        self._take(answers)

    def write_off(self) -> None:
        """A batch that was under way when its worker was lost counts as spent."""
        if self._reserved != Spend():
            self.settle(self._reserved, self._reserved)


class _Kit:
    def __init__(self, name: str) -> None:
        self.name = name
        self.model: LocalModel | None = None


class _FarMeter(Meter):
    def __init__(self, driver: Driver) -> None:
        super().__init__()
        self._driver = driver

    def reserve(self, most: Spend) -> None:
        self._driver.reserve(most)

    def settle(self, reserved: Spend, actual: Spend) -> None:
        self._driver.settle(reserved, actual)


def _answer(verb: str, requests: dict[int, Choice | Prompt], kit: _Kit, driver: Driver) -> None:
    kit.model = kit.model or LocalModel(kit.name)
    driver.met(kit.model.identity())
    places = list(requests)
    for batch in getattr(kit.model, verb)(list(requests.values()), _FarMeter(driver)) if places else ():
        driver.deliver({places[number]: answer for number, answer in batch.items()})
