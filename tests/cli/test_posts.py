"""`manyfolk people --posts`, as a user types it."""

import json
import sys
import zlib

import numpy as np
import polars as pl
import pytest
from made_up_posts import made_up_posts, party_of, reader, write_posts
from toy import WAGE

import manyfolk
from manyfolk.cli import main
from manyfolk.people.pool import pool_about

PARTY = "posts.infer=[party]"
USUAL = ("posts.language=any", "posts.repetition=0.5", "posts.sample=30")


@pytest.fixture
def build(monkeypatch, capsys, tmp_path, server):
    """Gives the pool and what was printed, or the message if `status` is not 0."""
    monkeypatch.chdir(tmp_path)
    server.probabilities = reader

    def call(*changes, rows=None, out="pool.parquet", status=0, keep_text=True):
        write_posts(tmp_path / "posts.jsonl", rows or made_up_posts())
        changes = (f"model={{server: '{server.url}', name: toy}}", *USUAL, *changes)
        if keep_text:
            changes += ("posts.keep_text=true",)
        words = ["people", "--posts", "posts.jsonl", "--out", out, *(word for c in changes for word in ("--set", c))]
        monkeypatch.setattr(sys, "argv", ["manyfolk", *words])
        with pytest.raises(SystemExit) as exit:
            main()
        output = capsys.readouterr()
        assert exit.value.code == status, output.err
        return output.err if status else (pl.read_parquet(out), output.out)

    return call


def prompts(server, about="Posts by one author"):
    return [text for request in server.requests if about in (text := request["messages"][-1]["content"])]


def share_right(pool):
    return (pool["party"].cast(pl.String) == pl.Series(map(party_of, pool["sample_posts"]))).mean()


def test_the_model_labels_a_sample_and_the_classifier_the_rest(build, server, tmp_path):
    pool, said = build(PARTY)
    assert dict(pool["labelled_by"].value_counts().iter_rows()) == {"model": 30, "classifier": 30}
    assert len(prompts(server)) == (30 + 4) * 2
    assert share_right(pool) > 0.95
    assert pool.filter(labelled_by="model")["party_confidence"].to_numpy() == pytest.approx(20 / 23, abs=0.01)
    assert "of 30 authors that it was not trained on" in said
    assert "not clearly better" not in said
    assert pool_about(tmp_path / "pool.parquet").model_labelled == ("party",)

    again, _ = build(PARTY, rows=made_up_posts()[::-1], out="again.parquet")
    assert again.equals(pool)
    assert len(prompts(server)) == (30 + 4) * 2


def test_labels_that_cannot_be_learnt_get_no_credit(build, server):
    def coin(prompt, options):
        if ", day " not in prompt:
            return [0.5, 0.5]
        heads = zlib.crc32(prompt.partition("What is your")[0].encode()) % 2
        return [0.99 if (option == "Female") == heads else 0.01 for option in options]

    server.probabilities = coin
    _, said = build("posts.infer=[sex]", "posts.sample=50")
    assert "For gender, the classifier is not clearly better" in said


def test_a_pull_towards_the_first_option_cancels(build, server):
    def pulled(prompt, options):
        weights = np.array(reader(prompt, options)) ** 0.4 * [100 if option == options[0] else 1 for option in options]
        return weights / weights.sum()

    server.probabilities = pulled
    pool, _ = build("posts.infer.party=[Democrat, Republican]", "posts.sample=60")
    assert share_right(pool) == 1


@pytest.mark.parametrize("republicans", [True, False])
def test_the_models_lean_is_taken_out_whatever_the_real_shares(build, server, republicans):
    def leaning(prompt, options):
        weights = np.array(reader(prompt, options)) * [100 if option == "Democrat" else 1 for option in options]
        return weights / weights.sum()

    server.probabilities = leaning
    pool, _ = build(
        PARTY, "posts.sample=60", rows=[row for row in made_up_posts() if republicans or party_of(row[1]) == "Democrat"]
    )
    assert share_right(pool) == 1


def test_a_favourite_label_is_flagged_and_expected_shares_correct_it(build, server):
    def biased(prompt, options):
        democrat = 0.5 if ", day " not in prompt else 0.97 if party_of(prompt) == "Democrat" else 0.7
        return [democrat if option == "Democrat" else 1 - democrat for option in options]

    server.probabilities = biased
    _, said = build("posts.infer.party=[Democrat, Republican]")
    assert "The model calls 100% of authors Democrat" in said
    pool, said = build("posts.infer.party={Democrat: 2, Republican: 1}", out="calibrated.parquet")
    assert share_right(pool.filter(labelled_by="model")) == 1
    assert "an assumption" in said


def test_nothing_that_names_a_person_reaches_a_prompt_or_the_pool(build, server):
    rows = [
        (author, f"{author}: {text} @outsider zq7x {author}@mail.example https://site.example/{author}")
        for author, text in made_up_posts()
    ]
    pool, said = build(PARTY, "posts.repetition=1", rows=rows)
    everything = json.dumps([server.requests, pool.to_dicts(), said])
    assert "wetlands" in everything
    assert not [word for word in ("zq", "@", "outsider", ".example", "https") if word in everything]


def test_by_default_no_post_is_saved_in_the_pool_or_its_runs(build, study, tmp_path, cache_folder):
    pool, said = build(PARTY, keep_text=False)
    assert pool.columns == ["weight", "party", "party_confidence", "labelled_by", "post_count"]
    assert "posts were left out of the pool" in said and "posts.keep_text=true" in said
    study["people"] = {"from": "pool.parquet"}
    manyfolk.Study(study).run(tmp_path / "run", progress=False)
    for file in [tmp_path / "pool.parquet", *(tmp_path / "run").rglob("*.*"), *cache_folder.rglob("*.*")]:
        held = pl.read_parquet(file).write_json().encode() if file.suffix == ".parquet" else file.read_bytes()
        assert b"wetlands" not in held
    with pytest.raises(manyfolk.InputError, match="keep_text=true"):
        manyfolk.Study(study, {"people.describe": ["sample_posts"]}).estimate()


@pytest.mark.parametrize(
    ("changes", "kept"),
    [
        (["posts.infer=[sex, age_group]"], True),
        (["posts.infer=[sex]", "posts.keep_text=false"], False),
        (["posts.infer=[sex, race]"], False),
        (["posts.infer.religion=[Muslim, Christian]"], False),
    ],
)
def test_posts_are_kept_unasked_only_where_no_guess_is_sensitive(build, changes, kept):
    pool, _ = build(*changes, keep_text=False)
    assert ("sample_posts" in pool.columns) is kept


def test_a_refusal_stays_empty(build, server):
    server.fault = lambda number, prompt: "refusal" if "hunting" in prompt else None
    pool, said = build(PARTY)
    empty = pool.filter(pl.col("party").is_null())
    assert set(empty["labelled_by"]) == {"model"}
    assert empty["party_confidence"].is_null().all()
    assert f"The model gave no party for {empty.height} authors" in said


def test_a_budget_stops_it_and_nothing_is_bought_twice(build, server, tmp_path):
    assert "Raise budget.prompts" in build(PARTY, "budget.prompts=25", status=3)
    assert not (tmp_path / "pool.parquet").exists()
    build(PARTY)
    assert len(prompts(server)) == len(set(prompts(server))) == 68


def test_a_study_phrases_the_labels_and_can_add_the_posts(build, server, study, tmp_path):
    pool, _ = build("posts.infer={diet: [Vegan, Omnivore], party: null}")
    assert share_right(pool) > 0.95
    assert pool["diet_confidence"].to_numpy() == pytest.approx(0.5, abs=0.01)
    study["people"] = {"from": "pool.parquet"}
    run = manyfolk.Study(study).run(tmp_path / "labels", progress=False)
    assert all("My diet is " in prompt and "posted" not in prompt for prompt in prompts(server, WAGE["text"]))
    assert "model-labelled" in run.report.read_text()

    study["people"]["describe"] = ["sample_posts", "party"]
    manyfolk.Study(study).run(tmp_path / "posts", progress=False)
    post, party = pool.select("sample_posts", "party").row(0)
    assert prompts(server, f"I have posted {post}. I am a {party}.")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("posts.author=writer", "--set posts.author: posts.jsonl has no column 'writer'"),
        ("posts.fewst=3", "Did you mean 'fewest'"),
        ("language=en", "Did you mean 'posts.language'"),
        ("people.size=5", "not a key that --posts reads"),
        ("posts.language=english", "not a language's code"),
        ("posts.sample=many", "Give a whole number"),
        ("posts.infer=[partie]", "Did you mean 'party'"),
        ("posts.infer.diet=[Vegan]", "from 2 to 12"),
        ("posts.infer.diet={Vegan: 5, Omnivore: }", "every level its share"),
        ("posts.infer.weight=[Light, Heavy]", "already has a column 'weight'"),
        ("model=none", "takes a model"),
    ],
)
def test_a_mistake_is_found_before_the_model_is_asked(build, server, change, message):
    assert message in build(change, status=2)
    assert not server.requests


@pytest.mark.parametrize("out", ["nowhere/pool.parquet", "pool.csv"])
def test_a_bad_name_for_the_pool_is_found_first(build, server, out):
    assert "ends in .parquet, in a folder that exists" in build(out=out, status=2)
    assert not server.requests
