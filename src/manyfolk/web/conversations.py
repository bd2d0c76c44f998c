"""Conversations with a run's people. They are saved beside the runs, and change nothing in them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from queue import SimpleQueue
from threading import Lock, Thread
from uuid import UUID, uuid4

from pydantic import BaseModel, Field, NaiveDatetime, ValidationError

from manyfolk.core.errors import RunStopped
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


class Trouble(BaseModel):
    """Why no reply has come yet."""

    trouble: str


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
    run_id: str | None = Field(
        default=None, description="What tells the run from others, whatever its folder is called."
    )
    arm: str | None
    at: NaiveDatetime | None = None
    people: list[int]
    personas: list[str] = []
    turns: list[Turn] = []
    waiting: str | None = Field(default=None, description="A question that is still being answered.")


@dataclass(eq=False)
class _Asking:
    """A question that is being answered, with the lines of its stream."""

    talk: Conversation
    question: str
    lines: SimpleQueue[BaseModel] = field(default_factory=SimpleQueue)
    is_withdrawn: bool = False


class Conversations:
    """The served folder's conversations.

    Those with local models take turns, and only the latest keeps its model loaded. Those with servers do not wait for
    each other.
    """

    def __init__(self, served: Served) -> None:
        self._served = served
        self._locks = defaultdict[UUID | None, Lock](Lock)
        """The lock of each conversation with a server, and under None that of all the others."""
        self._loaded: dict[UUID, GroupConversation] = {}
        self._unanswered: list[_Asking] = []
        self._answering: dict[UUID, _Asking] = {}

    def of_run(self, name: str) -> list[Conversation]:
        """A run's conversations, the newest first. Files that cannot be read are passed over."""
        run_id = _id_of(self._served.finished(name))
        # These are listed first, so that one that is answered meanwhile is among the files.
        waiting = [own.talk.model_copy(update={"waiting": own.question}) for own in list(self._unanswered)]
        saved = []
        for file in sorted(self._served.root.glob("conversations/*.json"), key=lambda file: -file.lstat().st_mtime):
            try:
                if file.resolve().is_relative_to(self._served.root):
                    saved.append(Conversation.model_validate_json(file.read_bytes()))
            except (OSError, ValidationError):
                continue
        found = waiting + [talk for talk in saved if all(talk.id != other.id for other in waiting)]
        theirs = [talk for talk in found if (talk.run_id == run_id if talk.run_id else talk.run == name)]
        return [talk.model_copy(update={"run": name}) for talk in theirs]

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
        facts = {"run_id": _id_of(run), "arm": group[0].arm, "personas": [person.persona for person in group]}
        asking = _Asking(talk.model_copy(update=facts | {"waiting": None}), question)

        def answer() -> None:
            last: BaseModel
            try:
                with self._locks[None if isinstance(run.study.model, str) else talk.id]:
                    last = self._answer(asking, run, group)
            except Exception as error:
                last = Problems(problems=problems_of(error))
            self._unanswered.remove(asking)
            asking.lines.put(last)

        def streamed() -> Iterator[str]:
            while True:
                line = asking.lines.get()
                yield line.model_dump_json() + "\n"
                if not isinstance(line, PartialReply | Trouble):
                    return

        self._unanswered.append(asking)
        Thread(target=answer).start()
        return streamed()

    def withdraw(self, name: str, question: str) -> None:
        """Stops asking a question of a run's people."""
        for asking in list(self._unanswered):
            if (asking.talk.run, asking.question) == (name, question):
                asking.is_withdrawn = True

    def _answer(self, asking: _Asking, run: FinishedRun, group: list[Person]) -> Conversation:
        talk = asking.talk.model_copy(deep=True)
        file = self._served.folder("conversations") / f"{talk.id}.json"
        if talk.turns and file.is_file():  # Another question may have been answered while this one waited.
            talk.turns = Conversation.model_validate_json(file.read_bytes()).turns
        self._answering[talk.id] = asking
        try:
            self._check_wanted(talk.id)
            replies = self._opened(talk, run, group).ask(asking.question)
        except RunStopped:
            self._loaded.pop(talk.id, None)  # It remembers a failure, and the question may be asked again.
            raise
        finally:
            del self._answering[talk.id]
        talk.turns.append(Turn(question=asking.question, replies=replies))
        draft = file.with_name(f".{uuid4()}.partial")
        draft.write_text(talk.model_dump_json(indent=2, exclude={"waiting"}), "utf-8")
        draft.replace(file)
        return talk

    def _opened(self, talk: Conversation, run: FinishedRun, group: list[Person]) -> GroupConversation:
        if opened := self._loaded.get(talk.id):
            return opened
        self._loaded.clear()
        earlier = [(turn.question, turn.replies) for turn in talk.turns]
        progress = Progress(
            writing=partial(self._send_partial_reply, talk.id), stalled=partial(self._send_trouble, talk.id)
        )
        opened = self._loaded[talk.id] = GroupConversation(run, group, progress, earlier, talk.at)
        return opened

    def _check_wanted(self, id: UUID) -> None:
        if self._answering[id].is_withdrawn:
            raise RunStopped("The question was withdrawn.")

    def _send_trouble(self, id: UUID, trouble: str) -> None:
        self._check_wanted(id)
        self._answering[id].lines.put(Trouble(trouble=trouble))

    def _send_partial_reply(self, id: UUID, prompt: Prompt, text: str) -> None:
        self._check_wanted(id)
        # An interview's seed is the person's number.
        self._answering[id].lines.put(PartialReply(person=prompt.seed, text=f"{prompt.lead}{text}".strip()))


def _id_of(run: FinishedRun) -> str:
    return f"{run.about['fingerprint']} {run.about['started']}"
