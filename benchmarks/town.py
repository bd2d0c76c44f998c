"""Times a day of 10,000 people on a real map: cold, warm and with no model, and then ten times the people and the days.

Usage: python benchmarks/town.py --set worlds.town.map=FILE [--set KEY=VALUE]...
"""

import tempfile
from pathlib import Path

from runs import timed_run


def main():
    with tempfile.TemporaryDirectory() as folder:

        def timed(name, *changes):
            return timed_run(name, "town-day", changes, Path(folder), "cache")

        _, cold = timed("cold")
        warm, _ = timed("warm")
        plain, _ = timed("none", "model=none")
        people, _ = timed("people", "model=none", "people.size=100000")
        days, _ = timed("days", "model=none", "timeline=[{live: 10 days}]")
        print(f"tokens a person-day: {cold.table('usage')['tokens'].item() / cold.table('days').height:.2f}")
    print(f"warm / none: {warm / plain:.2f}; people / none: {people / plain:.2f}; days / none: {days / plain:.2f}")


if __name__ == "__main__":
    main()
