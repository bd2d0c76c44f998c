"""Reads the options' probabilities from the likeliest first tokens of a reply."""

import math
import string
from collections.abc import Sequence
from functools import lru_cache
from itertools import permutations

from manyfolk.predictors.backends.protocol import Missing, Probabilities
from manyfolk.predictors.backends.server.exchange import Completion, Token
from manyfolk.predictors.backends.server.prompts import Form

AMBIGUOUS = Missing("the first token fits several options")

_LEAST_MASS = 0.5
_MOST_AMBIGUOUS = 0.02
_MOST_UNKNOWN = 0.2
_NEGLIGIBLE = 1e-9
_DECORATION = string.whitespace + "\"'`*_.,:;!()[]“”▁Ġ"


@lru_cache
def form_for(options: tuple[str, ...]) -> Form:
    """The answer words where one token can tell them apart, else their numbers, else a stated distribution."""
    if len(options) > 9:  # Number 10 may start with the token for 1, and few of so many options would be listed.
        return "stated"
    words = [_first_word(option) for option in options]
    # "I" also starts most refusals, and letters outside ASCII may be split into bytes.
    plain = all(word.isascii() and word[:1].isalnum() and word != "i" for word in words)
    if plain and not any(_may_share_a_token(one, other) for one, other in permutations(words, 2)):
        return "words"
    return form_without_words(options)


def form_without_words(options: tuple[str, ...]) -> Form:
    """The form for options that one token cannot tell apart: numbered, unless the options start with numbers."""
    return "stated" if any(_first_word(option)[:1].isdigit() for option in options) else "numbers"


def read(completion: Completion, labels: Sequence[str]) -> Probabilities | Missing:
    """The options' probabilities. `labels` are what the model was told to reply with: the options, or their numbers."""
    listed, quoted = _first_tokens(completion)
    if not listed:
        return Missing("the reply names no option")
    words = tuple(map(_first_word, labels))
    masses = [0.0] * len(words)
    ambiguous = 0.0
    for token, probability in listed:
        match _started_by(token, words):
            case [only]:
                masses[only] += probability
            case [_, *_]:
                ambiguous += probability
    if ambiguous > _MOST_AMBIGUOUS:
        return AMBIGUOUS
    if sum(masses) < _LEAST_MASS * (1 - quoted) or not any(masses):
        return Missing("the options hold too little of the probability")

    # An option that is not listed is no likelier than the last one that is, and shares what the list leaves over.
    if absent := masses.count(0.0):
        probabilities = [probability for _, probability in listed]
        bound = min(*probabilities, (1 - sum(probabilities)) / absent)
        if bound * absent > _MOST_UNKNOWN:
            return Missing("the server lists too few alternatives")
        masses = [mass or max(bound / 2, _NEGLIGIBLE) for mass in masses]
    return tuple(mass / sum(masses) for mass in masses)


def _first_tokens(completion: Completion) -> tuple[list[tuple[str, float]], float]:
    """The alternatives where the answer starts, and how much of their probability goes to quote marks and the like.

    A mark that the server happened to draw is looked past only where one was likely, or the answer would be random.
    """
    for token in completion.tokens:
        listed = _alternatives(token)
        quoted = sum(probability for text, probability in listed if text and not _bare(text))
        if listed and (_bare(token.token) or quoted <= 0.5):
            return [(_bare(text), probability) for text, probability in listed], quoted
    return [], 0


def _alternatives(token: Token) -> list[tuple[str, float]]:
    listed = []
    for alternative in token.top_logprobs or []:
        logprob = alternative.get("logprob")
        # -9999 is OpenAI's stand-in for "very unlikely".
        if logprob is not None and logprob > -9999:
            listed.append((alternative["token"], math.exp(min(logprob, 0))))
    return listed


@lru_cache(4096)
def _started_by(token: str, words: tuple[str, ...]) -> list[int]:
    if token in words:
        return [words.index(token)]
    if token in ("", "i", "a", "as"):  # These start a sentence far more often than "Independent" or "Asian".
        return []
    return [place for place, word in enumerate(words) if word.startswith(token)]


def _may_share_a_token(one: str, other: str) -> bool:
    if one[0].isdigit():  # Many tokenizers read digits singly.
        return one[0] == other[0]
    # "Not" and "None" are tokens of their own, so they do not get in the way of "No".
    return one == other or (other.startswith(one) and one != "no")


@lru_cache
def _first_word(label: str) -> str:
    return _bare(next(iter(label.split()), ""))


@lru_cache(4096)
def _bare(token: str) -> str:
    return token.strip(_DECORATION).casefold()
