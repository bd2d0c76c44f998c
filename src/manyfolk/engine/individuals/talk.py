"""Conversations with people of a finished run. They leave the run as it is."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from manyfolk.core.errors import InputError, RunStopped
from manyfolk.core.folders import cache_folder
from manyfolk.core.progress import Progress
from manyfolk.engine.individuals.person import Person
from manyfolk.gateway.asker import Asker
from manyfolk.gateway.cache import AnswerCache
from manyfolk.gateway.replies import as_said
from manyfolk.gateway.similarity import Similarity
from manyfolk.methods.interview import Exchange
from manyfolk.models.meter import Meter
from manyfolk.models.protocol import Missing
from manyfolk.models.settings import open_model
from manyfolk.store.run_folder import RunFolder
from manyfolk.study.data_files import run_files

LARGEST_GROUP = 20
Round = tuple[str, Mapping[int, str | None]]
"""A question, and each person's reply."""


def check_group_size(size: int) -> None:
    if not 1 <= size <= LARGEST_GROUP:
        message = f"A conversation takes from 1 to {LARGEST_GROUP} people, not {size:,}."
        raise InputError(f"{message} To hear from more, give the study a question with `type: text`.")


class GroupConversation:
    """All reply in one batch, and none hears the others, so that nobody is swayed by who else was picked."""

    def __init__(
        self,
        run: RunFolder,
        people: Sequence[Person],
        progress: Progress,
        earlier: Sequence[Round] = (),
        at: datetime | None = None,
    ) -> None:
        study = people[0].study
        model = open_model(study.model, progress, run_files(run))
        if model is None:
            raise InputError("This run has `model: none`, so its people cannot talk. Run the study with a model.")
        cache = AnswerCache(cache_folder())
        self._asker, similarity = Asker(model, cache, Meter(study.budget), Progress()), Similarity(cache)
        self._interviewees = {person.number: person.interviewee(similarity, at) for person in people}
        self._exchanges: dict[int, list[Exchange]] = {
            number: [(question, said) for question, replies in earlier if (said := replies.get(number))]
            for number in self._interviewees
        }

    def ask(self, question: str) -> dict[int, str | None]:
        """Each person's reply, by their number, or None where the model gave none."""
        prompts = {
            number: interviewee.prompt(self._exchanges[number], question, seed=number)
            for number, interviewee in self._interviewees.items()
        }
        written = self._asker.write(list(prompts.values()), "interview")
        failures = [reply for reply in written if isinstance(reply, Missing)]
        if len(failures) == len(written):
            raise RunStopped(f"The model gave no reply ({failures[0].reason}).")
        replies: dict[int, str | None] = dict.fromkeys(prompts)
        for (number, prompt), reply in zip(prompts.items(), written, strict=True):
            if not isinstance(reply, Missing):
                replies[number] = said = as_said(prompt, reply)
                self._exchanges[number].append((question, said))
        return replies


class Conversation:
    def __init__(self, run: RunFolder, person: Person, progress: Progress) -> None:
        self._alone = GroupConversation(run, [person], progress)

    def ask(self, question: str) -> str:
        """The person's reply. They remember their profile, their recorded answers and this conversation."""
        (reply,) = self._alone.ask(question).values()
        assert reply is not None
        return reply
