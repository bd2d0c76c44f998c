"""Carries many conversations at once, under the meter's caps.

Threads only wait for HTTP. The caller's thread does all the rest, the meter included, so nothing needs a lock.
"""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from queue import SimpleQueue
from threading import Event, Thread
from typing import Generic

from manyfolk.models.meter import CapReached, Meter, Spend
from manyfolk.models.protocol import Missing
from manyfolk.models.server import costs, patience
from manyfolk.models.server.exchange import Answer, Conversation, Reply, Request
from manyfolk.models.server.failures import Failure, Fault
from manyfolk.models.server.settings import ServerSettings


@dataclass
class Line:
    """The way to one server, and what has been learnt of it since this process began."""

    settings: ServerSettings
    send: Callable[[Request], Reply | Failure]
    has_answered: bool = False
    busy_until: float = 0.0


@dataclass(eq=False)
class _Task(Generic[Answer]):
    place: int
    conversation: Conversation[Answer | Missing]
    request: Request
    failures: list[Failure] = field(default_factory=list)
    due: float = 0.0
    sent: bool = False


class Dispatch(Generic[Answer]):
    """Iterate once, for batches of answers by their conversations' places."""

    def __init__(self, conversations: Iterable[Conversation[Answer | Missing]], line: Line, meter: Meter) -> None:
        self._line = line
        self._meter = meter
        self._unstarted = (_Task(place, talk, next(talk)) for place, talk in enumerate(conversations))
        self._next = next(self._unstarted, None)
        self._under_way: deque[_Task[Answer]] = deque()
        self._in_flight: dict[_Task[Answer], Spend] = {}
        self._landed: SimpleQueue[tuple[_Task[Answer], Reply | Exception | None]] = SimpleQueue()
        self._answers: dict[int, Answer | Missing] = {}
        self._stopping = Event()
        self._error: Exception | None = None

    def __iter__(self) -> Iterator[dict[int, Answer | Missing]]:
        try:
            self._launch_what_fits()
            while self._in_flight:
                self._land(*self._landed.get())
                while not self._landed.empty():
                    self._land(*self._landed.get())
                if self._answers:
                    answers, self._answers = self._answers, {}
                    yield answers
                self._launch_what_fits()
        finally:
            # After Ctrl-C nothing waits for the requests in flight, but the server may still bill them.
            self._stopping.set()
            for task in list(self._in_flight):
                self._settle(task, costs.most(task.request, self._line.settings.price) if task.sent else Spend())
        if self._error:
            raise self._error

    def _launch_what_fits(self) -> None:
        """Conversations under way go first. A new one starts only when none of those is held back by a cap."""
        if self._error:
            return
        try:
            while self._under_way:
                self._launch(self._under_way[0])
                self._under_way.popleft()
            while self._next and len(self._in_flight) < self._line.settings.concurrency:
                self._launch(self._next)
                self._next = next(self._unstarted, None)
        except CapReached as cap:
            # Requests in flight mostly cost less than was reserved, so a cap is final only when there are none.
            if not self._in_flight:
                self._stop(cap)

    def _launch(self, task: _Task[Answer]) -> None:
        most = costs.most(task.request, self._line.settings.price, task.request.planned)
        self._meter.reserve(most)
        self._in_flight[task] = most
        task.sent = False
        # A daemon thread, since an executor's would keep the process alive after Ctrl-C until its request ended.
        Thread(target=self._send, args=(task,), daemon=True).start()

    def _send(self, task: _Task[Answer]) -> None:
        outcome: Reply | Exception | None = None
        if not self._stopping.wait(max(task.due, self._line.busy_until) - time.monotonic()):
            task.sent = True
            try:
                outcome = self._line.send(task.request)
            except Exception as error:
                outcome = error
        self._landed.put((task, outcome))

    def _land(self, task: _Task[Answer], outcome: Reply | Exception | None) -> None:
        price = self._line.settings.price
        match outcome:
            case Reply():
                self._settle(task, costs.actual(task.request, outcome, price))
                self._line.has_answered = True
                if costs.was_truncated(task.request, outcome):
                    self._answers[task.place] = patience.TOO_LONG
                else:
                    self._advance(task, outcome)
            case Failure():
                self._settle(task, costs.most(task.request, price) if outcome.maybe_billed else Spend(prompts=1))
                self._recover(task, outcome)
            case Exception():
                self._settle(task, Spend())
                self._stop(outcome)
            case None:
                self._settle(task, Spend())

    def _advance(self, task: _Task[Answer], reply: Reply) -> None:
        try:
            request = task.conversation.send(reply)
        except StopIteration as finished:
            self._answers[task.place] = finished.value
        else:
            self._under_way.append(_Task(task.place, task.conversation, request))

    def _recover(self, task: _Task[Answer], failure: Failure) -> None:
        task.failures.append(failure)
        match patience.verdict(task.failures, self._line.settings, self._line.has_answered):
            case Missing() as missing:
                self._answers[task.place] = missing
            case Exception() as error:
                self._stop(error)
            case None:
                task.due = time.monotonic() + patience.seconds_to_wait(task.failures)
                if failure.fault is Fault.BUSY:  # A rate limit holds for every request, not only this one.
                    self._line.busy_until = max(self._line.busy_until, task.due)
                self._under_way.append(task)

    def _settle(self, task: _Task[Answer], actual: Spend) -> None:
        self._meter.settle(self._in_flight.pop(task), actual)

    def _stop(self, error: Exception) -> None:
        """Send nothing more. The error is raised once the requests in flight have landed."""
        self._error = self._error or error
        self._stopping.set()
