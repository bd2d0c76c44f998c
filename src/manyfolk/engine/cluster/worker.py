"""The worker's end of a task. Its work calls back to the driver as if that were an object here."""

import traceback
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from queue import SimpleQueue
from threading import Thread
from typing import Any, NamedTuple

from manyfolk.engine.cluster.pickling import pickled, unpickled


class DriverCall(NamedTuple):
    """A worker's request that a method of its task be called in the driver."""

    method: str
    arguments: tuple[Any, ...]


class TaskEnded(NamedTuple):
    """A worker's report that its task is over, with the error if it failed."""

    error: BaseException | None


class Driver:
    """A worker's stand-in for its task. Any method called on it is called on the task, in the driver's process."""

    def __init__(self, said: SimpleQueue[bytes], replies: SimpleQueue[bytes]) -> None:
        self._outbox, self._replies = said, replies

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return partial(self._call, method)

    def _call(self, method: str, *arguments: Any) -> Any:
        self._outbox.put(pickled(DriverCall(method, arguments)))
        return unpickled(self._replies.get())


class Worker:
    """A Ray actor. Ray cannot call a driver, so each method returns with the work's next call, or its end."""

    def __init__(self) -> None:
        self._outbox, self._replies = SimpleQueue[bytes](), SimpleQueue[bytes]()

    def version(self) -> str:
        return version("manyfolk")

    def receive(self, inputs: bytes) -> None:
        self._inputs = unpickled(inputs)

    def begin(self, work: bytes) -> bytes:
        Thread(target=self._carry_out, args=(work,), daemon=True).start()
        return self._outbox.get()

    def resume(self, reply: bytes) -> bytes:
        self._replies.put(reply)
        return self._outbox.get()

    def _carry_out(self, work: bytes) -> None:
        try:
            unpickled(work)(self._inputs, Driver(self._outbox, self._replies))
            self._outbox.put(pickled(TaskEnded(None)))
        except BaseException as error:
            where = f"On a worker:\n{traceback.format_exc()}"
            try:
                error.add_note(where)
                unpickled(message := pickled(TaskEnded(error)))
            except Exception:  # A world's own error may not travel, and the driver must not be left waiting.
                message = pickled(TaskEnded(RuntimeError(where)))
            self._outbox.put(message)
