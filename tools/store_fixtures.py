"""Makes the run, the pool and the answer cache that every later version must open, beside their study.

Usage: python tools/store_fixtures.py tests/release/format-1

It replaces what is there, so never run it on a format that has been released.
"""

import json
import shutil
import sys
from dataclasses import asdict
from pathlib import Path

import manyfolk
from manyfolk.cli.population import save_people
from manyfolk.core.progress import Progress
from manyfolk.people.build import build_population
from manyfolk.people.settings import PeopleSettings
from manyfolk.predictors.backends.meter import Meter
from manyfolk.predictors.backends.protocol import Choice, Message, Prompt
from manyfolk.predictors.backends.settings import open_model
from manyfolk.predictors.cache import AnswerCache
from manyfolk.predictors.client import CachedModelClient

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CHOICE = Choice('Tea or coffee?\nOptions: "Tea" or "Coffee"', "I am a nurse.", ("Tea", "Coffee"))
PROMPT = Prompt((Message("user", "What did you have for breakfast?"),), lead="I had", max_tokens=12)


def store_run(study: Path, out: Path) -> None:
    shutil.rmtree(out, ignore_errors=True)
    # A report holds a copy of plotly, and the tests write it again.
    manyfolk.Study(study).run(out).report.unlink()


def store_pool(file: Path) -> None:
    file.unlink(missing_ok=True)
    save_people(build_population(PeopleSettings(size=200, describe=("age_group", "party")), 1), file)


def store_cache(out: Path) -> None:
    shutil.rmtree(out, ignore_errors=True)
    client = CachedModelClient(open_model(MODEL, Progress()), AnswerCache(out), Meter(), Progress())
    asked = {
        "identity": client.identity,
        "choice": asdict(CHOICE),
        "probabilities": client.choose([CHOICE], "choice")[0].tolist(),
        "prompt": asdict(PROMPT),
        "text": client.write([PROMPT], "prompt")[0],
    }
    (out / "asked.json").write_text(json.dumps(asked, indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    (folder,) = map(Path, sys.argv[1:])
    store_run(folder / "study.yaml", folder / "run")
    store_pool(folder / "pool.parquet")
    store_cache(folder / "cache")
