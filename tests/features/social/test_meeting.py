"""Spotlight people's answers, and the ties that form when strangers talk."""

from copy import copy

import numpy as np
import polars as pl
from toy_society import SociableModel, Society

from manyfolk.features.social.ties import FRIEND, Ties
from manyfolk.predictors.backends.protocol import Missing


def answers_of(world):
    rows = (
        world.table("messages")
        .filter(kind="message")
        .join(world.world.words.table().cast({"words": pl.Int32}), "words")
    )
    is_answer = pl.col("text").str.starts_with("You wrote")
    return rows.filter(~is_answer), rows.filter(is_answer)


def test_spotlight_people_answer_each_message_once_unless_the_model_will_not(cache_folder, toy_embeddings, monkeypatch):
    def write(self, prompts, meter):
        got = [prompt.messages[-1].content.partition('wrote to me: "')[2].partition('"')[0] for prompt in prompts]
        yield {
            place: Missing("refused") if "oppose" in text else f"You wrote {text}" if text else f"said {own.seed}."
            for place, (own, text) in enumerate(zip(prompts, got, strict=True))
        }

    monkeypatch.setattr(SociableModel, "write", write)
    world = Society(cache_folder, attitudes=[0.1, 0.9], size=60, spotlight=range(20)).live(14.5)
    messages, answers = answers_of(world)
    got = messages.filter(pl.col("recipient") < 20, pl.col("time").dt.time() <= pl.time(22))
    expected = got.filter(~pl.col("text").str.contains("oppose")).select(
        "recipient", "sender", "You wrote " + pl.col("text")
    )
    assert 20 < expected.height < got.height
    assert sorted(answers.select("sender", "recipient", "text").rows()) == sorted(expected.rows())


def test_ties_that_are_added_by_the_day_or_at_once_give_the_network_that_building_it_would():
    stream = np.random.default_rng(0)
    pairs = stream.permutation(np.transpose(np.triu_indices(30, 1)))[:60]
    first = Ties.of(30, pairs[:15], np.full(15, FRIEND), np.full(15, 0.5))
    daily, at_once = copy(first), copy(first)
    for some in np.split(pairs[15:], 3):
        daily.add_friends(some, 0.5)
    at_once.add_friends(pairs[15:], 0.5)
    assert all(np.array_equal(vars(daily)[name], values) for name, values in vars(at_once).items())
    assert np.array_equal(daily.degrees, np.bincount(pairs.ravel(), minlength=30))
    for one, other in (*pairs, *pairs[:, ::-1]):
        assert sorted(daily.ends[daily.tie[daily.link(one, other)]]) == sorted((one, other))
    assert first.are_tied(pairs).tolist() == [True] * 15 + [False] * 45 and daily.are_tied(pairs).all()


def test_strangers_who_talk_in_a_town_become_ties_that_are_then_used(town):
    keys = {"model": "none", "worlds": ["town", "social"], "timeline": [{"live": "3 days"}]}
    done = town(**keys, arms=["never", "often"], parameters={"social.befriending": {"never": 0, "often": 0.5}})
    new = done.table("new_ties")
    formed = {(source, target): time for time, source, target in new.select("time", "source", "target").rows()}
    assert set(new["arm"]) == {"often"} and len(formed) == new.height > 30
    first = set(done.table("ties").select("source", "target").rows())
    sent = done.table("messages").drop_nulls("recipient").select("arm", "time", "sender", "recipient").rows()
    along_new = [(arm, time, tuple(sorted(pair))) for arm, time, *pair in sent if tuple(sorted(pair)) not in first]
    assert along_new and first.isdisjoint(formed)
    assert all(arm == "often" and formed[pair] <= time for arm, time, pair in along_new)
