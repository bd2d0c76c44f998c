"""Personas: the first-person descriptions of people that the model reads."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import polars as pl

from manyfolk.core.resources import read_toml
from manyfolk.people.attributes import short_number
from manyfolk.people.states import STATE_NAMES, state_codes
from manyfolk.people.vocabulary import attribute_named

POSTS = "sample_posts"
"""The column in which a pool quotes its authors."""
COLUMN = re.compile(r"\{([^{}]+)\}")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[\u3002\uff01\uff1f])")
_SELF = ("race", "gender")
_CIRCUMSTANCES = ("age_group", "education", "employment", "income")
_POLITICS = ("ideology", "state", "party")


@cache
def _phrases() -> dict[str, dict[str, str]]:
    return read_toml(__package__, "persona.toml")


@cache
def _holds_states(name: str) -> bool:
    return attribute_named(name) == "state"


def _has_phrases(column: pl.Series) -> bool:
    """Whether every value of a column has a phrase of its own, so that it needs no plain sentence."""
    if _holds_states(column.name):
        return all(state_codes(column.drop_nulls().unique().cast(pl.String).to_list(), column.name).values())
    return column.name in _phrases() and set(column.drop_nulls().unique()) <= _phrases()[column.name].keys()


@cache
def _phrase(name: str, value: object) -> str | None:
    """The phrase for a value of a column that has phrases. In such a column, a state's number is its FIPS code."""
    if _holds_states(name):
        return STATE_NAMES.get(state_codes([str(value)], "fips")[str(value)] or "")
    return _phrases()[name].get(str(value))


def _with_article(words: str) -> str:
    return f"{'an' if re.match('(?!Utah)[aeiou]', words, re.IGNORECASE) else 'a'} {words}"


@dataclass(frozen=True)
class Persona:
    """Writes the persona of any person in a population.

    Every token that two people do not share costs model time, so the text is terse and politics comes last.
    """

    describe: tuple[str, ...]
    """The attributes that the model is told."""
    phrased: tuple[str, ...]
    """The attributes whose values have phrases of their own."""
    sentence: str | None = None
    """The study's own words, with `{column}` for each value."""
    country: str | None = None

    @classmethod
    def of(cls, people: pl.DataFrame, describe: Sequence[str]) -> "Persona":
        return cls(tuple(describe), tuple(name for name in describe if _has_phrases(people[name])))

    @property
    def spoken_order(self) -> tuple[str, ...]:
        """The attributes in the order in which a persona gives them."""
        if self.sentence:
            return self.describe
        opening = [name for name in _SELF + _CIRCUMSTANCES if name in self.phrased]
        closing = [name for name in _POLITICS if name in self.phrased and "party" in self.phrased]
        return (*opening, *(name for name in self.describe if name not in opening + closing), *closing)

    def text(self, person: Mapping[str, Any]) -> str:
        if self.sentence:
            return _filled(self.sentence, person)
        known = [name for name in self.spoken_order if person[name] is not None]
        # A value may be too rare to have been among the people that `of` saw.
        phrases = {name: _phrase(name, person[name]) for name in known if name in self.phrased}
        words = {name: phrase for name, phrase in phrases.items() if phrase is not None}
        opening = [name for name in known if name in words and name in _SELF + _CIRCUMSTANCES]
        closing = [name for name in known if name in words and name in _POLITICS and "party" in words]
        sentences = []
        if opening or not known:
            noun = " ".join(words[name] for name in opening if name in _SELF) + ("" if "gender" in words else " person")
            details = ", ".join(words[name] for name in opening if name in _CIRCUMSTANCES)
            joint = " " if words.keys() & _CIRCUMSTANCES[:2] else ", "
            sentences.append(joint.join(filter(None, [f"I am {_with_article(noun.strip())}", details])))
        sentences += [f"I live in {self.country}"] if self.country else []
        sentences += [_plain(name, words.get(name, person[name])) for name in known if name not in opening + closing]
        if closing:
            sentences.append(f"I am {_with_article(' '.join(words[name] for name in closing))}")
        return " ".join(f"{sentence.rstrip('.')}." for sentence in sentences)


def _filled(sentence: str, person: Mapping[str, Any]) -> str:
    """The study's own words for a person, less any sentence on something that is not known of them."""
    parts = _SENTENCE_END.split(sentence)
    known = [part for part in parts if all(person[name] is not None for name in COLUMN.findall(part))]
    return COLUMN.sub(lambda found: _as_text(person[found[1]]), " ".join(filter(None, known)) or sentence)


def _as_text(value: object) -> str:
    return "?" if value is None else short_number(value) if isinstance(value, float) else " ".join(str(value).split())


def _plain(name: str, value: object) -> str:
    """The sentence for a value that has no phrase, such as "My religion is Buddhist" or "I own a dog"."""
    text, rules = _as_text(value), _phrases()["(verbs)"]
    if _holds_states(name) and text in STATE_NAMES.values():
        return f"I live in {text}"
    if name == POSTS:
        return f"I have posted {text}"
    # "party7" and "party_7" both read as "party".
    label = re.sub(r"(?<=[^\W\d]{3})\d$", "", name).replace("_", " ").strip()
    verb, _, rest = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label).lower().partition(" ")
    is_flag = text.casefold() in ("yes", "no", "true", "false") or (text in ("0", "1") and verb in rules and bool(rest))
    if not is_flag:
        if verb in rules and rest in ("", "in", "at", "for", "as", "with", "by"):
            return " ".join(filter(None, ["I", rules[verb], rest, text]))
        return f"{label[:1].upper()}{label[1:]}: {text}" if verb in rules else f"My {label} is {text}"
    holds = text.casefold() in ("yes", "true", "1")
    if verb not in rules:
        return f"{label[:1].upper()}{label[1:]}: {'yes' if holds else 'no'}"
    if rest in _phrases()["(articles)"]["counted"].split():
        rest = _with_article(rest)
    denied = f"{rules[verb]} not" if rules[verb] in ("am", "was", "can") else f"do not {rules[verb]}"
    return f"I {rules[verb] if holds else denied} {rest}".strip()
