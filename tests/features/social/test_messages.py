from functools import partial

import numpy as np
import polars as pl
import pytest
from toy_society import BLAND, HEATED, OUTRAGE, Society

from manyfolk.features.social.catalogue import Catalogue
from manyfolk.features.social.delivery import MESSAGE, POST, TALK
from manyfolk.features.social.ties import FAMILY
from manyfolk.predictors.effects.trust import CAUTIOUS

QUIET = {"messages": 0, "talks": 0, "posts": 0, "visits": 0}


@pytest.fixture
def society(cache_folder, toy_embeddings):
    return partial(Society, cache_folder)


def remark(world, side):
    return world.world.words.words_of(np.zeros(1, int), np.zeros(1, int), np.array([side]))


def send(world, words, kind=MESSAGE, sender=0):
    """Sends a text along the sender's first link, and gives its recipient."""
    link = world.world.ties.starts[[sender]]
    world.world.delivery.send(kind, np.array([sender]), link, np.asarray(words))
    return world.world.ties.other[link[0]]


def test_people_write_about_as_often_as_the_study_says_and_only_to_their_ties(society):
    world = society(daily={"messages": 5, "posts": 2}).live(20)
    rows, ties = world.table("messages"), set(world.world.ties.table().select("source", "target").rows())
    counts = dict(rows["kind"].value_counts().rows())
    assert (counts["message"] / 400, counts["post"] / 400) == pytest.approx((5, 2), rel=0.1)
    assert "talk" not in counts and rows["time"].dt.hour().is_between(7, 22).all()
    assert {tuple(sorted(pair)) for pair in rows.drop_nulls().select("sender", "recipient").rows()} <= ties


def test_a_post_is_read_only_after_it_is_made(society):
    rows = society().post(OUTRAGE).live(12).table("messages")
    made = rows.filter(pl.col("kind").is_in(["post", "repost"])).group_by("sender", "words").agg(made=pl.min("time"))
    read = rows.filter(kind="read").join(made, ["sender", "words"], "left")
    assert read.height > 1000 and (read["time"] >= read["made"]).fill_null(False).all()


@pytest.mark.parametrize(("side", "change"), [(1, 1), (0, -1)])
def test_a_remark_has_a_small_share_of_its_calibrated_effect(society, side, change):
    world = society(attitudes=[0.8], daily=QUIET)
    reader = send(world, remark(world, side))
    moved = world.columns["tax"] - world.columns["tax_at_first"]
    closeness = world.world.ties.strength[world.world.ties.tie[0]]
    assert np.flatnonzero(moved).tolist() == [reader]
    assert moved[reader] == pytest.approx(change * 0.02 * closeness * CAUTIOUS.weight * 0.48, rel=0.01)
    (memory,) = world.table("memories").to_dicts()
    assert memory["person"] == reader and f"I {('oppose', 'support')[side]} the tax" in memory["text"]


def test_ties_strengthen_with_use_and_fade_without(society):
    world = society(daily=QUIET)
    ties = world.world.ties
    send(world, [2])
    assert np.flatnonzero(world.shared["strength"] > ties.strength).tolist() == [ties.tie[0]]
    world.world.delivery.end_day(60)
    kept = np.delete(world.shared["strength"] / ties.strength, ties.tie[0])
    assert kept == pytest.approx(np.where(np.delete(ties.kind, ties.tie[0]) == FAMILY, 1, 0.5), rel=1e-4)


@pytest.mark.parametrize(("ranking", "top"), [("time", 3), ("popularity", 2), ("likeness", 1), ("difference", 0)])
def test_each_ranking_puts_its_own_post_first(society, ranking, top):
    world = society(attitudes=[0.9], daily=QUIET, ranking=ranking, page=1)
    feed, ties = world.world.feed, world.world.ties
    reader = ties.degrees.argmax()
    authors = ties.other[ties.starts[reader] :][:4]
    for author, words, reposts in zip(
        authors, [remark(world, 0), remark(world, 1), [2], [3]], (0, 0, 5, 0), strict=True
    ):
        feed.publish(POST, np.array([author]), np.array(words), reposts)
        world.live(1)
    for _ in range(2):
        feed.visit(np.array([reader]), np.ones(1))
    assert world.table("messages").filter(kind="read")["sender"].to_list() == [authors[top]]


def test_a_stirring_story_goes_further_only_by_its_arousal(society):
    def reach(story, **settings):
        return society(**settings).post(story).live(36).columns["knows_story"].mean()

    assert reach(OUTRAGE, arousal=3) > reach(BLAND, arousal=3) + 0.15
    assert reach(OUTRAGE, arousal=0) == reach(BLAND, arousal=0)


def test_a_heated_tone_arouses_though_the_facts_stir_no_feeling(society):
    assert Catalogue(society().life, [BLAND, HEATED])["arousal"][-8:-6].tolist() == pytest.approx([0, 0.96], abs=0.01)


def test_each_sanction_works_without_the_others(society):
    def supervised(**rules):
        world = society(supervisor=rules).post(OUTRAGE).live(24)
        rows = world.table("messages")
        held_back = rows.filter(~pl.col("delivered"))
        assert world.columns["suspended"][held_back.filter(pl.col("words") > 0)["sender"]].all()
        assert held_back.is_empty() == ("cut_after" in rules)
        return world, rows.filter("delivered"), set(world.table("moderation")["action"])

    world, rows, actions = supervised(drop=True)
    assert actions == {"dropped"} and world.columns["knows_story"].sum() == 10

    world, rows, actions = supervised(suspend_after=2)
    assert actions == {"flagged", "suspended"} and not world.shared["cut"].any()
    assert (world.columns["suspended"] == (world.columns["strikes"] >= 2)).all()
    later = rows.join(world.table("moderation").filter(action="suspended"), left_on="sender", right_on="person")
    assert later.height and (later["time"] <= later["time_right"]).all()

    world, rows, actions = supervised(cut_after=1)
    assert actions == {"flagged", "cut"} and not world.columns["suspended"].any()
    cuts = world.table("moderation").filter(action="cut")
    later = rows.join(cuts, left_on=["sender", "recipient"], right_on=["person", "other"])
    assert cuts.height == world.shared["cut"].sum() and (later["time"] <= later["time_right"]).all()


def test_no_supervisor_hears_talk(society):
    world = society(daily=QUIET, supervisor={"drop": True})
    assert not world.columns["knows_story"][send(world, [0])]
    assert world.columns["knows_story"][send(world, [0], TALK)]


def test_a_spotlight_person_says_their_own_words(society):
    world = society(attitudes=[0.9], spotlight=[5]).live(20)
    own = world.table("messages").filter(pl.col("kind").is_in(["message", "post"]), pl.col("words") >= 2 + 3 * 6)
    assert set(own["sender"]) == {5}
    assert world.world.words["text"][world.columns["own_words"][5, 0]].startswith("I support the tax, because")
