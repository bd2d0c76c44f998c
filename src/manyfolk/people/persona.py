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

    @classmethod
    def of(cls, people: pl.DataFrame, describe: Sequence[str]) -> "Persona":
        return cls(tuple(describe), tuple(name for name in describe if _has_phrases(people[name])))

    @property
    def spoken_order(self) -> tuple[str, ...]:
        """The attributes in the order in which a persona gives them."""
        opening = [name for name in _SELF + _CIRCUMSTANCES if name in self.phrased]
        closing = [name for name in _POLITICS if name in self.phrased and "party" in self.phrased]
        return (*opening, *(name for name in self.describe if name not in opening + closing), *closing)

    def text(self, person: Mapping[str, Any]) -> str:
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
        sentences += [_plain(name, words.get(name, person[name])) for name in known if name not in opening + closing]
        if closing:
            sentences.append(f"I am {_with_article(' '.join(words[name] for name in closing))}")
        return " ".join(f"{sentence.rstrip('.')}." for sentence in sentences)


def _plain(name: str, value: object) -> str:
    """The plain sentence for a value that has no phrase, such as "My religion is Buddhist"."""
    text = short_number(value) if isinstance(value, float) else " ".join(str(value).split())
    if _holds_states(name) and text in STATE_NAMES.values():
        return f"I live in {text}"
    if name == POSTS:
        return f"I have posted {text}"
    # "party7" and "party_7" both read as "party".
    label = re.sub(r"(?<=[^\W\d]{3})\d$", "", name).replace("_", " ").strip()
    return f"My {label} is {text}"
