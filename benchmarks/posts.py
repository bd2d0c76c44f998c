"""Times building a pool from made-up posts, and its peak memory, at one and at ten times the posts.

Usage: python benchmarks/posts.py

A stand-in on loopback answers for the model, so this measures everything but the model. Each pool is built by the
`manyfolk people` command in a fresh process, with an empty answer cache.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from made_up_posts import posts_of, reader, write_posts
from mock_server import MockServer

COMMAND = [sys.executable, "-c", "from manyfolk.cli import main; main()", "people", "--set", "posts.infer=[party]"]
CASES = {"base": (3_000, 50), "10x posts each": (3_000, 500), "10x authors": (30_000, 50)}


def interleaved(authors, each):
    """In time order, as an archive is, so that no author's posts are complete until near the end."""
    for turn in range(0, each, 10):
        for author in range(authors):
            party = "Democrat" if author % 3 else "Republican"
            yield from ((f"zq{author}x", post) for post in posts_of(party, 10, f"{author} {turn}"))


def build(file, server, cache):
    """Seconds on the clock and of CPU, and the peak MiB."""
    out = file.with_suffix(".parquet")
    command = [*COMMAND, "--posts", file, "--out", out, "--set", f"model={{server: '{server.url}', name: stand-in}}"]
    started = time.perf_counter()
    process = subprocess.Popen(
        command, env=os.environ | {"MANYFOLK_CACHE": cache}, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    messages = process.stderr.read().decode()
    _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit(messages)
    out.unlink()
    peak = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - started, used.ru_utime + used.ru_stime, peak


def main():
    print(f"{'':16}{'authors':>8}{'posts':>11}{'file MiB':>10}{'seconds':>9}{'CPU s':>7}{'peak MiB':>10}  against base")
    with tempfile.TemporaryDirectory() as folder, MockServer(probabilities=reader) as server:
        base = None
        for name, (authors, each) in CASES.items():
            file = write_posts(Path(folder, "posts.jsonl"), interleaved(authors, each))
            seconds, cpu, peak = build(file, server, str(Path(folder, name)))
            base = base or (seconds, cpu, peak)
            print(
                f"{name:16}{authors:8,}{authors * each:11,}{file.stat().st_size / 2**20:10.0f}{seconds:9.1f}{cpu:7.1f}"
                f"{peak:10.0f}  time x{seconds / base[0]:.1f}, CPU x{cpu / base[1]:.1f}, memory x{peak / base[2]:.2f}"
            )


if __name__ == "__main__":
    main()
