"""Times the `poll` example at 10,000 and at 1,000,000 people, each from a cold cache, and then repeats the larger.

Usage: python benchmarks/scale.py [--set KEY=VALUE]...

Memory beyond the model is the peak of the repeated run, which does all the same work and loads no weights.
"""

import tempfile
from pathlib import Path

from runs import timed_run

from manyfolk.store.tables import TABLES


def main():
    with tempfile.TemporaryDirectory() as folder:
        small, _ = timed_run("small", "poll", ["people.size=10000"], Path(folder), "cache-1")
        large, first = timed_run("large", "poll", ["people.size=1000000"], Path(folder), "cache-2")
        _, second = timed_run("repeated", "poll", ["people.size=1000000"], Path(folder), "cache-2")
        same = all(first.table(name).equals(second.table(name)) for name in TABLES if name != "usage")
    print(f"large / small: {large / small:.2f}; the repeated run's tables are {'identical' if same else 'DIFFERENT'}")


if __name__ == "__main__":
    main()
