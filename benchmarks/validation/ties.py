"""Prints generated ties beside a real graph of as many people, for docs/explanation/town-accuracy.md.

Usage: python benchmarks/validation/ties.py EDGES

EDGES is a CSV file with a header and two columns of people's numbers, from 0, such as SNAP's ego-Facebook graph.
"""

import sys

import numpy as np
import polars as pl

from manyfolk.features.social.circles import generate_ties
from manyfolk.features.social.parameters import SocialParameters
from manyfolk.features.social.settings import SocialSettings
from manyfolk.features.social.ties import Ties
from manyfolk.people.build import build_population
from manyfolk.people.settings import PeopleSettings

SEEDS = range(1, 6)


def generated(size, seed):
    people = build_population(PeopleSettings(size=size), seed)
    return generate_ties(
        people.table, people.describe, {}, SocialSettings().friends, SocialParameters.homophily, seed
    ).shape(size)


if __name__ == "__main__":
    ends = pl.read_csv(sys.argv[1]).to_numpy()
    size = int(ends.max()) + 1
    shapes = {
        "generated": pl.DataFrame([generated(size, seed) for seed in SEEDS]).mean().row(0),
        "real": Ties.of(size, ends, np.ones(len(ends)), np.ones(len(ends))).shape(size).values(),
    }
    print("| | mean ties | median | clustering | transitivity |\n|---|--:|--:|--:|--:|")
    for name, shape in shapes.items():
        print("| {} | {:.1f} | {:.0f} | {:.2f} | {:.2f} |".format(name, *shape))
