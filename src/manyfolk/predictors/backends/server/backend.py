"""A `Model` on any OpenAI-compatible endpoint."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from manyfolk.core.errors import InputError, RunStopped
from manyfolk.predictors.backends.meter import Meter, Spend
from manyfolk.predictors.backends.protocol import Choice, Missing, Passage, Probabilities, Prompt, Quote
from manyfolk.predictors.backends.server import conversations, costs, prompts
from manyfolk.predictors.backends.server.dialect import Dialect, load_dialect, save_note
from manyfolk.predictors.backends.server.dispatch import Dispatcher
from manyfolk.predictors.backends.server.endpoints import Endpoints
from manyfolk.predictors.backends.server.exchange import Answer, ServerConversation
from manyfolk.predictors.backends.server.probe import ServerProbe
from manyfolk.predictors.backends.server.retry import Rejected
from manyfolk.predictors.backends.server.served import ServedModel, load_served, short_name
from manyfolk.predictors.backends.server.settings import ServerSettings
from manyfolk.predictors.backends.server.truncation import uncut

# How long one request may take. Only a run can tell, so estimates assume a wide range.
_QUICK_SECONDS, _SLOW_SECONDS = 0.2, 3.0
_LOW_CONCURRENCY = 8


class ServerModel:
    """A model on a server. Call `connect` before `identity`, `choose` or `write`."""

    def __init__(
        self,
        settings: ServerSettings,
        dialects_folder: Path,
        say: Callable[[str], None] = lambda text: None,
        stalled: Callable[[str], None] = lambda trouble: None,
    ) -> None:
        self._settings = settings
        self._say = say
        self._stalled = stalled
        # The first address stands for all, so that adding or losing another keeps the cached answers.
        self._address = settings.server[0]
        self._folder = dialects_folder
        self._served_file = dialects_folder / "served" / f"{_digest(self._address, settings.name)}.json"
        self._served = load_served(self._served_file)
        self._known_dialect = load_dialect(self._dialect_file)
        self._connected = False

    def connect(self, meter: Meter) -> None:
        """Finds which model the server runs, and probes what it accepts unless an earlier run has."""
        if meter.budget.dollars is not None and self._settings.price is None:
            raise InputError(
                "A cap on dollars needs the model's price: add `price: {input: 0.5, output: 2}`, "
                "in dollars per million tokens.",
                key=("model", "price"),
            )
        if self._known_dialect and not self._connected:
            self._check_served(self._known_dialect, meter)
        if self._known_dialect is None:
            self._known_dialect, latest = ServerProbe(self._endpoints, meter).run()
            self._note_served(latest, short_name(self._settings.name))
            save_note(self._known_dialect, self._dialect_file)
        self._connected = True

    def identity(self) -> dict[str, str]:
        return {
            "backend": "server",
            "server": self._address,
            "name": self._settings.name,
            **self._distinction,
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

    def _check_served(self, dialect: Dialect, meter: Meter) -> None:
        """Asks which model is served now, since the cache would go on answering for one that has been swapped."""
        if self._served and self._served.latest is None:
            return  # This server names none.
        try:
            latest = ServerProbe(self._endpoints, meter).served_model(dialect)
        except Rejected as rejection:
            raise self._perhaps_changed(rejection) from None
        except (InputError, RunStopped):
            # A fully cached run needs no server, key or budget. Any other meets the same fault at its first request.
            self._say(f"{self._address} could not be asked for its model, so the cache answers for the last one seen.")
            return
        if latest or not self._served:
            # Answers that were cached with no note of their model are taken for those of the first one seen.
            self._note_served(latest, latest)
            self._known_dialect = load_dialect(self._dialect_file)

    def _note_served(self, latest: str | None, implied: str | None) -> None:
        """Saves which model is served. `implied` counts only the first time, so that no two models share answers."""
        self._served = ServedModel(latest=latest, implied=self._served.implied if self._served else implied)
        save_note(self._served, self._served_file)

    def _perhaps_changed(self, rejection: Rejected) -> Rejected:
        return Rejected(f"{rejection} If the server has changed, delete {self._dialect_file} to probe it again.")

    def _dispatch(
        self,
        kind: str,
        places: list[int],
        converse: Callable[[int], ServerConversation[Answer | Missing]],
        meter: Meter,
    ) -> Iterator[dict[int, Answer | Missing]]:
        if not places:
            return  # With nothing to ask, no key is needed.
        checked = ((place, uncut(converse(place))) for place in places)
        try:
            yield from Dispatcher(checked, kind, self._endpoints, meter, self._served.latest if self._served else None)
        except Rejected as rejection:
            raise self._perhaps_changed(rejection) from None

    def _possible_dialects(self) -> list[Dialect]:
        if self._known_dialect:
            return [self._known_dialect]
        if self._settings.read == "auto":
            return [Dialect(), Dialect(carries_on=True), Dialect(read="stated"), Dialect(read="samples")]
        return [Dialect(read=self._settings.read)]

    @property
    def _distinction(self) -> dict[str, str]:
        return self._served.distinction if self._served else {}

    @property
    def _dialect_file(self) -> Path:
        digest = _digest(self._address, self._settings.name, self._settings.read, *self._distinction.values())
        return self._folder / f"server-{digest}.json"

    @property
    def _dialect(self) -> Dialect:
        if self._known_dialect is None:
            raise RuntimeError("Call connect() first.")
        return self._known_dialect

    @cached_property
    def _endpoints(self) -> Endpoints:
        # Put off until now, so that a fully cached run needs no key, and does not load aiohttp.
        from manyfolk.predictors.backends.server.client import Client

        return Endpoints(self._settings, Client(self._settings).send, self._say, self._stalled)


def _digest(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def _in_prefix_order(texts: Sequence[tuple[str, ...]]) -> list[int]:
    """The texts' indexes in sorted order, so that each prompt starts like one that the server has just cached."""
    return sorted(range(len(texts)), key=texts.__getitem__)
