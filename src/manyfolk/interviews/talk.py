"""Conversations with people of a finished run. Talking does not change the run."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from manyfolk.core.errors import InputError, RunStopped
from manyfolk.core.progress import Progress
from manyfolk.engine.data_files import run_files
from manyfolk.engine.results.run import FinishedRun
from manyfolk.interviews.person import Person
from manyfolk.interviews.together import Round, ask_in_turn
from manyfolk.predictors.backends.meter import Meter
from manyfolk.predictors.backends.protocol import Missing
from manyfolk.predictors.gateway import TextGateway
from manyfolk.predictors.replies import tidy_reply
from manyfolk.predictors.similarity import Similarity

LARGEST_GROUP = 20


def check_group_size(size: int) -> None:
    if not 1 <= size <= LARGEST_GROUP:
        message = f"A conversation takes from 1 to {LARGEST_GROUP} people, not {size:,}."
        raise InputError(f"{message} To hear from more, give the study a question with `type: text`.")


class GroupConversation:
    """A conversation with several people, who reply in turn and hear each other.

    People who are `apart` reply in one batch and hear only themselves, so that nobody is swayed by who else was picked.
    """

    def __init__(
        self,
        run: FinishedRun,
        people: Sequence[Person],
        progress: Progress,
        earlier: Sequence[Round] = (),
        at: datetime | None = None,
        apart: bool = False,
    ) -> None:
        self._apart = apart or len(people) == 1
        if (stream := progress.writing) and not self._apart:
            # A turn's lead only steers the model, and is not spoken.
            progress = replace(progress, writing=lambda turn, text: stream(replace(turn, lead=""), text.rstrip('"')))
        gateway = TextGateway.open(
            run.study.model, Meter(run.study.budget), run_files(run.folder), progress, Progress()
        )
        if gateway is None:
            raise InputError("This run has `model: none`, so its people cannot talk. Run the study with a model.")
        self._gateway, self._rounds = gateway, list(earlier)
        similarity = Similarity.open()
        self._interviewees = {person.number: person.interviewee(similarity, at) for person in people}

    def ask(self, question: str) -> dict[int, str | None]:
        """Each person's reply, by their number, or None where the model gave none."""
        if self._apart:
            said = self._ask_apart(question)
        else:
            said = ask_in_turn(self._gateway, self._interviewees, self._rounds, question)
        failures = [reply for reply in said.values() if isinstance(reply, Missing)]
        if len(failures) == len(said):
            raise RunStopped(f"The model gave no reply ({failures[0].reason}).")
        replies = {number: None if isinstance(reply, Missing) else reply for number, reply in said.items()}
        self._rounds.append((question, dict(replies)))
        return replies

    def _ask_apart(self, question: str) -> dict[int, str | Missing]:
        prompts = {}
        for number, interviewee in self._interviewees.items():
            exchanges = [(asked, own) for asked, replies in self._rounds if (own := replies.get(number))]
            prompts[number] = interviewee.prompt(exchanges, question, seed=number)
        written = self._gateway.write(list(prompts.values()), "interview")
        return {
            number: reply if isinstance(reply, Missing) else tidy_reply(prompt, reply)
            for (number, prompt), reply in zip(prompts.items(), written, strict=True)
        }


class Conversation:
    """A conversation with one person."""

    def __init__(self, run: FinishedRun, person: Person, progress: Progress) -> None:
        self._alone = GroupConversation(run, [person], progress)

    def ask(self, question: str) -> str:
        """The person's reply. They remember their profile, their recorded answers and this conversation."""
        (reply,) = self._alone.ask(question).values()
        assert reply is not None
        return reply
