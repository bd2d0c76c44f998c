"""Times each experiment, with a cache of its own: one replicate cold, then all its replicates, then all again.

The first two runs together do all that a cold run would, and a replicate more. Run folders are kept in FOLDER.

Usage: python benchmarks/experiments.py FOLDER [EXAMPLE]...
"""

import sys
from pathlib import Path

from runs import timed_run

EXAMPLES = ("polarization", "inflammatory", "basic-income", "hurricane", "hurricane-dorian", "sustainability")


def main(folder, names):
    for name in names or EXAMPLES:
        runs = [
            timed_run(label, name, changes, folder / name, "cache")
            for label, changes in (("one", ["replicates=1"]), ("all", []), ("warm", []))
        ]
        (one, first), (rest, second), (warm, _) = ((s, run.table("usage")["tokens"].item()) for s, run in runs)
        print(
            f"{name}: cold under {one + rest:.0f} s, warm {warm:.0f} s, warm / cold {warm / (one + rest):.2f}; "
            f"{first + second} tokens, all replicates / one {(first + second) / first:.2f}",
            flush=True,
        )


if __name__ == "__main__":
    folder, *names = sys.argv[1:]
    del sys.argv[1:]
    main(Path(folder), names)
