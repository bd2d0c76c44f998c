"""Compares the peak memory that a run is expected to need with the peak that it reaches.

Each shape of study runs in a process of its own. A first, small run warms the cache, so that no weights are loaded.

Usage: python benchmarks/memory.py
"""

import json
import tempfile
from pathlib import Path

from runs import measured_run

import manyfolk
from manyfolk.engine.planning.memory import run_bytes
from manyfolk.study.document import Document
from manyfolk.study.study import example_files

MODEL = {"model": "HuggingFaceTB/SmolLM2-135M-Instruct"}
PEOPLE = {"describe": ["gender", "party"]}


def poll(options=2, questions=1, arms=1):
    asked = {
        f"q{number}": {"text": f"Pick a number, round {number}.", "options": [str(one) for one in range(options)]}
        for number in range(questions)
    }
    study = MODEL | {"questions": asked}
    told = [{"tell": f"You won {arm} prizes.", "arms": [f"arm{arm}"]} for arm in range(1, arms)]
    return study | {"arms": [f"arm{arm}" for arm in range(arms)], "timeline": [*told, {"ask": list(asked)}]}


def lived(span, *worlds):
    return {"model": "none", "start": "2023-09-13", "worlds": worlds, "timeline": [{"live": span}]}


ANCHORED = {
    "questions": {"q0": {"text": "Should assault rifles be banned?", "options": ["Support", "Oppose"]}},
    "humans": {"from": "ces2020", "anchor": 100, "answers": {"q0": "ban_assault_rifles"}},
    "groups": ["party", "age_group"],
}
ELECTION = Document.parse(example_files()["election-2020"].read_text("utf-8"), "").data
SHAPES = {
    "one question, 2 options": (poll(), 4_000_000),
    "the same, with humans": (poll() | ANCHORED, 4_000_000),
    "one question, 10 options": (poll(options=10), 2_000_000),
    "the same, in 4 arms": (poll(options=10, arms=4), 2_000_000),
    "six questions, 2 options": (poll(questions=6), 2_000_000),
    "an election": (ELECTION | MODEL, 3_000_000),
    "a year in an economy": (lived("1 year", "economy"), 500_000),
    "a day in a social world": (lived("1 day", "social"), 500_000),
    "a day in a town": (lived("1 day", "town"), 300_000),
    "a day in all three": (lived("1 day", "town", "social", "economy"), 300_000),
}


def main():
    with tempfile.TemporaryDirectory() as scratch:
        scratch, lines = Path(scratch), []
        for number, (shape, (study, people)) in enumerate(SHAPES.items()):
            file = scratch / "study.yaml"
            file.write_text(json.dumps({"people": PEOPLE} | study))
            measured_run(f"warming{number}", str(file), ["people.size=5000"], scratch, "cache")
            peak = measured_run(f"large{number}", str(file), [f"people.size={people}"], scratch, "cache").peak
            expected = run_bytes(manyfolk.Study(file)._checked.settings, people) / 2**30
            lines.append(f"{shape:26}{people:>10,} people {peak:5.2f} GiB, expected {expected / peak:.2f} times that")
    print("\n".join(lines))


if __name__ == "__main__":
    main()
