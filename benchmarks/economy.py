"""Takes the time and peak memory of twenty years of an economy, cold and then with no weights loaded.

Usage: python benchmarks/economy.py [--set KEY=VALUE]...
"""

import tempfile
from pathlib import Path

from runs import timed_run

STUDY = "people: {size: 10000}\nworlds: [economy]\ntimeline: [{live: 20 years}]\n"


def main():
    with tempfile.TemporaryDirectory() as folder:
        (study := Path(folder) / "economy.yaml").write_text(STUDY)
        for name in ("cold", "warm"):
            _, run = timed_run(name, str(study), [], Path(folder), "cache")
        entries = run.query("select count(*) from ledger").item()
    print(f"{entries:,} ledger entries")


if __name__ == "__main__":
    main()
