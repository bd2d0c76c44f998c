"""Times the `poll` example at 10,000 and at 1,000,000 people, each from a cold cache, and then repeats the larger.

Usage: python benchmarks/scale.py [--set KEY=VALUE]...

Memory beyond the model is the peak of the repeated run, which does all the same work and loads no weights.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import manyfolk
from manyfolk.store.tables import TABLES

COMMAND = [sys.executable, "-c", "from manyfolk.cli import main; main()", "run", "poll", *sys.argv[1:]]


def timed_run(name, size, scratch, cache):
    started = time.perf_counter()
    command = [*COMMAND, "--out", str(scratch / name), "--set", f"people.size={size}"]
    environment = {**os.environ, "MANYFOLK_CACHE": str(scratch / cache)}
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    _, status, resources = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"The {name} run failed.")
    seconds, run = time.perf_counter() - started, manyfolk.Run(scratch / name)
    peak = resources.ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    prompts, worst = run.table("usage")["model_prompts"][0], run.table("audits")["total_variation"].max() or 0
    print(f"{name:9}{size:>10,} people {seconds:5.0f} s {peak:5.2f} GiB {prompts:5} prompts, worst audit {worst:.3f}")
    return seconds, run


def main():
    with tempfile.TemporaryDirectory() as folder:
        small, _ = timed_run("small", 10_000, Path(folder), "cache-1")
        large, first = timed_run("large", 1_000_000, Path(folder), "cache-2")
        _, second = timed_run("repeated", 1_000_000, Path(folder), "cache-2")
        same = all(first.table(name).equals(second.table(name)) for name in TABLES if name != "usage")
    print(f"large / small: {large / small:.2f}; the repeated run's tables are {'identical' if same else 'DIFFERENT'}")


if __name__ == "__main__":
    main()
