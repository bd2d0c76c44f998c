"""Times the `poll` example at 10,000 and at 1,000,000 people, each from a cold cache, and then on the warm cache at
1,000,000 and at 10,000,000.

Usage: python benchmarks/scale.py [--set KEY=VALUE]...

A warm run does all the same work and loads no weights, so its time and its peak are those outside the model.
"""

import tempfile
from pathlib import Path

from comparison import report
from runs import measured_run

from manyfolk.study.schema import TABLES


def main():
    with tempfile.TemporaryDirectory() as folder:

        def poll(name, size, cache):
            return measured_run(name, "poll", [f"people.size={size}"], Path(folder), cache)

        small, large = poll("small", 10_000, "cache-1"), poll("large", 1_000_000, "cache-2")
        repeated, huge = poll("repeated", 1_000_000, "cache-2"), poll("huge", 10_000_000, "cache-2")
        same = all(
            large.run.table(name).equals(repeated.run.table(name))
            for name in {table.name for table in TABLES} - {"usage"}
        )
        if any(warm.usage["model_prompts"] for warm in (repeated, huge)):
            raise SystemExit("A warm run asked the model.")
    ratio = large.seconds / small.seconds
    print(f"large / small: {ratio:.2f}; the repeated run's tables are {'identical' if same else 'DIFFERENT'}")
    report(
        "poll of 10,000,000: time outside the model",
        "a poll of 1,000,000",
        huge.seconds / repeated.seconds,
        10,
        at_most=True,
        note=f"{huge.seconds:.0f} s against {repeated.seconds:.0f} s, start-up included",
    )
    report("poll of 10,000,000: peak memory", "the limit", huge.peak, 8, at_most=True, unit="GiB")


if __name__ == "__main__":
    main()
