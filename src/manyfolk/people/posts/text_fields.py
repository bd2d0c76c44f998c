"""Finds what an author wrote among a post's fields, which Twitter and Reddit spread over several."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from manyfolk.people.labels import plain
from manyfolk.people.posts.fields import FieldPath, paths_in, value_at

_WHOLE = (
    "note_tweet.text", "note_tweet.note_tweet_results.result.text", "note_tweet", "extended_tweet.full_text",
    "extended_tweet", "extended_text", "full_text", "raw_content",
)  # fmt: skip
"""Fields that hold all of a tweet whose `text` is cut off."""
_BODIES = ("text", "content", "body", "tweet", "post", "message", "comment", "selftext", "record_text")
_IN_TURN = ("text", "body")
"""Fields that are read where a better one is empty. Other names are too vague: a `comment` may be a coder's."""
TEXT_FIELDS = (*_BODIES, *_WHOLE, "title")
_REPOST_IDS = (
    "retweeted_status.id", "retweeted_status.id_str", "retweeted_status.text", "retweeted_status.full_text",
    "referenced_tweets.retweeted.id", "reblog.id",
)  # fmt: skip
_USUAL = (*TEXT_FIELDS, *_REPOST_IDS, "is_retweet", "truncated", "parent_id")

_BLANK = frozenset(("", "[deleted]", "[removed]", "na", "n/a", "#n/a", "nan", "null"))
_TAKEN_DOWN = re.compile(r"\[ ?(removed|deleted) by (reddit|user|moderator)\b", re.IGNORECASE)
_TRUE = ("true", "1", "1.0")

Post = Mapping[str, Any]


def field_name(name: str) -> str:
    """A field's name in a form that is the same for `extended_tweet.full_text` and its flattened column."""
    return plain(name.replace(".", "_").replace("/", "_"))


def is_blank(value: str) -> bool:
    """Whether a value is empty, or only a placeholder such as "[deleted]"."""
    return value.strip().casefold() in _BLANK


_USUAL_BY_NAME = {field_name(usual): usual for usual in _USUAL}


class PostReader:
    """Finds the text of each post in one file. Any post may bring new fields, as when submissions follow comments."""

    def __init__(self, author: FieldPath, text: FieldPath | None) -> None:
        """`text` is the field that the user named, which is then the only one whose words are read."""
        self._author = author
        self._named = text
        self._seen: set[str] = set()
        self._paths: dict[str, list[FieldPath]] = {}
        """Where this file keeps each usual field."""
        self._whole: list[str] = []
        self._bodies: list[str] = []
        self._repost_ids: list[str] = []

    def learn(self, post: Post) -> None:
        """Takes note of the fields that no earlier post had."""
        if post.keys() <= self._seen:
            return
        new = {name: value for name, value in post.items() if name not in self._seen}
        self._seen.update(new)
        # A field that is empty in this post may hold text or an object in the next.
        paths = [*paths_in(new), *((name,) for name in new)]
        paths += [tuple(usual.split(".")) for usual in _USUAL if usual.partition(".")[0] in new]
        for path in dict.fromkeys(paths):
            if path != self._author and (usual := _USUAL_BY_NAME.get(field_name(".".join(path)))):
                self._paths.setdefault(usual, []).append(path)
        self._whole = self._present(_WHOLE)
        self._repost_ids = self._present(_REPOST_IDS)
        bodies = [name for name in self._present(_BODIES) if name != "selftext"]
        if not self._whole and not self._bodies:
            # In JSON, `post` or `tweet` may be an object that holds the text.
            self._bodies = [name for name in bodies if not isinstance(post.get(name), dict)][:1]
        self._bodies += [name for name in bodies if name in _IN_TURN and name not in self._bodies]

    def words(self, post: Post) -> tuple[str, bool]:
        """What the author wrote, and whether that is a title for lack of any text."""
        if self._named:
            return value_at(post, self._named).strip(), False
        for name in (*self._whole, *self._bodies):
            if text := self._written(post, name):
                return text, False
        # A comment's title and selftext are its thread's, which someone else wrote.
        if self._written(post, "parent_id"):
            return "", False
        title, selftext = self._written(post, "title"), self._written(post, "selftext")
        if selftext.startswith(title):
            return selftext, False
        return f"{title}\n{selftext}".strip(), not selftext

    def is_repost(self, post: Post, words: str) -> bool:
        if words.startswith("RT @") or any(self._written(post, name) for name in self._repost_ids):
            return True
        # A long retweet's whole text may lack the mark that its short one has.
        return self._value(post, "text").startswith("RT @") or self._is_true(post, "is_retweet")

    def is_cut_off(self, post: Post, words: str) -> bool:
        """Whether the file says that a post is cut off, and `words` are not the whole of it."""
        return self._is_true(post, "truncated") and all(words != self._written(post, name) for name in self._whole)

    def _present(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name in self._paths]

    def _value(self, post: Post, name: str) -> str:
        for path in self._paths.get(name, ()):
            if value := value_at(post, path):
                return value.strip()
        return ""

    def _written(self, post: Post, name: str) -> str:
        """A field's text, unless it only marks that there is none."""
        text = self._value(post, name)
        return "" if text.casefold() in _BLANK or _TAKEN_DOWN.match(text) else text

    def _is_true(self, post: Post, name: str) -> bool:
        return self._value(post, name).casefold() in _TRUE
