"""A `Model` on any OpenAI-compatible endpoint."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from manyfolk.core.errors import InputError
from manyfolk.predictors.backends.meter import Meter, Spend
from manyfolk.predictors.backends.protocol import Choice, Missing, Passage, Probabilities, Prompt, Quote
from manyfolk.predictors.backends.server import conversations, costs, prompts
from manyfolk.predictors.backends.server.dialect import Dialect, load_dialect, save_dialect
from manyfolk.predictors.backends.server.dispatch import Dispatcher
from manyfolk.predictors.backends.server.endpoints import Endpoints
from manyfolk.predictors.backends.server.exchange import Answer, ServerConversation
from manyfolk.predictors.backends.server.probe import ServerProbe
from manyfolk.predictors.backends.server.retry import Rejected
from manyfolk.predictors.backends.server.settings import ServerSettings

# How long one request may take. Only a run can tell, so estimates assume a wide range.
_QUICK_SECONDS, _SLOW_SECONDS = 0.2, 3.0
_LOW_CONCURRENCY = 8


class ServerModel:
    """A model on a server. Call `connect` before `identity`, `choose` or `write`."""

    def __init__(
        self, settings: ServerSettings, dialects_folder: Path, say: Callable[[str], None] = lambda text: None
    ) -> None:
        self._settings = settings
        self._say = say
        # The first address stands for all, so that adding or losing another keeps the cached answers.
        self._address = settings.server[0]
        digest = hashlib.sha256(json.dumps([self._address, settings.name, settings.read]).encode()).hexdigest()
        self._dialect_file = dialects_folder / f"server-{digest[:16]}.json"
        self._known_dialect = load_dialect(self._dialect_file)

    def connect(self, meter: Meter) -> None:
        """Probes the server for what it accepts, unless an earlier run has."""
        if meter.budget.dollars is not None and self._settings.price is None:
            raise InputError(
                "A cap on dollars needs the model's price: add `price: {input: 0.5, output: 2}`, "
                "in dollars per million tokens.",
                key=("model", "price"),
            )
        if self._known_dialect is None:
            self._known_dialect = ServerProbe(self._endpoints, meter).run()
            save_dialect(self._known_dialect, self._dialect_file)

    def identity(self) -> dict[str, str]:
        return {
            "backend": "server",
            "server": self._address,
            "name": self._settings.name,
            "read": self._dialect.read,
            "dialect": self._dialect.model_dump_json(exclude={"read", "added_tokens"}),
            "templates": prompts.fingerprint(),
        }

    def choose(self, choices: Sequence[Choice], meter: Meter) -> Iterator[dict[int, Probabilities | Missing]]:
        places = _in_prefix_order([(choice.question, choice.persona) for choice in choices])
        return self._dispatch("choose", places, lambda at: conversations.choose(choices[at], self._dialect), meter)

    def write(self, prompts: Sequence[Prompt], meter: Meter) -> Iterator[dict[int, str | Missing]]:
        places = _in_prefix_order([tuple(message.content for message in prompt.messages) for prompt in prompts])
        return self._dispatch("write", places, lambda at: conversations.write(prompts[at], self._dialect), meter)

    def read(self, passages: Sequence[Passage], meter: Meter) -> Iterator[dict[int, str]]:
        raise InputError("A server gives no hidden states. Run `manyfolk check-model` to calibrate it.", ("correct",))

    def show(self, choice: Choice) -> str:
        request = next(conversations.choose(choice, self._possible_dialects()[0]))
        return "\n\n".join(message.content for message in request.messages)

    def quote(self, choices: Sequence[Choice], prompts: Sequence[Prompt], passages: Sequence[Passage]) -> Quote:
        ranges = [self.cost_range(choice) for choice in choices]
        for prompt in prompts:
            request = next(conversations.write(prompt, self._possible_dialects()[0]))
            ranges.append((costs.least(request, self._settings.price), costs.most(request, self._settings.price)))
        least, most = (sum((ends[end] for ends in ranges), Spend()) for end in (0, 1))
        concurrency = self._settings.concurrency * len(self._settings.server)
        slowest = most.prompts * _SLOW_SECONDS / min(concurrency, _LOW_CONCURRENCY)
        return Quote(least, most, least.prompts * _QUICK_SECONDS / concurrency, slowest)

    def cost_range(self, choice: Choice) -> tuple[Spend, Spend]:
        """The least and the most that one choice can cost, retries aside. It makes no request."""
        price = self._settings.price
        requests = [next(conversations.choose(choice, dialect)) for dialect in self._possible_dialects()]
        return (
            min((costs.least(request, price, request.planned) for request in requests), key=lambda cost: cost.tokens),
            max((costs.most(request, price, request.planned) for request in requests), key=lambda cost: cost.tokens),
        )

    def _dispatch(
        self,
        kind: str,
        places: list[int],
        converse: Callable[[int], ServerConversation[Answer | Missing]],
        meter: Meter,
    ) -> Iterator[dict[int, Answer | Missing]]:
        if not places:
            return  # With nothing to ask, no key is needed.
        try:
            yield from Dispatcher(((place, converse(place)) for place in places), kind, self._endpoints, meter)
        except Rejected as rejection:
            raise Rejected(
                f"{rejection} If the server has changed, delete {self._dialect_file} to probe it again."
            ) from None

    def _possible_dialects(self) -> list[Dialect]:
        if self._known_dialect:
            return [self._known_dialect]
        if self._settings.read == "auto":
            return [Dialect(), Dialect(carries_on=True), Dialect(read="stated"), Dialect(read="samples")]
        return [Dialect(read=self._settings.read)]

    @property
    def _dialect(self) -> Dialect:
        if self._known_dialect is None:
            raise RuntimeError("Call connect() first.")
        return self._known_dialect

    @cached_property
    def _endpoints(self) -> Endpoints:
        # Put off until now, so that a fully cached run needs no key, and does not load aiohttp.
        from manyfolk.predictors.backends.server.client import Client

        return Endpoints(self._settings, Client(self._settings).send, self._say)


def _in_prefix_order(texts: Sequence[tuple[str, ...]]) -> list[int]:
    """The texts' indexes in sorted order, so that each prompt starts like one that the server has just cached."""
    return sorted(range(len(texts)), key=texts.__getitem__)
