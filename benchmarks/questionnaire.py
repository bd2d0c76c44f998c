"""A cold questionnaire of 40 corrected questions, beside the raw model playing people on three.

Usage: python benchmarks/questionnaire.py

Both poll 100,000 people. The raw poll is on SmolLM2-1.7B-Instruct, which is half the default model's size, and has a
paraphrase of each question.
"""

import json
import tempfile
from importlib.resources import files
from pathlib import Path

from comparison import report
from runs import measured_run

from manyfolk.evaluation.known_questions import shipped_lesson
from manyfolk.study.document import Document

QUESTIONS = 40
SMALLER_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
PEOPLE = {"people": {"size": 100_000}, "groups": ["party", "race", "gender", "age_group", "education"]}


def main():
    known = shipped_lesson().questions
    asked = [known[place * len(known) // QUESTIONS] for place in range(QUESTIONS)]
    long = {f"q{place}": {"text": own.text, "options": own.options} for place, own in enumerate(asked)}
    checked = Document.parse(files("manyfolk.evaluation").joinpath("check_model.yaml").read_text("utf-8"), "").data
    short = {name: checked["questions"][name] for name in ("rifles", "patrols", "police")}
    studies = {"corrected": {"questions": long}, "raw": {"questions": short, "model": SMALLER_MODEL, "correct": False}}
    found = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, study in studies.items():
            (file := Path(scratch, f"{name}.yaml")).write_text(json.dumps(PEOPLE | study))
            found[name] = measured_run(name, str(file), [], Path(scratch), f"{name}-cache")
    corrected, raw = found.values()
    report(f"{QUESTIONS} corrected questions", "three raw ones", corrected.seconds / raw.seconds, 1, at_most=True)
    tokens = corrected.usage["tokens"] / QUESTIONS
    note = f"A raw one takes {raw.usage['tokens'] / len(short):,.0f}."
    report("a corrected question", "its budget", tokens, 300, at_most=True, unit="tokens", note=note)


if __name__ == "__main__":
    main()
