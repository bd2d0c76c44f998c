"""How the CPU time of a poll with humans grows with its options, its arms and its respondents.

Each is a whole run with no model, cross-fitted, set against the smaller one in the same process.
"""

import time
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from comparison import report
from scipy.special import softmax

import manyfolk
from manyfolk.people.attributes import Attribute
from manyfolk.people.build import build_population
from manyfolk.people.settings import PeopleSettings

_NUMBERS = count()


def seconds(folder, options=2, arms=1, humans=1000):
    stream, names = np.random.default_rng(0), [f"arm {number}" for number in range(arms)]
    table = build_population(PeopleSettings(size=humans), seed=99).table.drop("person", "weight")
    arm, brands = stream.integers(arms, size=humans), [f"Brand {number}" for number in range(options)]
    logits = stream.normal(0, 0.3, (arms, options))[arm]
    for name in ("party", "race", "age_group"):
        attribute = Attribute.of(table[name])
        logits += stream.normal(0, 0.4, (attribute.missing, options))[attribute.codes(table)]
    answers = stream.multinomial(1, softmax(logits, axis=1)).argmax(axis=1)
    table.with_columns(q=pl.Series(brands)[answers], arm=pl.Series(names)[arm]).write_csv(folder / "humans.csv")
    study = {
        "model": "none",
        "people": {"size": 10_000},
        "groups": ["party"],
        "questions": {"q": {"text": "Which brand do you buy most?", "options": brands}},
        "humans": {"from": folder / "humans.csv", "answers": {"q": "q"}},
    }
    if arms > 1:
        told = [{"tell": f"This is the message of {name}.", "arms": [name]} for name in names[1:]]
        study |= {"arms": names, "timeline": [*told, {"ask": ["q"]}], "humans": study["humans"] | {"arm": "arm"}}
    started = time.process_time()
    manyfolk.Study(study).run(folder / str(next(_NUMBERS)), progress=False)
    return time.process_time() - started


def main():
    with TemporaryDirectory() as name:
        folder = Path(name)
        seconds(folder)  # Pays for the imports.
        for kind, small, large, most in (("options", 4, 16, 5), ("arms", 5, 50, 12), ("humans", 6000, 60_000, 8)):
            less, more = (seconds(folder, **{kind: size}) for size in (small, large))
            note = f"{more:.1f} s against {less:.1f} s of CPU"
            report(f"a fit with {large:,} {kind}", f"{small:,}", more / less, most, at_most=True, note=note)


if __name__ == "__main__":
    main()
