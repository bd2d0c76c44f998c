"""A closed question in one situation, and the prompts that put it to a person."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from manyfolk.core.resources import read_toml
from manyfolk.predictors.backends.protocol import Choice, offered

_WORDS = read_toml(__package__, "question.toml")
ORDERS = 2
"""The number of option orders. Options are shown as written and reversed, which gives each the same average place."""
PLACEBO = "The library has put up a new sign."
"""Any added sentence moves a model, so people who are told nothing read this in place of a message."""
_WORDS_QUOTED = 14
PLACEHOLDER = re.compile(r"\{([^{}]+)\}")


def fill(text: str, values: Mapping[str, Any]) -> str:
    """Fills the known {names} in one pass, so that other braces, and braces in the values, stay as they are."""
    return PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), text)


@dataclass(frozen=True)
class Situation:
    """What a person knows when asked, besides who they are."""

    heard: tuple[str, ...] = ()
    recalled: tuple[tuple[str, str], ...] = ()
    """Earlier questions: the column that holds each one's answer, and its text."""
    columns: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """The name and possible values of each earlier answer and factor. A factor's column is named {like_this}."""
    world_states: tuple[str, ...] = ()
    """The columns that hold sentences about a person's recent life in a simulation."""
    reworded: tuple[str, ...] = ()
    """The texts that replace `heard` in every second wording, if any do."""

    def answers(self, person: Mapping[str, Any]) -> list[tuple[str, str]]:
        """The text of each recalled question that this person answered, with their answer."""
        return [(self.fill(text, person), person[name]) for name, text in self.recalled if person[name] is not None]

    def lines(self, person: Mapping[str, Any], wording: int) -> list[str]:
        """The lines of a prompt that come before the question."""
        recalled = [
            fill(_WORDS["recalled"], {"question": asked, "answer": said}) for asked, said in self.answers(person)
        ]
        states = [person[name] for name in self.world_states if person[name] is not None]
        heard = self.reworded if self.reworded and wording % 2 else self.heard
        return recalled + states + [fill(_WORDS["heard"], {"text": text}) for text in heard]

    def fill(self, text: str, person: Mapping[str, Any]) -> str:
        return fill(text, {name[1:-1]: person[name] for name, _ in self.columns if name.startswith("{")})


@dataclass(frozen=True)
class Question:
    """A closed question with its options, in one situation."""

    wordings: tuple[str, ...]
    """The question's text, followed by any paraphrases."""
    options: tuple[str, ...]
    situation: Situation = Situation()
    interchangeable: bool = False
    """Whether the options' order is arbitrary, as on a ballot, so that a calibration must read nothing into it."""

    @property
    def variants(self) -> int:
        """How many ways the question is asked: variant `v` has wording `v // ORDERS` and order `v % ORDERS`."""
        return max(len(self.wordings), len(_WORDS["frames"])) * ORDERS

    def choice(self, person: Mapping[str, Any], persona: str, variant: int) -> Choice:
        wording, reverse = divmod(variant, ORDERS)
        text = self.situation.fill(self.wordings[wording % len(self.wordings)], person)
        lines = [
            *self.situation.lines(person, wording),
            fill(_WORDS["frames"][wording % len(_WORDS["frames"])], {"question": text}),
            fill(_WORDS["options"], {"options": offered(self.options, reverse)}),
        ]
        return Choice("\n".join(lines), persona, self.options)


def quoted_briefly(options: Sequence[str]) -> Sequence[str]:
    """The options as a reply quotes them: a long one by its first words, if those tell it from the others."""
    short = [
        " ".join(words[:_WORDS_QUOTED]) + "..." * (len(words) > _WORDS_QUOTED) for words in map(str.split, options)
    ]
    return short if len(set(short)) == len(short) else options
