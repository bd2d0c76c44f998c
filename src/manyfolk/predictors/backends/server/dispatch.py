"""Runs many conversations with a server at once, under the meter's caps.

The client's thread only does HTTP. The caller's thread does all the rest, so nothing here needs a lock.
"""

import heapq
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import Generic

from manyfolk.core.errors import RunStopped
from manyfolk.predictors.backends.meter import CapReached, Meter, Spend
from manyfolk.predictors.backends.protocol import Missing
from manyfolk.predictors.backends.server import costs, retry
from manyfolk.predictors.backends.server.endpoints import Endpoint, Endpoints, SentRequest
from manyfolk.predictors.backends.server.exchange import Answer, ChatReply, ChatRequest, ServerConversation
from manyfolk.predictors.backends.server.failures import Failure, Fault, Outcome

# The caller stores each batch on disk, so a reply waits this long for others to join it.
_GATHERING_SECONDS = 0.02
# The seconds without a reply after which a server counts as stalled: if requests are failing, and if none is.
_STALLED_FAILING, _STALLED_SILENT = 1.0, 8.0


@dataclass(order=True)
class _Task(Generic[Answer]):
    """A conversation's next request, with when it is due and how it has failed so far."""

    due: float
    place: int
    conversation: ServerConversation[Answer | Missing] = field(compare=False)
    request: ChatRequest = field(compare=False)
    failures: list[Failure] = field(default_factory=list, compare=False)
    failed_at: Endpoint | None = field(default=None, compare=False)
    reserved: Spend = field(default=Spend(), compare=False)


class Dispatcher(Generic[Answer]):
    """Sends conversations' requests. Iterate over it once, for batches of answers by each conversation's place.

    No new request replaces an answered one until the caller has had the answer, so a crash loses at most one window.
    """

    def __init__(
        self,
        conversations: Iterable[tuple[int, ServerConversation[Answer | Missing]]],
        kind: str,
        endpoints: Endpoints,
        meter: Meter,
        served: str | None = None,
    ) -> None:
        """`served` is the model that must answer, if that is known."""
        self._served = served
        self._kind = kind
        self._endpoints = endpoints
        self._meter = meter
        self._price = endpoints.settings.price
        self._unstarted = (_Task(0, place, conversation, next(conversation)) for place, conversation in conversations)
        self._next = next(self._unstarted, None)
        # A task goes from unreserved to waiting (a heap) to in flight, and back to unreserved for its next request.
        self._unreserved: list[_Task[Answer]] = []
        self._waiting: list[_Task[Answer]] = []
        self._in_flight: dict[Future[Outcome], tuple[_Task[Answer], SentRequest]] = {}
        self._finished: SimpleQueue[Future[Outcome]] = SimpleQueue()
        self._answers: dict[int, Answer | Missing] = {}
        self._error: BaseException | None = None
        self._replied_at = time.monotonic()
        self._last_failure: Failure | None = None

    def __iter__(self) -> Iterator[dict[int, Answer | Missing]]:
        """Yields batches of answers. A RunStopped thrown in is raised again, after the answers in flight."""
        try:
            while self._step():
                if self._answers:
                    answers, self._answers = self._answers, {}
                    try:
                        yield answers
                    except RunStopped as stop:
                        self._stop(stop)
        finally:
            self._abandon()
        if self._error:
            raise self._error

    def _step(self) -> bool:
        """Sends what it can and gathers replies. Returns whether there was anything to wait for or hand over."""
        try:
            self._launch()
            if not self._in_flight and (self._error or not self._waiting):
                return False
            self._gather()
            self._report_stall()
        except RunStopped as stop:  # The meter could not save the spending.
            self._stop(stop)
        except KeyboardInterrupt as interrupt:
            self._error = interrupt
            self._finish_all_returned()
            self._abandon()
        return True

    def _launch(self) -> None:
        if self._error:
            return
        self._reserve_tasks()
        now = time.monotonic()
        while self._waiting and self._waiting[0].due <= now:
            endpoint = self._endpoints.free(self._kind, self._waiting[0].failed_at)
            if endpoint is None:
                return
            task = heapq.heappop(self._waiting)
            sent, future = self._endpoints.send(endpoint, self._kind, task.request)
            self._in_flight[future] = task, sent
            future.add_done_callback(self._finished.put)

    def _reserve_tasks(self) -> None:
        """Reserves budget for the conversations under way, and then for new ones if no cap holds those back."""
        try:
            while self._unreserved:
                self._reserve(self._unreserved[-1])
                self._unreserved.pop()
            room = self._endpoints.room(self._kind)
            while self._next and len(self._waiting) + len(self._in_flight) < room:
                self._next.due = time.monotonic()
                self._reserve(self._next)
                self._next = next(self._unstarted, None)
        except CapReached as cap:
            # Requests mostly cost less than was reserved, so a cap is final only when there are no others.
            if not (self._waiting or self._in_flight):
                self._stop(cap)

    def _reserve(self, task: _Task[Answer]) -> None:
        task.reserved = costs.most(task.request, self._price, task.request.planned)
        self._meter.reserve(task.reserved)
        heapq.heappush(self._waiting, task)

    def _gather(self) -> None:
        # Half of the requests stay in flight, so that the server has work while the batch is stored.
        enough = len(self._in_flight) // 2
        with suppress(Empty):
            self._finish(self._finished.get(timeout=self._seconds_until_next_send()))
            until = time.monotonic() + _GATHERING_SECONDS
            while len(self._in_flight) > enough:
                self._finish(self._finished.get(timeout=max(until - time.monotonic(), 0)))
        self._finish_all_returned()

    def _report_stall(self) -> None:
        """Tells of a server that gives no replies. A stop then does not wait for the requests in flight."""
        seconds, failure = time.monotonic() - self._replied_at, self._last_failure
        if seconds < (_STALLED_FAILING if failure else _STALLED_SILENT):
            return
        trying = f" It is being tried again ({failure})." if failure else ""
        try:
            self._endpoints.stalled(f"The model's server has given no answer for {seconds:.0f} s.{trying}")
        except RunStopped as stop:
            self._stop(stop)
            self._finish_all_returned()
            self._abandon()

    def _finish_all_returned(self) -> None:
        while not self._finished.empty():
            self._finish(self._finished.get())

    def _seconds_until_next_send(self) -> float:
        """The time until a waiting request might be sent. It is kept short, since on Windows a wait ignores Ctrl-C."""
        now = time.monotonic()
        moments = [task.due for task in self._waiting[:1]] + [each.paused_until for each in self._endpoints.all]
        return min([0.1, *(moment - now for moment in moments if moment > now)])

    def _finish(self, future: Future[Outcome]) -> None:
        outcome = future.result()
        task, sent = self._in_flight.pop(future)
        self._endpoints.finish(sent, outcome)
        result = outcome.result
        if isinstance(result, ChatReply):
            self._replied_at, self._last_failure = time.monotonic(), None
            self._advance(task, sent, result)
            self._meter.settle(task.reserved, costs.actual(task.request, result, self._price))
        else:
            self._last_failure = result
            self._recover(task, sent, result)
            cost = costs.most(task.request, self._price) if result.maybe_billed else Spend(prompts=1)
            self._meter.settle(task.reserved, cost)

    def _advance(self, task: _Task[Answer], sent: SentRequest, reply: ChatReply) -> None:
        if self._served and reply.model not in (None, self._served):
            change = f"The server at {sent.endpoint.address} answered with {reply.model!r}, not {self._served!r}"
            self._stop(RunStopped(f"{change}, so that answer was not kept. Serve one model throughout a run."))
            return
        try:
            self._unreserved.append(_Task(0, task.place, task.conversation, task.conversation.send(reply)))
        except StopIteration as finished:
            self._answers[task.place] = finished.value
        except RunStopped as stop:
            self._stop(stop)

    def _recover(self, task: _Task[Answer], sent: SentRequest, failure: Failure) -> None:
        endpoints = self._endpoints
        if task.failures and task.failures[-1].at < endpoints.answered_at():
            # A rate limit that lets other requests through is no reason to give up on this one.
            task.failures = [earlier for earlier in task.failures if earlier.fault is not Fault.BUSY]
        task.failures.append(failure)
        # What is a mistake in the study at first is an outage once there has been an answer.
        if failure.fault in (Fault.UNREACHABLE, Fault.SILENT):
            untried = not endpoints.any_up() and endpoints.answered_at() < 0
        else:
            untried = sent.endpoint.answered_at < 0
        match retry.decide(task.failures, endpoints.settings, sent.endpoint.address, untried):
            case Missing() as missing:
                self._answers[task.place] = missing
            case Exception() as error:
                self._stop(error)
            case None:
                elsewhere = task.failed_at is None and len(endpoints.all) > 1
                task.due = time.monotonic() + (0 if elsewhere else retry.seconds_to_wait(task.failures))
                task.failed_at = sent.endpoint
                self._unreserved.append(task)

    def _stop(self, error: Exception) -> None:
        """Stops sending. The error is raised once the requests in flight have finished."""
        self._error = self._error or error

    def _abandon(self) -> None:
        for future in self._in_flight:
            future.cancel()
        while self._in_flight:
            _, (task, sent) = self._in_flight.popitem()
            self._endpoints.finish(sent, None)
            self._meter.settle(task.reserved, costs.most(task.request, self._price))  # The server may still bill it.
        while self._waiting:
            self._meter.settle(self._waiting.pop().reserved, Spend())
