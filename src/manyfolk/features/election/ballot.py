"""The ballot: the race and its candidates, as they are described to voters."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from string import ascii_letters

from manyfolk.core.resources import read_toml
from manyfolk.features.election.settings import VOTE, Candidate, ElectionSettings
from manyfolk.predictors.backends.protocol import Choice
from manyfolk.predictors.question import Question, Situation, fill

BALLOT_WORDS = read_toml(__package__, "ballot.toml")
ABSTAINED = BALLOT_WORDS["abstained"]
TURNOUT_OPTIONS = ("Yes", "No")


@dataclass(frozen=True)
class Ballot:
    """An office and its candidates, and the questions that put them to a voter.

    A blind one hides names and the year.
    """

    office: str
    year: int | None
    candidates: Mapping[str, Candidate]
    blind: bool

    @classmethod
    def of(cls, election: ElectionSettings) -> "Ballot":
        return cls(election.office, election.year, election.candidates, election.blind)

    def changed(self, changes: Mapping[str, Candidate]) -> "Ballot":
        """The ballot with some candidates replaced.

        A change that gives no name keeps the name, with a new description.
        """
        named = {
            key: Candidate(about=new.about, name=new.name or self.candidates[key].name) for key, new in changes.items()
        }
        return replace(self, candidates={**self.candidates, **named})

    @property
    def names(self) -> tuple[str, ...]:
        """The names that voters are given. On a blind ballot a key stands in for a name, unless the key is the name."""
        if not self.blind:
            return tuple(candidate.name or key for key, candidate in self.candidates.items())
        return tuple(
            fill(BALLOT_WORDS["unnamed" if candidate.name else "lettered"], {"key": key, "letter": letter})
            for letter, (key, candidate) in zip(ascii_letters.swapcase(), self.candidates.items(), strict=False)
        )

    def as_told(self, text: str) -> str:
        """A text as voters get it. On a blind ballot it loses the year, and the candidates' full names and surnames."""
        if not self.blind:
            return text
        hidden = {str(self.year): "this year"} if self.year else {}
        for (key, candidate), stand_in in zip(self.candidates.items(), self.names, strict=True):
            name = candidate.name or key
            hidden |= {word: stand_in for word in (name, name.split()[-1]) if word == name or word[0].isupper()}
        longest_first = "|".join(map(re.escape, sorted(hidden, key=len, reverse=True)))
        return re.sub(rf"(?<!\w)({longest_first})(?!\w)", lambda found: hidden[found[0]], text)

    def introduction(self, reverse: bool = False) -> str:
        race = BALLOT_WORDS["race" if self.year and not self.blind else "undated"]
        lines = [
            fill(BALLOT_WORDS["candidate"], {"name": name, "about": self.as_told(candidate.about)})
            for name, candidate in zip(self.names, self.candidates.values(), strict=True)
        ]
        if reverse:
            lines.reverse()
        return "\n".join([fill(race, {"year": self.year, "office": self.office}), *lines])

    def question(self, measure: str, situation: Situation | None = None) -> Question:
        options = self.names if measure == VOTE else TURNOUT_OPTIONS
        return Question(self._wordings(BALLOT_WORDS[measure]), options, situation or Situation(), measure == VOTE)

    def memory_probe(self) -> list[Choice]:
        """The prompts that ask the model who won, to test whether it remembers the election."""
        question = Question(self._wordings(BALLOT_WORDS["memory"]["question"]), self.names)
        return [question.choice({}, BALLOT_WORDS["memory"]["persona"], variant) for variant in range(question.variants)]

    def _wordings(self, questions: Sequence[str]) -> tuple[str, ...]:
        return tuple(f"{self.introduction(bool(place % 2))}\n{text}" for place, text in enumerate(questions))
