"""A speaker, a remark, and the prompt for the next turn of a conversation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from manyfolk.core.resources import read_toml
from manyfolk.predictors.backends.protocol import Message, Missing, Turn
from manyfolk.predictors.question import fill
from manyfolk.predictors.replies import tidy_reply

WORDS = read_toml(__package__, "words.toml")
NAMES: Sequence[str] = WORDS["names"]
MODERATOR: str = WORDS["moderator"]
TURN_TOKENS, FOLLOW_UP_TOKENS = 56, 36
MOST_ANSWERS = 6
Line = tuple[str, str]
"""A name, and what that person said."""


@dataclass(frozen=True)
class Speaker:
    """Someone in a conversation, with all that they know besides what it has said."""

    person: int
    name: str
    persona: str
    answers: Sequence[tuple[str, str]] = ()
    """Closed questions, each with this person's answer."""
    heard: Sequence[str] = ()
    """The messages that they have read."""
    lived: str = ""
    """Sentences on what they have in mind."""

    def prompt(self, lines: Sequence[Line], subject: str | None, angle: int | None, seed: int) -> Turn:
        """The prompt for their turn after these lines. `subject` is the closed question that the talk is about.

        With an `angle` they take up the last turn and add a point of that kind. With none they answer the moderator.
        """
        words, last, answer = WORDS["speaking"], lines[-1][0], dict(self.answers).get(subject or "")
        # The answer that bears on the talk comes last, where a small model heeds it.
        answers = sorted(self.answers, key=lambda own: own[0] == subject)[-MOST_ANSWERS:]
        told = {"name": self.name, "persona": self.persona, "other": last, "subject": subject, "answer": answer}
        task, opening = words["asked"], ""
        if angle is not None:
            told["angle"] = fill(words["angles"][angle % len(words["angles"])], told)
            if last not in (MODERATOR, self.name):
                task, opening = words["reply"], words["openings"][angle % len(words["openings"])]
            task = f"{task} {words['reason' if answer else 'point']}"
        own = [
            fill(WORDS["you"], told),
            self.lived and fill(WORDS["lived"], told | {"text": self.lived}),
            *(fill(WORDS["told"], told | {"text": text}) for text in self.heard),
            *(fill(WORDS["answered"], told | {"question": asked, "answer": said}) for asked, said in answers),
            fill(task, told),
        ]
        lead = fill(words["holding" if answer else "lead"] + opening, told)
        return _turn(lines, "\n".join(filter(None, own)), lead, TURN_TOKENS, seed)


def follow_up(lines: Sequence[Line], quiet: str, seed: int) -> Turn:
    """The prompt for a question by which the moderator draws someone out."""
    request, lead = (fill(WORDS["moderating"][part], {"name": quiet}) for part in ("request", "lead"))
    return _turn(lines, request, lead, FOLLOW_UP_TOKENS, seed)


def spoken(prompt: Turn, reply: str | Missing, names: Sequence[str]) -> str | Missing:
    """The words that a reply has someone speak, as one line: what lies inside the quotation that its lead opens."""
    if isinstance(reply, Missing):
        return reply
    label = rf"\**(?:{'|'.join(map(re.escape, [MODERATOR, *names]))})\**:"
    text = re.sub(rf'^\s*(?:{label})?[\s*"“]*', "", reply)
    # A model may go on to put words in another's mouth.
    text, *after = re.split(rf'(?m)^\s*{label}|["”]\s*$', text)
    if not re.search(r"\w", text):
        return Missing("empty reply")
    said = tidy_reply(replace(prompt, lead=prompt.lead.rpartition('"')[2]), " ".join(text.split()))
    was_cut_short = not after and re.search(r"[\w,]$", said)
    return f"{said.rstrip(',')}…" if was_cut_short else said


def _turn(lines: Sequence[Line], request: str, lead: str, tokens: int, seed: int) -> Turn:
    # The transcript comes first, so that a model which has read it for one turn need not read it for the next.
    transcript = "\n".join([WORDS["heading"], *(f"{name}: {text}" for name, text in lines)])
    messages = Message("system", WORDS["system"]), Message("user", f"{transcript}\n\n{request}")
    return Turn(messages, lead, tokens, seed=seed, transcript=len(transcript))


def stems(text: str) -> set[str]:
    """The beginnings of the words that say what a text is about."""
    return {word[:5] for word in set(re.findall(r"\w{4,}", text.casefold())) - set(WORDS["topicless"].split())}
