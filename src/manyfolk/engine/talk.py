"""A conversation with one person of a finished run. It leaves the run as it is."""

from manyfolk.core.errors import InputError, RunStopped
from manyfolk.core.folders import cache_folder
from manyfolk.core.progress import Progress
from manyfolk.engine.person import Person
from manyfolk.gateway.asker import Asker
from manyfolk.gateway.cache import AnswerCache
from manyfolk.methods.interview import Exchange, whole_sentences
from manyfolk.models.meter import Meter
from manyfolk.models.protocol import Missing
from manyfolk.models.settings import open_model


class Conversation:
    def __init__(self, person: Person, progress: Progress) -> None:
        model = open_model(person.study.model, progress)
        if model is None:
            raise InputError("This run has `model: none`, so its people cannot talk. Run the study with a model.")
        self._asker = Asker(model, AnswerCache(cache_folder()), Meter(person.study.budget), Progress())
        self._interviewee, self._seed = person.interviewee(), person.number
        self._exchanges: list[Exchange] = []

    def ask(self, question: str) -> str:
        """The person's reply. They remember their profile, their recorded answers and this conversation."""
        prompt = self._interviewee.prompt(self._exchanges, question, self._seed)
        (reply,) = self._asker.write([prompt], "interview")
        if isinstance(reply, Missing):
            raise RunStopped(f"The model gave no reply ({reply.reason}).")
        self._exchanges.append((question, whole_sentences(f"{prompt.lead} {reply}".strip())))
        return self._exchanges[-1][1]
