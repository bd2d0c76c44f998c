"""Open questions, put to a person who remembers who they are and what they have already answered."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

from manyfolk.gateway.question import fill
from manyfolk.models.protocol import Message, Prompt

_WORDS = tomllib.loads(files(__package__).joinpath("interview.toml").read_text("utf-8"))
_MOST_ANSWERS = 12
_MOST_TURNS = 8
Exchange = tuple[str, str]


@dataclass(frozen=True)
class Interviewee:
    persona: str
    heard: Sequence[str]
    answers: Sequence[Exchange]
    """Closed questions, each with the option that this person drew."""

    def prompt(self, earlier: Sequence[Exchange], question: str, seed: int) -> Prompt:
        """Profile and answers are the person's own earlier turns, which a model holds to better than to notes."""
        # The answers that bear most on the question come last, where a small model heeds them.
        answers = sorted(self.answers, key=lambda answer: len(_stems(" ".join(answer)) & _stems(question)))
        exchanges = [
            (_WORDS["opening"], self.persona),
            *((fill(_WORDS["told"], {"text": text}), _WORDS["read"]) for text in self.heard),
            *((asked, fill(_WORDS["answered"], {"answer": answer})) for asked, answer in answers[-_MOST_ANSWERS:]),
            *earlier[-_MOST_TURNS:],
        ]
        turns = [turn for asked, said in exchanges for turn in (Message("user", asked), Message("assistant", said))]
        return Prompt(
            (Message("system", _WORDS["system"]), *turns, Message("user", question)), max_tokens=70, seed=seed
        )


def whole_sentences(reply: str) -> str:
    """Without the sentence that the token limit cut short."""
    found = re.match(r".*[.!?。！？]['\"”’)]*(?=\s|$)", reply, re.DOTALL)  # noqa: RUF001
    return found[0] if found else reply


def _stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"\w{4,}", text.casefold())}
