"""Open questions, put to a person who remembers who they are and what they have already answered."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from manyfolk.core.resources import read_toml
from manyfolk.predictors.backends.protocol import Message, Prompt
from manyfolk.predictors.question import fill

_WORDS = read_toml(__package__, "interview.toml")
_MOST_ANSWERS = 12
_MOST_TURNS = 8
Exchange = tuple[str, str]
Recall = Callable[[str], Sequence[str]]
"""A function from a question to the memories that it brings back."""


@dataclass(frozen=True)
class Interviewee:
    """A person who answers open questions: their persona, the messages they heard, and their earlier answers."""

    persona: str
    heard: Sequence[str]
    answers: Sequence[Exchange]
    """Closed questions, each with the option that this person drew."""
    recall: Recall | None = None

    def prompt(self, earlier: Sequence[Exchange], question: str, seed: int) -> Prompt:
        """The prompt for a question that follows the `earlier` exchanges.

        The persona and the answers appear as the person's own turns, which a model follows better than notes.
        """
        # The answers that bear most on the question come last, where a small model heeds them.
        answers = sorted(self.answers, key=lambda answer: len(_stems(" ".join(answer)) & _stems(question)))
        memories = self.recall(question) if self.recall else ()
        exchanges = [
            (_WORDS["opening"], self.persona),
            *([(_WORDS["lately"], " ".join(memories))] if memories else []),
            *((fill(_WORDS["told"], {"text": text}), _WORDS["read"]) for text in self.heard),
            *((asked, fill(_WORDS["answered"], {"answer": answer})) for asked, answer in answers[-_MOST_ANSWERS:]),
            *earlier[-_MOST_TURNS:],
        ]
        turns = [turn for asked, said in exchanges for turn in (Message("user", asked), Message("assistant", said))]
        # Left to itself a small model drifts to the usual view, but it will give reasons for one that it has begun.
        topic = self.view_sought(question)
        fresh = topic not in [self.view_sought(asked) for asked, _ in earlier]
        lead = fill(_WORDS["lead"], {"answer": topic[1]}) if topic and fresh else ""
        messages = (Message("system", _WORDS["system"]), *turns, Message("user", question))
        return Prompt(messages, lead, max_tokens=70, seed=seed)

    def view_sought(self, question: str) -> Exchange | None:
        """The one recorded answer that a question plainly asks about, if any. A wrong match would invent a view."""
        if set(_WORDS["asking_for_a_view"].split()).isdisjoint(re.findall(r"\w+", question.casefold())):
            return None
        topic = _stems(question)
        # A long question's middle lines, such as descriptions of its options, touch on too many other topics.
        shared = [
            len(topic & _stems(" ".join([asked.partition("\n")[0], asked.rpartition("\n")[2], answer])))
            for asked, answer in self.answers
        ]
        most = max(shared, default=0)
        plain = most >= (1 if len(topic) == 1 else 2) and shared.count(most) == 1
        return self.answers[shared.index(most)] if plain else None


def _stems(text: str) -> set[str]:
    words = set(re.findall(r"\w{4,}", text.casefold())) - set(_WORDS["topicless"].split())
    return {word[:5] for word in words}
