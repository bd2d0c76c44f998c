"""Groups posts by author in one pass, and keeps the authors who can be described."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from manyfolk.core.errors import InputError
from manyfolk.people.posts.file import PostsFile
from manyfolk.people.posts.privacy import SOMEONE, AuthorNames, has_words, without_contacts
from manyfolk.people.posts.settings import ANY_LANGUAGE, PostsSettings

POSTS_KEPT = 30
_LONGEST_POST = 1000
_EXCERPT = 300
_ENOUGH_FOR_LANGUAGE = 1000


@dataclass(frozen=True, slots=True)
class Author:
    """One author in a file of posts."""

    posts: tuple[str, ...]
    """A sample of the author's distinct posts, in a random order, with nothing that names a person."""
    count: int
    """How many posts with words the author made, estimated from the sample."""

    def excerpt(self) -> str:
        """The author's most typical posts, in quotation marks: those whose longer words recur most in the others."""
        words = {post: {word for word in _words(post) if len(word) > 3} for post in self.posts}
        uses = Counter(word for some in words.values() for word in some)
        scores = {post: sum(uses[word] - 1 for word in some) / (len(some) + 5) for post, some in words.items()}
        return " ".join(f"“{post}”" for post in leading(sorted(scores, key=lambda post: -scores[post]), _EXCERPT))


@dataclass(slots=True)
class _Sample:
    """A sample of an author's posts: those with the lowest hashes, so that their order in the file does not matter."""

    name: str
    count: int = 0
    posts: dict[bytes, bytes] = field(default_factory=dict)
    copies: Counter[bytes] = field(default_factory=Counter)
    """The number of further copies of each kept post. A post that stays was never dropped, so this is exact."""
    highest: bytes = b""

    def add(self, rank: bytes, post: bytes) -> None:
        self.count += 1
        if rank in self.posts:
            self.copies[rank] += 1
        elif len(self.posts) < POSTS_KEPT or rank < self.highest:
            if len(self.posts) == POSTS_KEPT:
                del self.posts[self.highest], self.copies[self.highest]
            self.posts[rank] = post
            self.highest = max(self.posts)

    def cleaned(self) -> tuple[Counter[str], int]:
        """How often each sampled post was made, and an estimate of how many of all the author's posts have words."""
        times: Counter[str] = Counter()
        for rank in sorted(self.posts):
            post = without_contacts(self.posts[rank].decode())
            if has_words(post):
                times[post] += 1 + self.copies[rank]
        return times, round(self.count * times.total() / (len(self.posts) + self.copies.total()))


def read_authors(file: PostsFile, settings: PostsSettings, seed: int) -> tuple[dict[str, Author], list[str]]:
    """The authors by name, in a random order that owes nothing to their names, and notes on what was left out."""
    languages = _languages(settings.language)
    samples = _sample(file, seed)
    names = [sample.name for sample in samples.values()]
    kept: dict[str, Author] = {}
    left_out: Counter[str] = Counter()
    while samples:
        _, sample = samples.popitem()
        times, count = sample.cleaned()
        if count < settings.fewest:
            left_out[f"with fewer than {settings.fewest} posts (posts.fewest)"] += 1
        elif repetition(times) > settings.repetition:
            left_out["who repeat themselves (posts.repetition)"] += 1
        elif languages and _language(times, languages) != settings.language:
            left_out[f"whose language is not {settings.language} (posts.language)"] += 1
        else:
            kept[sample.name] = Author(tuple(times), count)
    notes = [
        f"Read {file.posts:,} posts by {len(names):,} authors from {file.path.name}.",
        *file.notes(),
    ]
    for reason, count in sorted(left_out.items()):
        notes.append(f"Left out {count:,} {'authors' if count > 1 else 'author'} {reason}.")
    if not kept:
        raise InputError(" ".join([*notes, "Nobody is left. Relax those settings with --set, or check the columns."]))
    known = AuthorNames(names, (author.posts for author in kept.values()))
    for name, author in kept.items():
        kept[name] = Author(tuple(known.strike(author.posts, name)), author.count)
    order = sorted(kept, key=lambda name: (_rank("\n".join(kept[name].posts).encode(), seed), kept[name].count))
    return {name: kept[name] for name in order}, notes


def repetition(times: Counter[str]) -> float:
    """The share of their words that two of an author's posts have in common (Jaccard), on average."""
    total = times.total()
    if total < 2:
        return 0.0
    identical = sum(count * (count - 1) for count in times.values()) / (total * (total - 1))
    # The posts are in a random order, so neighbours are random pairs.
    overlaps = [len(one & other) / (len(one | other) or 1) for one, other in pairwise(map(_words, times))]
    return identical + (1 - identical) * sum(overlaps) / (len(overlaps) or 1)


def leading(posts: Sequence[str], characters: int) -> list[str]:
    """The first post, cut if it must be, and as many more as fit whole."""
    fitting = sum(length <= characters for length in accumulate(map(len, posts)))
    return list(posts[:fitting]) or [_shortened(posts[0], characters) + "…"]


def _shortened(text: str, most: int) -> str:
    """The text cut to a length between words, so that no half of a name or an address is left unrecognised."""
    return text if len(text) <= most else text[: most + 1].rsplit(None, 1)[0][:most]


def _sample(posts: Iterable[tuple[str, str]], seed: int) -> dict[str, _Sample]:
    samples: dict[str, _Sample] = {}
    for name, text in posts:
        if (sample := samples.get(name.casefold())) is None:
            sample = samples[name.casefold()] = _Sample(name)
        sample.name = min(sample.name, name)
        # JSON can hold half of an emoji, which has no UTF-8.
        post = _shortened(text, _LONGEST_POST).encode(errors="ignore")
        sample.add(_rank(post, seed), post)
    return samples


def _rank(text: bytes, seed: int) -> bytes:
    return hashlib.blake2b(b"%d %b" % (seed, text), digest_size=8).digest()


def _words(post: str) -> set[str]:
    return set(re.findall(r"\w+", post.casefold())) - {SOMEONE}


def _languages(wanted: str) -> LanguageIdentifier | None:
    if wanted == ANY_LANGUAGE:
        return None
    languages = LanguageIdentifier.from_model_file(MODEL_FILE)
    if wanted not in languages.labels:
        message = f"{wanted!r} is not a language's code. Give one such as en, es or zh, or else {ANY_LANGUAGE}."
        raise InputError(message, ("posts", "language"))
    return languages


def _language(posts: Iterable[str], languages: LanguageIdentifier) -> str:
    """The language of an author's posts taken together, since a single post is often too short to tell."""
    return languages.classify(" ".join(posts).replace(SOMEONE, "")[:_ENOUGH_FOR_LANGUAGE])[0]
