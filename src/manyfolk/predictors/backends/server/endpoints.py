"""The addresses that serve one model, and which of them should take the next request."""

import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from math import inf

from manyfolk.predictors.backends.server import retry
from manyfolk.predictors.backends.server.concurrency import ConcurrencyWindow
from manyfolk.predictors.backends.server.exchange import ChatRequest
from manyfolk.predictors.backends.server.failures import Failure, Fault, Outcome
from manyfolk.predictors.backends.server.settings import ServerSettings

_FAILURES_UNTIL_DOWN = 5


class Endpoint:
    """What has been learnt of one address since this process began."""

    def __init__(self, address: str, settings: ServerSettings) -> None:
        self.address = address
        self.load = 0
        self.answered_at = -inf
        self.paused_until = -inf
        self.down_until: float | None = None
        """When to risk one more request on an endpoint that is down, or None while it is up."""
        # Writing takes many times as long as choosing, so each kind of work has its own window.
        self._windows: dict[str, ConcurrencyWindow] = defaultdict(
            lambda: ConcurrencyWindow(settings.concurrency, settings.timeout)
        )
        self._allowance = inf
        self._cut_at = self._marked_down_at = self._newest_answered = -inf
        self._failures = self._times_down = 0

    def window(self, kind: str) -> int:
        return int(min(self._windows[kind].window, self._allowance))

    def note_reply(self, sent: "SentRequest", seconds: float) -> None:
        self._windows[sent.kind].note(sent.load, seconds)
        self.answered_at = time.monotonic()
        self._newest_answered = max(self._newest_answered, sent.sent_at)
        self.down_until = None
        self._failures = self._times_down = 0
        if sent.sent_at > self._cut_at:
            self._allowance += 1 / self._allowance  # One more for each full window of replies.

    def note_failure(self, sent: "SentRequest", failure: Failure, seconds: float) -> None:
        now = time.monotonic()
        # A request that later ones have overtaken was lost, and not stuck in a queue.
        queued = failure.fault is Fault.SILENT and self._newest_answered < sent.sent_at
        # Requests that went out together fail together, and count as one.
        if (queued or failure.fault is Fault.BUSY) and sent.sent_at > self._cut_at:
            self._allowance = max(self.window(sent.kind) / 2, 1)
            self._cut_at = now
        if failure.fault is Fault.BUSY:  # A rate limit holds for every request, not only this one.
            pause = min(retry.seconds_to_wait([failure]), retry.LONGEST_WAIT)
            self.paused_until = max(self.paused_until, now + pause)
        elif failure.fault not in retry.OF_THE_REQUEST and sent.sent_at > self._marked_down_at:
            self._failures += 1
            dead = failure.fault is Fault.UNREACHABLE or (
                failure.fault is Fault.SILENT and self.answered_at < sent.sent_at
            )
            if dead or self._failures >= _FAILURES_UNTIL_DOWN:
                self._times_down += 1
                # A trial that hangs holds up an answer, so those are rare.
                self.down_until = now + max(retry.backoff(self._times_down), 5 * seconds)
                self._marked_down_at = now


@dataclass(frozen=True)
class SentRequest:
    """Where and when a request was sent, and how many were then in flight there."""

    endpoint: Endpoint
    kind: str
    load: int
    sent_at: float


class Endpoints:
    """All the addresses of one model, with the load and the health of each."""

    def __init__(
        self,
        settings: ServerSettings,
        send: Callable[[str, ChatRequest], Future[Outcome]],
        say: Callable[[str], None],
        stalled: Callable[[str], None],
    ) -> None:
        self.stalled = stalled
        self.settings = settings
        self.all = [Endpoint(address, settings) for address in settings.server]
        self._send = send
        self._say = say

    def room(self, kind: str) -> int:
        """How many conversations may be under way."""
        return sum(endpoint.window(kind) if self._is_relied_on(endpoint) else 1 for endpoint in self.all)

    def free(self, kind: str, avoiding: Endpoint | None) -> Endpoint | None:
        """The least loaded endpoint that can take a request now, preferring any other to `avoiding`."""
        return min(
            (endpoint for endpoint in self.all if self._is_free(endpoint, kind, avoiding)),
            key=lambda endpoint: (endpoint is avoiding, endpoint.load),
            default=None,
        )

    def send(self, endpoint: Endpoint, kind: str, request: ChatRequest) -> tuple[SentRequest, Future[Outcome]]:
        endpoint.load += 1
        return SentRequest(endpoint, kind, endpoint.load, time.monotonic()), self._send(endpoint.address, request)

    def finish(self, sent: SentRequest, outcome: Outcome | None) -> None:
        """Records that a request is no longer in flight. Without an outcome, the request was abandoned."""
        endpoint = sent.endpoint
        was_up = endpoint.down_until is None
        endpoint.load -= 1
        if outcome is None:
            return
        if not isinstance(outcome.result, Failure):
            endpoint.note_reply(sent, outcome.seconds)
            return
        endpoint.note_failure(sent, outcome.result, outcome.seconds)
        if was_up and not self._is_relied_on(endpoint):
            self._say(f"Passing over {endpoint.address} until it answers again ({outcome.result}).")

    def any_up(self) -> bool:
        return any(endpoint.down_until is None for endpoint in self.all)

    def answered_at(self) -> float:
        return max(endpoint.answered_at for endpoint in self.all)

    def _is_relied_on(self, endpoint: Endpoint) -> bool:
        """Whether an endpoint gets its full share of requests: it is up, or all are down and so all are tried."""
        return endpoint.down_until is None or not self.any_up()

    def _is_free(self, endpoint: Endpoint, kind: str, avoiding: Endpoint | None) -> bool:
        now = time.monotonic()
        if now < endpoint.paused_until:
            return False
        if self._is_relied_on(endpoint):
            return endpoint.load < endpoint.window(kind)
        # Only a request that has not failed yet is risked on an endpoint that is down.
        return avoiding is None and endpoint.load == 0 and now >= (endpoint.down_until or 0)
