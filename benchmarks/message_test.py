"""The tokens that a cold test of 30 messages of 60 words takes, and how well `estimate` foresees its time.

Usage: python benchmarks/message_test.py
"""

import json
import os
import tempfile
from pathlib import Path

from comparison import report

import manyfolk

WRITTEN = Path(__file__).parents[1] / "tools" / "written_experiments" / "persuasion.jsonl"


def main():
    arms = [arm["text"].split() for line in WRITTEN.read_text("utf-8").splitlines() for arm in json.loads(line)["arms"]]
    words = [word for text in arms for word in text]
    texts = [" ".join(words[start : start + 60]) for start in range(0, 30 * 60, 60)]
    question = {"text": "Do you support or oppose this proposal?", "options": ["Support", "Oppose"]}
    study = {"questions": {"view": question}, "sweep": {"message": texts}, "timeline": [{"tell": "{message}"}]}
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MANYFOLK_CACHE"] = scratch
        least, most = manyfolk.Study(study).estimate().model_seconds
        usage = manyfolk.Study(study).run(Path(scratch, "run")).table("usage").row(0, named=True)
    report("30 messages", "their budget", usage["tokens"], 8000, at_most=True, unit="tokens")
    note = f"It gave {least:.0f} to {most:.0f} s, and the model took {usage['model_seconds']:.0f}."
    report("the estimate's longest time", "its shortest", most / least, 3, at_most=True, note=note)


if __name__ == "__main__":
    main()
