"""Rankings and MaxDiffs recover planted utilities, from a model and from humans."""

from itertools import combinations

import numpy as np
import polars as pl
import pytest
from scipy.special import softmax

from manyfolk import InputError
from manyfolk.core.randomness import generator
from manyfolk.people.build import build_population
from manyfolk.people.settings import PeopleSettings
from manyfolk.stats.preferences import balanced_sets

PLANTED = {"Rice": 1.0, "Bread": 0.5, "Pasta": 0.0, "Beans": -0.5, "Corn": -1.0}
FOODS, UTILITIES, HUMANS = list(PLANTED), np.array(list(PLANTED.values())), 800


def asking(kind):
    return {"best": {"text": "Which food do you like?", "type": kind, "options": FOODS}}


def utilities(run, method, subgroup="all"):
    return run.estimates.filter(measure="best.utility", method=method, subgroup=subgroup)


@pytest.fixture
def humans():
    """Republicans' utilities are the others' reversed."""
    people = build_population(PeopleSettings(size=HUMANS), seed=99).table.select("gender", "party")
    return people, np.where((people["party"] == "Republican").to_numpy()[:, None], -UTILITIES, UTILITIES)


def ranked(people, planted):
    ranks = (-planted - np.random.default_rng(1).gumbel(size=planted.shape)).argsort().argsort() + 1
    return people.with_columns(pl.Series(f"best_{food}", own) for food, own in zip(FOODS, ranks.T, strict=True))


def in_sets(people, planted):
    random, foods = np.random.default_rng(2), np.array(FOODS)
    for number in range(1, 5):
        shown = random.random(planted.shape).argsort()[:, :3]
        own, rows = np.take_along_axis(planted, shown, 1), np.arange(len(shown))
        best = (own + random.gumbel(size=own.shape)).argmax(1)
        against = random.gumbel(size=own.shape) - own
        against[rows, best] = -np.inf
        picks = {"best": foods[shown[rows, best]], "worst": foods[shown[rows, against.argmax(1)]]}
        picks["shown"] = ["|".join(foods[row]) for row in shown]
        people = people.with_columns(pl.Series(f"best_{number}_{role}", cells) for role, cells in picks.items())
    return people


@pytest.mark.parametrize(("options", "size"), [(3, 3), (5, 4), (7, 3), (12, 4), (30, 5)])
def test_no_set_repeats_an_option_and_all_are_shown_alike(options, size):
    sets = balanced_sets(options, size, generator("test"))
    assert all(len(set(own)) == size for own in sets)
    assert np.ptp(np.bincount(sets.ravel(), minlength=options)) <= 1
    pairs = [pair for own in sets for pair in combinations(sorted(own), 2)]
    assert max(map(pairs.count, pairs)) <= np.ceil(len(pairs) / (options * (options - 1) / 2)) + 1


@pytest.mark.parametrize("kind", ["ranking", "maxdiff"])
def test_a_models_utilities_come_back_from_the_estimates_and_from_the_peoples_own_choices(run, server, kind, tmp_path):
    server.probabilities = lambda prompt, options: softmax([PLANTED.get(option, 0) for option in options]).tolist()
    done = run(questions=asking(kind))
    assert utilities(done, "raw")["estimate"].to_list() == pytest.approx(UTILITIES, abs=0.01)
    assert done.table("choices").group_by("person", "set").agg(pl.col("option").is_unique().all())["option"].all()
    favourites = (
        done.table("choices").join(done.table("answers"), "person").filter(pl.col("option") == pl.col("answer"))
    )
    assert favourites["rank"].to_list() == [1] * favourites.height
    done.export(tmp_path / "out", "csv")
    again = run(questions=asking(kind), model="none", humans={"from": tmp_path / "out" / "respondents.csv"})
    assert utilities(again, "human")["estimate"].to_list() == pytest.approx(UTILITIES, abs=0.08)


@pytest.mark.parametrize(("kind", "answered"), [("ranking", ranked), ("maxdiff", in_sets)])
def test_humans_utilities_are_recovered_in_each_subgroup(run, humans, kind, answered):
    done = run(questions=asking(kind), humans=answered(*humans))
    for method in ("human", "anchored"):
        for party, planted in (("Democrat", UTILITIES), ("Republican", -UTILITIES)):
            rows = utilities(done, method, f"party={party}")
            assert rows["estimate"].to_list() == pytest.approx(planted, abs=0.25)
            assert ((rows["low"] < planted) & (rows["high"] > planted)).all()
    shares = done.estimates.filter(measure="best", method="anchored", subgroup="all")["estimate"]
    assert shares.to_list() == pytest.approx(softmax(humans[1], axis=1).mean(axis=0), abs=0.03)


def test_a_ranking_reads_alike_as_ranks_as_places_and_as_a_list(run, humans):
    by_option = ranked(*humans)
    order = np.array(FOODS)[by_option.select("^best_.*$").to_numpy().argsort()]
    by_place = humans[0].with_columns(pl.Series(f"best_{place}", own) for place, own in enumerate(order.T, 1))
    listed = humans[0].with_columns(best=pl.Series(["; ".join(own) for own in order]))
    first, *others = (
        utilities(run(questions=asking("ranking"), model="none", humans=own), "human")["estimate"].to_list()
        for own in (by_option, by_place, listed)
    )
    assert others == [pytest.approx(first, abs=1e-4)] * 2


def test_logic_reads_the_option_that_a_human_really_put_first(run, humans):
    file = ranked(*humans).with_columns(why=pl.Series(["Yes", "No"] * (HUMANS // 2)))
    questions = asking("ranking") | {"why": {"text": "Sure?", "options": ["Yes", "No"], "if": "best = 'Pasta'"}}
    done = run(questions=questions, model="none", humans=file)
    assert (
        done.estimates.filter(measure="why", method="human", subgroup="all")["n_human"][0]
        == (file["best_Pasta"] == 1).sum()
    )


def test_picks_with_no_record_of_what_was_shown_are_refused(run, humans):
    with pytest.raises(InputError, match="best_1_shown"):
        run(questions=asking("maxdiff"), humans=in_sets(*humans).drop("^.*shown$"))
