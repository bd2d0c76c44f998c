"""Runs the headline benchmarks in turn, and closes with a table of every ratio beside its target.

Usage: python benchmarks/bench.py [NAME]...
"""

import json
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from comparison import ROWS_FILE
from rich.console import Console
from rich.table import Table
from rich.text import Text

SCRIPTS = {
    "peers": "against_peers.py",
    "choose": "choose.py",
    "questionnaire": "questionnaire.py",
    "survey": "long_survey.py",
    "messages": "message_test.py",
    "discussion": "discussion.py",
    "fits": "fits.py",
    "million": "million.py",
    "scale": "scale.py",
    "workers": "workers.py",
}
COLUMNS = ("work", "against", "measured", "target", "result", "note")


def hardware():
    listing = Path("/proc/cpuinfo")
    processor = re.search(r"model name\s*: (.*)", listing.read_text()) if listing.exists() else None
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return (
        f"{processor[1] if processor else platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GiB, "
        f"{platform.system()}, Python {platform.python_version()}"
    )


def run_script(name, rows_file):
    """The rows that the script reported, and one more if it failed."""
    print(f"\n== {name} ==", flush=True)
    rows_file.touch()
    started, environment = time.perf_counter(), {**os.environ, ROWS_FILE: str(rows_file)}
    status = subprocess.run([sys.executable, Path(__file__).parent / SCRIPTS[name]], env=environment).returncode
    print(f"{name} took {time.perf_counter() - started:.0f} s", flush=True)
    rows = [json.loads(line) for line in rows_file.read_text().splitlines()]
    return [*rows, {"work": name, "result": "FAILED", "note": f"exit status {status}"}] if status else rows


def main():
    names = sys.argv[1:] or list(SCRIPTS)
    if unknown := [name for name in names if name not in SCRIPTS]:
        sys.exit(f"There is no benchmark called {unknown[0]}. Choose from {', '.join(SCRIPTS)}.")
    with tempfile.TemporaryDirectory() as folder:
        rows = [row for name in dict.fromkeys(names) for row in run_script(name, Path(folder) / name)]
    table = Table(*COLUMNS, caption=Text(hardware()), show_lines=True)
    for row in rows:
        table.add_row(*(Text(row.get(column, "")) for column in COLUMNS))
    print()
    Console(width=None if sys.stdout.isatty() else 160).print(table)
    sys.exit(any(row["result"] == "FAILED" for row in rows))


if __name__ == "__main__":
    main()
