"""Times a 1,000,000-voter, 51-state election beside a one-question poll of 10,000, each from a cold cache.

Usage: python benchmarks/election.py [--set KEY=VALUE]...

Memory beyond the model is the peak of the repeated election, which does all the same work and loads no weights.
"""

import tempfile
from pathlib import Path

from runs import timed_run

ONE_QUESTION = """\
people: {from: us-adults, size: 10000}
groups: [party, race, gender, age_group, education]
questions:
  rifles: {text: "Do you support or oppose a ban on assault rifles?", options: [Support, Oppose]}
"""


def main():
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        (scratch / "poll.yaml").write_text(ONE_QUESTION)
        poll, _ = timed_run("poll", str(scratch / "poll.yaml"), [], scratch, "cache-1")
        election, _ = timed_run("election", "election-2020", [], scratch, "cache-2")
        timed_run("repeated", "election-2020", [], scratch, "cache-2")
    print(f"election / poll: {election / poll:.2f}")


if __name__ == "__main__":
    main()
