"""Strikes from a post whatever points to a person: links, addresses, handles and authors' names."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator

SOMEONE = "someone"
_ORDINARY_FROM = 20
"""A name that this many authors write in small letters, such as `love`, is an ordinary word."""

_MARKUP = re.compile(r"</?[a-z][^<>]*>")
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_CONTACT = re.compile(
    r"""
      (?: http(?=s?:) | \b[a-z]+:// | \bwww\. ) \S*                                  # a link
    | (?<![\w@.+'-]) \w[\w.+'-]* @ [\w-]+ (?:\.[\w-]+)+                             # an e-mail address
    | (?<![a-z0-9@.-]) (?:[a-z0-9-]+\.)+                                           # a link with no scheme
      (?: [a-z]{2,}/ | (?-i:com|org|net|gov|edu|info|io|co|ly|me|tv|us|uk|ca|au|de|fr|eu|app|dev|social|COM|ORG)\b ) \S*
    | \+?\d (?:[ ().-]{0,2}\d){8,}                                                # a telephone number, or a long id
    """,
    re.IGNORECASE | re.VERBOSE,
)
_HANDLE = re.compile(r"(?:(?<!\S)\.@|@|(?<![\w/])/?u/)\w+(?:[.@-]\w+)*")
_WORD = re.compile(r"[^\W_]+")
_SEVERAL = re.compile(rf"#?{SOMEONE}(?:[ ,_.-]+{SOMEONE})*")


def without_contacts(post: str) -> str:
    """One line of plain text, with no links, e-mail addresses, telephone numbers or handles."""
    text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", html.unescape(post)))
    text = _MARKUP.sub(lambda tag: "" if "span" in tag[0] else " ", text)
    return " ".join(_HANDLE.sub(SOMEONE, _CONTACT.sub(" ", text)).split())


def has_words(post: str) -> bool:
    return any(word != SOMEONE for word in _WORD.findall(post))


def _parts(name: str) -> list[str]:
    """The words of a name, in lower case: SenJaneDoe and sen_jane_doe both give sen, jane and doe."""
    return _WORD.findall(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name)).casefold())


class AuthorNames:
    """Finds the names of a file's authors in posts, however they are spaced or capitalised."""

    def __init__(self, names: Iterable[str], posts_by_author: Iterable[Iterable[str]]) -> None:
        self._spellings: set[str] = set()
        self._lengths: dict[str, int] = {}
        """For each word that starts a name, the most words in such a name."""
        for name in names:
            parts = _parts(name)
            # A short number or a single letter in a post is not a mention of the author with that id.
            joined = "".join(parts)
            shortest = 5 if joined.isdecimal() else 2
            if len(joined) >= shortest:
                for words in (parts, [joined], _WORD.findall(name.casefold()) or parts):
                    self._spellings.add(" ".join(words))
                    self._lengths[words[0]] = max(len(words), self._lengths.get(words[0], 0))
        written = Counter(word for posts in posts_by_author for word in self._in_small_letters(posts))
        self._spellings -= {word for word, authors in written.items() if authors >= _ORDINARY_FROM}

    def strike(self, posts: Iterable[str], author: str) -> list[str]:
        """The posts with every author's name replaced by "someone".

        The parts of this author's own name go too: "Doe" and "#TeamDoe", from the posts of SenJaneDoe.
        """
        parts = _parts(author)
        whole = "".join(parts)

        def own(found: re.Match[str]) -> str:
            word = found[0].casefold()
            if len(word) < 3 or word.isdecimal() or (found[0].islower() and word not in (whole, *parts)):
                return found[0]
            # A name such as janedoe does not show where its parts meet.
            inside = word == whole or (len(parts) == 1 and word in whole)
            return SOMEONE if inside or not set(parts).isdisjoint(_parts(found[0])) else found[0]

        struck = []
        for post in posts:
            for start, end, _ in reversed(list(self._mentions(post))):
                post = post[:start] + SOMEONE + post[end:]
            struck.append(_SEVERAL.sub(SOMEONE, _WORD.sub(own, post)))
        return struck

    def _in_small_letters(self, posts: Iterable[str]) -> set[str]:
        """The names that these posts write in lower case, as if they were ordinary words."""
        return {
            spelling
            for post in posts
            for start, end, spelling in self._mentions(post)
            if post[start:end] == spelling and spelling.replace(" ", "").isalpha()
        }

    def _mentions(self, post: str) -> Iterator[tuple[int, int, str]]:
        """Where each name starts and ends, and its spelling. The longest name at a place wins."""
        words = [word.casefold() for word in _WORD.findall(post)]
        if self._lengths.keys().isdisjoint(words):
            return
        found = list(_WORD.finditer(post))
        free = 0  # The first word that no earlier name has taken.
        for first, word in enumerate(words):
            for stop in range(min(first + self._lengths.get(word, 0), len(words)), first, -1):
                if first >= free and (spelling := " ".join(words[first:stop])) in self._spellings:
                    yield found[first].start(), found[stop - 1].end(), spelling
                    free = stop
