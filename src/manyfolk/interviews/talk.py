"""Conversations with people of a finished run. Talking does not change the run."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from manyfolk.core.errors import InputError, RunStopped
from manyfolk.core.progress import Progress
from manyfolk.engine.data_files import run_files
from manyfolk.engine.results.run import FinishedRun
from manyfolk.interviews.person import Person
from manyfolk.predictors.backends.meter import Meter
from manyfolk.predictors.backends.protocol import Missing
from manyfolk.predictors.gateway import TextGateway
from manyfolk.predictors.replies import tidy_reply
from manyfolk.predictors.similarity import Similarity

LARGEST_GROUP = 20
Round = tuple[str, Mapping[int, str | None]]
"""A question, and each person's reply."""


def check_group_size(size: int) -> None:
    if not 1 <= size <= LARGEST_GROUP:
        message = f"A conversation takes from 1 to {LARGEST_GROUP} people, not {size:,}."
        raise InputError(f"{message} To hear from more, give the study a question with `type: text`.")


class GroupConversation:
    """A conversation with several people at once.

    All reply in one batch and none hears the others, so that nobody is swayed by who else was picked.
    """

    def __init__(
        self,
        run: FinishedRun,
        people: Sequence[Person],
        progress: Progress,
        earlier: Sequence[Round] = (),
        at: datetime | None = None,
    ) -> None:
        gateway = TextGateway.open(
            run.study.model, Meter(run.study.budget), run_files(run.folder), progress, Progress()
        )
        if gateway is None:
            raise InputError("This run has `model: none`, so its people cannot talk. Run the study with a model.")
        self._gateway = gateway
        similarity = Similarity.open()
        self._interviewees = {person.number: person.interviewee(similarity, at) for person in people}
        self._exchanges: dict[int, list[tuple[str, str]]] = {number: [] for number in self._interviewees}
        """The questions that each person has answered so far, with their replies."""
        for question, replies in earlier:
            for number, exchanges in self._exchanges.items():
                if said := replies.get(number):
                    exchanges.append((question, said))

    def ask(self, question: str) -> dict[int, str | None]:
        """Each person's reply, by their number, or None where the model gave none."""
        prompts = {
            number: interviewee.prompt(self._exchanges[number], question, seed=number)
            for number, interviewee in self._interviewees.items()
        }
        written = self._gateway.write(list(prompts.values()), "interview")
        failures = [reply for reply in written if isinstance(reply, Missing)]
        if len(failures) == len(written):
            raise RunStopped(f"The model gave no reply ({failures[0].reason}).")
        replies: dict[int, str | None] = dict.fromkeys(prompts)
        for (number, prompt), reply in zip(prompts.items(), written, strict=True):
            if not isinstance(reply, Missing):
                said = tidy_reply(prompt, reply)
                replies[number] = said
                self._exchanges[number].append((question, said))
        return replies


class Conversation:
    """A conversation with one person."""

    def __init__(self, run: FinishedRun, person: Person, progress: Progress) -> None:
        self._alone = GroupConversation(run, [person], progress)

    def ask(self, question: str) -> str:
        """The person's reply. They remember their profile, their recorded answers and this conversation."""
        (reply,) = self._alone.ask(question).values()
        assert reply is not None
        return reply
