"""Times eight replicates of `society`, with no model, on two workers and on one. Every process has one thread.

Usage: python benchmarks/workers.py [--set KEY=VALUE]...

Start-up is the time of the same command when the people live for ten minutes: imports, Ray, the town and the report.
All the rest counts, the writing of the tables included, which only the driver does.
"""

import os
import sys
import tempfile
from pathlib import Path

from comparison import report
from isolation import ISOLATED, check_isolation
from runs import COMMAND, measured_run

from manyfolk.study.schema import TABLES

STUDY = ("model=none", "people.size=10000", "replicates=8")
THREADS = ("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def main():
    check_isolation()
    os.environ |= dict.fromkeys(THREADS, "1")
    with tempfile.TemporaryDirectory() as scratch:

        def live(name, time, workers):
            changes, command = (*STUDY, f"timeline=[{{live: {time}}}]"), [*ISOLATED, *COMMAND, f"--workers={workers}"]
            return measured_run(name, "society", changes, Path(scratch), "cache", command)

        live("compile", "5 hours", 1)
        starts = [live(f"start-{workers}", "10 minutes", workers).seconds for workers in (1, 2)]
        one, two = (live(f"whole-{workers}", "4 days", workers) for workers in (1, 2))
        if differing := [
            name
            for name in {table.name for table in TABLES} - {"usage"}
            if not one.run.table(name).equals(two.run.table(name))
        ]:
            sys.exit(f"These tables differ: {', '.join(differing)}.")
    report(
        "eight replicates on two workers, net of start-up",
        "one worker",
        (one.seconds - starts[0]) / (two.seconds - starts[1]),
        1.6,
        note=f"{two.seconds:.0f} s less {starts[1]:.0f}, against {one.seconds:.0f} s less {starts[0]:.0f}; same tables",
    )


if __name__ == "__main__":
    main()
