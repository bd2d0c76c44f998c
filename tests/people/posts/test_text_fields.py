"""Twitter's and Reddit's posts, as their APIs give them and as tools flatten them."""

import csv
import json

import pytest

from manyfolk.people.posts.file import PostsFile

ANN = {"user": {"screen_name": "ann"}}
TWEETS = [
    (ANN | {"text": "Short", "truncated": False, "extended_tweet": None}, "Short"),
    (ANN | {"text": "Cut o… https://t.co/x", "truncated": True, "extended_tweet": {"full_text": "Cut off"}}, "Cut off"),
    (ANN | {"full_text": "Extended mode"}, "Extended mode"),
    (ANN | {"text": "A lo…", "note_tweet": {"text": "A long note"}}, "A long note"),
    (ANN | {"text": "RT @bo: His wo…", "extended_tweet": {"full_text": "His words"}}, None),
    (ANN | {"text": "His words", "retweeted_status": {"id": 7}}, None),
    (ANN | {"text": "Her view", "quoted_status": {"extended_tweet": {"full_text": "His words"}}}, "Her view"),
]
REDDIT = [
    ({"author": "ann", "body": "A comment", "parent_id": "t3_a"}, "A comment"),
    ({"author": "ann", "title": "Title", "selftext": "Text"}, "Title\nText"),
    ({"author": "ann", "title": "A link", "selftext": ""}, "A link"),
    ({"author": "ann", "title": "Gone", "selftext": "[removed]"}, "Gone"),
    ({"author": "ann", "title": "[deleted by user]", "selftext": "[deleted]"}, None),
    ({"author": "ann", "body": "A reply", "title": "Their thread"}, "A reply"),
    ({"author": "ann", "body": "[removed]", "title": "Their thread", "parent_id": "t1_b"}, None),
]


def flattened(post, joint, start=""):
    flat = {}
    for name, value in post.items():
        flat |= flattened(value, joint, f"{start}{name}{joint}") if isinstance(value, dict) else {start + name: value}
    return flat


def save(path, posts):
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".jsonl":
            file.writelines(f"{json.dumps(post)}\n" for post in posts)
        else:
            writer = csv.DictWriter(file, list({name: None for post in posts for name in post}))
            writer.writeheader()
            writer.writerows(posts)
    return path


@pytest.mark.parametrize("cases", [TWEETS, REDDIT], ids=["twitter", "reddit"])
@pytest.mark.parametrize(("name", "joint"), [("a.jsonl", None), ("a.csv", "."), ("a.csv", "_"), ("a.csv", None)])
def test_each_post_gives_all_of_its_authors_words(tmp_path, cases, name, joint):
    # The first kind of post fills the lines in which columns are looked for.
    cases = [cases[0]] * 60 + cases
    posts = [flattened(post, joint) if joint else post for post, _ in cases]
    assert list(PostsFile(save(tmp_path / name, posts))) == [("ann", words) for _, words in cases if words]


def test_a_tweet_whose_rest_is_not_in_the_file_is_counted(tmp_path):
    file = PostsFile(save(tmp_path / "a.jsonl", [ANN | {"text": "Cut o…", "truncated": True}, TWEETS[1][0]]))
    assert [text for _, text in file] == ["Cut o…", "Cut off"]
    assert file.notes() == ["Posts marked as truncated, of which only the start was there to read: 1."]


def test_a_column_with_a_vague_name_does_not_stand_in_for_the_text(tmp_path):
    posts = [{"user": "ann", "text": "Hers", "comment": "Coded A"}, {"user": "ann", "text": "", "comment": "Coded B"}]
    assert list(PostsFile(save(tmp_path / "a.csv", posts))) == [("ann", "Hers")]


def test_a_named_column_is_the_only_one_read(tmp_path):
    path = save(tmp_path / "a.jsonl", [post for post, _ in REDDIT])
    assert list(PostsFile(path, text="selftext")) == [("ann", "Text")]


@pytest.mark.parametrize("author", [None, "data.author"])
def test_posts_may_be_wrapped_as_reddits_api_gives_them(tmp_path, author):
    save(path := tmp_path / "posts.jsonl", [{"kind": "t3", "data": post} for post, _ in REDDIT])
    assert list(PostsFile(path, author)) == [("ann", words) for _, words in REDDIT if words]
