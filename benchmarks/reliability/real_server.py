"""Runs one small poll through a real server and through the local back end, and compares the answers.

Usage: python benchmarks/reliability/real_server.py ADDRESS [--name NAME] [--model MODEL] [--people N] [--read HOW]

The server must hold the same model as `--model`. To start one, see docs/explanation/reliability.md.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path

import polars as pl

import manyfolk
from manyfolk.predictors.backends.protocol import DEFAULT_MODEL

RIFLES = {"text": "Do you support or oppose a ban on assault rifles?", "options": ["Support", "Oppose"]}


def poll(label, model, people, folder):
    """Prints one back end's figures, and returns its probability of support for each prompt."""
    who = {"from": "us-adults", "size": people, "describe": ["party", "gender", "age_group"]}
    study = {"model": model, "people": who, "questions": {"rifles": RIFLES}, "groups": ["party"], "surrogate": "off"}
    run = manyfolk.Study(study).run(folder / label, progress=False)
    raw = dict(run.estimates.filter(method="raw", option="Support").select("subgroup", "estimate").rows())
    prompts, usage = run.table("prompts"), run.table("usage").row(0, named=True)
    read = json.loads((folder / label / "run.json").read_bytes())["model"].get("read", "the whole answer's likelihood")
    print(
        f"{label}: {prompts.height} prompts, {prompts['missing'].count()} missing, read from {read}\n"
        f"  support: all {raw['all']:.3f}, Democrats {raw['party=Democrat']:.3f}, "
        f"Republicans {raw['party=Republican']:.3f}\n"
        f"  {usage['model_prompts']} requests, {usage['tokens']:,} tokens, {usage['model_seconds']:.0f} s",
        flush=True,
    )
    return prompts.select("question", "persona", pl.col("probabilities").list.first().alias(label)).drop_nulls()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("address")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--name", help="the model's name on the server, if it is another")
    parser.add_argument("--people", type=int, default=20)
    parser.add_argument("--read", default="auto")
    given = parser.parse_args()
    server = {"server": given.address, "name": given.name or given.model, "read": given.read}
    with tempfile.TemporaryDirectory() as folder:
        os.environ.setdefault("MANYFOLK_CACHE", folder)
        served = poll("server", server, given.people, Path(folder))
        both = served.join(poll("local", given.model, given.people, Path(folder)), on=["question", "persona"])
    gaps = (both["server"] - both["local"]).abs()
    print(
        f"Over {both.height} prompts, the two probabilities differ by {gaps.mean():.3f} on average and "
        f"{gaps.max():.3f} at most, and correlate at {both.select(pl.corr('server', 'local')).item():.3f}."
    )


if __name__ == "__main__":
    main()
