"""Puts one poll through servers that fail, and counts what it costs, by the mock server's own books.

Usage: python benchmarks/reliability/servers.py

Each run has an empty answer cache. The pauses between tries are shortened, to keep this under a minute. The exit status
is 1 if any check fails.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "tests"))

from mock_server import PASSING_FAULTS, MockServer, at_random

import manyfolk
from manyfolk.core.errors import RunStopped
from manyfolk.predictors.backends.server import retry
from manyfolk.study.schema import TABLES

FAULTS = (*PASSING_FAULTS, "hang")
CONCURRENCY = 32
DOLLARS_A_TOKEN = 2e-6
COMMAND = [sys.executable, "-c", "from manyfolk.cli import main; main()", "run"]


class Poll:
    """One study, in a folder and with a cache of its own."""

    folders = count()

    def __init__(self, root, *servers, timeout=60):
        self.folder = root / str(next(self.folders))
        self.folder.mkdir()
        os.environ["MANYFOLK_CACHE"] = str(self.folder / "cache")
        model = {"server": [server.url for server in servers], "name": "mock", "price": {"input": 2, "output": 2}}
        self._study = {
            "model": model | {"concurrency": CONCURRENCY, "timeout": timeout},
            "people": {"from": "us-adults", "size": 100},
            "questions": {"wage": {"text": "Should the wage rise?", "options": ["Yes", "No"]}},
            "groups": ["party"],
            "surrogate": "off",
        }

    def tables(self, **budget):
        """None if the run stops early."""
        with suppress(RunStopped):
            run = manyfolk.Study(self._study | {"budget": budget}).run(self.folder / "run", progress=False)
            return {name: run.table(name).rows() for name in {table.name for table in TABLES} - {"usage"}}
        return None

    @contextmanager
    def elsewhere(self, server, until, **budget):
        """Yields the process of the same run once the server has had so many requests."""
        (file := self.folder / "study.yaml").write_text(json.dumps(self._study | {"budget": budget}))
        with subprocess.Popen([*COMMAND, file, "--out", self.folder / "run"], stderr=subprocess.DEVNULL) as process:
            while len(server.requests) < until and process.poll() is None:
                time.sleep(0.002)
            yield process


def bought_twice(*servers):
    sold = [(prompt, times) for server in servers for prompt, times in server.sold.items() if "wage rise" in prompt]
    return sum(times for _, times in sold) - len({prompt for prompt, times in sold if times})


def report(label, passed, *figures):
    print(f"{'ok    ' if passed else 'FAILED'} {label}: {', '.join(figures)}", flush=True)
    return passed


def ended(label, tables, clean, twice, *figures, allowed=0):
    equal = "tables equal" if tables == clean else "TABLES DIFFER"
    return report(label, tables == clean and twice <= allowed, *figures, equal, f"{twice} answers bought twice")


def flaky(root, clean):
    for seed, faults in enumerate([*((fault,) for fault in FAULTS), FAULTS]):
        with MockServer(fault=at_random(faults, 0.2, seed)) as server:
            tables = Poll(root, server, timeout=0.4 if "hang" in faults else 60).tables()
        label = f"20% of calls fail ({faults[0] if len(faults) == 1 else f'all {len(faults)} kinds'})"
        failed = f"{len(server.requests) - server.sold.total()} of {len(server.requests)} calls failed"
        yield ended(label, tables, clean, bought_twice(server), failed)


def lasting(root, clean):
    for fault in ("quota", "no_credit", "long_rate_limit", "overloaded"):
        with MockServer(fault=lambda number, prompt, fault=fault: fault if number > 150 else None) as server:
            stopped = (poll := Poll(root, server)).tables() is None
            server.fault = MockServer.fault
            yield ended(f"stopped for good ({fault}), resumed", stopped and poll.tables(), clean, bought_twice(server))
    with MockServer(fault=lambda number, prompt: "drop" if number > 50 else None) as frail, MockServer() as sound:
        tables = Poll(root, frail, sound).tables()
    yield ended("one of two addresses dies", tables, clean, bought_twice(frail, sound))


def capped(root, clean):
    for name, caps in {"prompts": (50, 150, 300), "tokens": (4000, 9000, 20000), "dollars": (0.01, 0.02, 0.04)}.items():
        with MockServer(fault=at_random(PASSING_FAULTS, 0.2, name)) as server:
            poll, over = Poll(root, server), 0
            for cap in caps:
                poll.tables(**{name: cap})
                tokens = server.billed_tokens
                bill = {"prompts": len(server.requests), "tokens": tokens, "dollars": tokens * DOLLARS_A_TOKEN}
                over = max(over, bill[name] - cap)
            yield report(f"three caps on {name}, with 20% failing", not over, f"overshoot {over}")
            yield ended("  then uncapped", poll.tables(), clean, bought_twice(server))


def cut_off(root, clean):
    for label, how in {"kill": signal.SIGKILL, "Ctrl-C": signal.SIGINT}.items():
        with MockServer(seconds=0.05) as server:
            poll = Poll(root, server)
            with poll.elsewhere(server, until=150, prompts=250) as process:
                process.send_signal(how)
                sent = time.perf_counter()
            seconds = time.perf_counter() - sent
            poll.tables(prompts=250)
            over = max(len(server.requests) - 250, 0)
            yield report(f"{label}, resumed under the cap", not over, f"ended in {seconds:.1f} s", f"overshoot {over}")
            tables, room = poll.tables(), f"at most {CONCURRENCY} were in flight"
            yield ended("  then uncapped", tables, clean, bought_twice(server), room, allowed=CONCURRENCY)


def main():
    retry.FIRST_WAIT = 0.002
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job would pass on "ignore".
    with tempfile.TemporaryDirectory() as folder:
        with MockServer() as server:
            clean = Poll(Path(folder), server).tables()
        print(f"The clean run makes {len(server.requests)} calls.")
        checks = [passed for trial in (flaky, lasting, capped, cut_off) for passed in trial(Path(folder), clean)]
    print(f"{sum(checks)} of {len(checks)} checks passed.")
    sys.exit(not all(checks))


if __name__ == "__main__":
    main()
