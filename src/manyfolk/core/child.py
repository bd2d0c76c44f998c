"""A child process that is killed when it takes too long or too much memory.

Native libraries that work on a user's input run in one, since nothing could stop them in the main process.
"""

import faulthandler
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, cast

import psutil

_CHECK_SECONDS = 0.01


class OutOfTime(Exception):
    """The child was killed at its limit of seconds."""


class OutOfMemory(Exception):
    """The child was killed at its limit of memory."""


class Child:
    """A process that runs one of this package's modules, with the pipes to and from it."""

    def __init__(self, module: str, *arguments: str) -> None:
        # -P keeps a file in the working folder from being imported in place of a library.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", module, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"},
        )
        self.input = cast(IO[bytes], self._process.stdin)
        self.output = cast(IO[bytes], self._process.stdout)
        self._errors = cast(IO[bytes], self._process.stderr)
        self._watched = psutil.Process(self._process.pid)
        self.output_bytes = 0
        """The bytes that the child's output takes in this process, which count towards the child's limit."""

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def memory(self) -> int:
        """The child's resident memory in bytes, or 0 if it has ended."""
        try:
            return self._watched.memory_info().rss
        except psutil.Error:
            return 0

    @contextmanager
    def limited(self, seconds: float, memory: float) -> Iterator[None]:
        """Kills the child at either limit. Its pipes then break, and `OutOfTime` or `OutOfMemory` is raised."""
        done = threading.Event()
        deadline = time.monotonic() + seconds
        exceeded: list[Exception] = []

        def watch() -> None:
            while not exceeded and not done.wait(_CHECK_SECONDS):
                if self.memory() + self.output_bytes > memory:
                    exceeded.append(OutOfMemory())
                elif time.monotonic() > deadline:
                    exceeded.append(OutOfTime())
            if exceeded:
                self._process.kill()

        self.output_bytes = 0
        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            done.set()
            watcher.join()
            if exceeded:
                raise exceeded[0] from None

    def failure(self) -> str | None:
        """Waits for the child to end. If it failed, gives its last line of errors."""
        lines = self._errors.read().decode(errors="replace").strip().splitlines()
        if self._process.wait() == 0:
            return None
        return lines[-1] if lines else f"exit status {self._process.returncode}"

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in (self.input, self.output, self._errors):
            with suppress(OSError):
                pipe.close()


@contextmanager
def ending_after(seconds: float) -> Iterator[None]:
    """Makes a child process end itself a little after its time limit, in case its parent has been killed."""
    faulthandler.dump_traceback_later(seconds + 5, exit=True)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()
