"""Conversations with a run's people. They are saved beside the runs, and change nothing in them."""

from collections.abc import Iterator
from queue import SimpleQueue
from threading import Lock, Thread
from uuid import UUID, uuid4

from pydantic import BaseModel, Field, NaiveDatetime, ValidationError

from manyfolk.core.progress import Progress
from manyfolk.engine.data_files import run_files
from manyfolk.engine.results.run import FinishedRun
from manyfolk.interviews.person import Person
from manyfolk.interviews.talk import GroupConversation, check_group_size
from manyfolk.predictors.backends.protocol import Prompt
from manyfolk.predictors.backends.server.consent import require_approval
from manyfolk.web.problems import Problems, problems_of
from manyfolk.web.served import NotFound, Served


class PartialReply(BaseModel):
    """The text that one person has written so far."""

    person: int
    text: str


class Turn(BaseModel):
    """One question, with each person's reply by their number."""

    question: str
    replies: dict[int, str | None]


class Conversation(BaseModel):
    """A conversation with some of a run's people, as it is saved."""

    format: int = 1
    notice: str = "These people are simulated. No real person said these things."
    id: UUID = Field(default_factory=uuid4)
    run: str
    arm: str | None
    at: NaiveDatetime | None = None
    people: list[int]
    personas: list[str] = []
    turns: list[Turn] = []


class Conversations:
    """The served folder's conversations. Only the latest keeps its model loaded, and questions take turns."""

    def __init__(self, served: Served) -> None:
        self._served = served
        self._lock = Lock()
        self._open: dict[UUID, GroupConversation] = {}
        self._lines = SimpleQueue[BaseModel]()

    def of_run(self, run: str) -> list[Conversation]:
        """A run's saved conversations, the newest first. Files that cannot be read are passed over."""
        found = []
        for file in sorted(self._served.root.glob("conversations/*.json"), key=lambda file: -file.lstat().st_mtime):
            try:
                if file.resolve().is_relative_to(self._served.root):
                    found.append(Conversation.model_validate_json(file.read_bytes()))
            except (OSError, ValidationError):
                continue
        return [saved for saved in found if saved.run == run]

    def saved(self, run: str, id: UUID) -> Conversation:
        for found in self.of_run(run):
            if found.id == id:
                return found
        raise NotFound("There is no such conversation.")

    def ask(self, talk: Conversation, question: str) -> Iterator[str]:
        """Asks a question, and streams the replies as lines of JSON. They are saved even if nobody reads them."""
        check_group_size(len(talk.people))
        run = self._served.finished(talk.run)
        group = [Person(run, number, talk.arm) for number in talk.people]
        self._served.check_model(group[0].study)
        # The approval may have been withdrawn since the last question.
        require_approval(group[0].study.model, run_files(run.folder))
        talk.personas = [person.persona for person in group]
        lines = SimpleQueue[BaseModel]()

        def answer() -> None:
            try:
                with self._lock:
                    self._lines = lines
                    lines.put(self._answer(talk, run, group, question))
            except Exception as error:
                lines.put(Problems(problems=problems_of(error)))

        def streamed() -> Iterator[str]:
            while True:
                line = lines.get()
                yield line.model_dump_json() + "\n"
                if not isinstance(line, PartialReply):
                    return

        Thread(target=answer).start()
        return streamed()

    def _answer(self, talk: Conversation, run: FinishedRun, group: list[Person], question: str) -> Conversation:
        if talk.turns:  # Another question may have been answered while this one waited.
            talk = self.saved(talk.run, talk.id)
        if talk.id not in self._open:
            self._open.clear()
            earlier = [(turn.question, turn.replies) for turn in talk.turns]
            progress = Progress(writing=self._send_partial_reply)
            self._open[talk.id] = GroupConversation(run, group, progress, earlier, talk.at)
        talk.turns.append(Turn(question=question, replies=self._open[talk.id].ask(question)))
        draft = self._served.folder("conversations") / f".{uuid4()}.partial"
        draft.write_text(talk.model_dump_json(indent=2), "utf-8")
        draft.replace(draft.with_name(f"{talk.id}.json"))
        return talk

    def _send_partial_reply(self, prompt: Prompt, text: str) -> None:
        # An interview's seed is the person's number.
        self._lines.put(PartialReply(person=prompt.seed, text=f"{prompt.lead}{text}".strip()))
