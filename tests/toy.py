"""A toy world whose truth is known: a model that reads a few words, and humans drawn from a formula."""

import numpy as np
import polars as pl
from polars.testing import assert_frame_equal
from scipy.special import expit

from manyfolk.people.build import build_population
from manyfolk.people.settings import PeopleSettings
from manyfolk.study.schema import TABLES

PULLS = {"Democrat": 1.2, "Republican": -1.2, "cost jobs": -1.0, "a teacher": 0.8, 'answered: "Yes"': 2.0}
BIAS = 1.5
WAGE = {"text": "Should the wage rise?", "options": ["Yes", "No"]}


def toy_model(prompt, options):
    """Ranks people as the toy humans do, but says Yes too readily. Other options get even shares."""
    if set(options) != {"Yes", "No"}:
        return [1 / len(options)] * len(options)
    yes = expit(BIAS + sum(pull for words, pull in PULLS.items() if words in prompt))
    return [yes if option == "Yes" else 1 - yes for option in options]


def true_share(people, warned=0.0):
    party = people["party"].cast(pl.String).to_numpy()
    return expit(1.2 * (party == "Democrat") - 1.2 * (party == "Republican") + warned)


def toy_humans(path, size, warning=None):
    """`warning` is the true effect, in log odds, on the half who get the arm `warned`."""
    people = build_population(PeopleSettings(size=size), seed=99).table.drop("person", "weight")
    warned = np.arange(size) % 2 * (warning is not None)
    said = np.random.default_rng(5).random(size) < true_share(people, warned * (warning or 0))
    people.with_columns(q1=np.where(said, "Yes", "No"), arm=np.where(warned, "warned", "control")).write_csv(path)
    return str(path)


def one(table, **keys):
    keys = {
        name: value for name, value in ({"subgroup": "all", "option": "Yes"} | keys).items() if name in table.columns
    }
    (row,) = table.filter(**keys).to_dicts()
    return row


def differing_tables(run, other):
    names = [table.name for table in TABLES if table.name != "usage"]
    return [name for name in names if not run.table(name).equals(other.table(name))]


def assert_same_tables(run, other):
    for table in differing_tables(run, other):
        assert_frame_equal(run.table(table), other.table(table), check_exact=True)
