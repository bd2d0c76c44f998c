"""The public class `Run`, which reads a finished run."""

from collections.abc import Collection
from pathlib import Path
from typing import overload

import polars as pl

from manyfolk.core.progress import Progress
from manyfolk.engine.results.run import FinishedRun
from manyfolk.interviews.person import Person
from manyfolk.interviews.selection import find_people
from manyfolk.interviews.talk import Conversation, GroupConversation, check_group_size
from manyfolk.report.exports import export_run
from manyfolk.report.page import notebook_summary, summaries
from manyfolk.store.query import query
from manyfolk.study.recorded import open_run


class Run:
    """A finished run, opened from its folder. Tables are Polars DataFrames, which have `to_pandas()`."""

    def __init__(self, folder: str | Path) -> None:
        self._run = open_run(Path(folder))
        self._folder = self._run.folder

    @property
    def report(self) -> Path:
        """The path of report.html."""
        return self._folder.report

    @property
    def estimates(self) -> pl.DataFrame:
        """The table `estimates`: each measure's value and interval, by arm, subgroup and method."""
        return self.table("estimates")

    @property
    def effects(self) -> pl.DataFrame:
        """The table `effects`: each arm's differences from the first."""
        return self.table("effects")

    @property
    def validity(self) -> pl.DataFrame:
        """The table `validity`: each measure's checks against humans, and the claim that they allow."""
        return self.table("validity")

    def table(self, name: str) -> pl.DataFrame:
        """Any of the run's tables, such as `people` or `answers`."""
        return self._folder.table(name)

    def query(self, sql: str) -> pl.DataFrame:
        """A DuckDB SELECT over the run's tables."""
        return query(self._folder, sql)

    def export(self, out: str | Path, format: str = "csv") -> list[Path]:
        """Writes files into the folder `out`, as `manyfolk export` does, and gives their paths."""
        return export_run(self._run, Path(out), format)

    def find(self, who: str, count: int = 1, *, arm: str | None = None, replicate: int = 0) -> list[int]:
        """The numbers of up to `count` people who meet a SQL condition on their attributes and their answers."""
        return find_people(self._run, who, count, arm, replicate)

    @overload
    def talk(self, person: int, *, arm: str | None = None, replicate: int = 0) -> Conversation: ...

    @overload
    def talk(
        self, person: Collection[int], *, arm: str | None = None, replicate: int = 0, apart: bool = False
    ) -> GroupConversation: ...

    def talk(
        self, person: int | Collection[int], *, arm: str | None = None, replicate: int = 0, apart: bool = False
    ) -> Conversation | GroupConversation:
        """Starts a conversation with a simulated person, or a list of them. Its `ask(question)` gives the replies.

        Several people hear each other, unless they are `apart`.
        """
        if not isinstance(person, Collection):
            return Conversation(self._run, Person(self._run, person, arm, replicate), Progress())
        check_group_size(len(person))
        group = [Person(self._run, number, arm, replicate) for number in person]
        return GroupConversation(self._run, group, Progress(), apart=apart)

    def __repr__(self) -> str:
        return "\n".join([f"<Run {str(self._folder.path)!r}>", *summaries(self._run)])

    def _repr_html_(self) -> str:
        return notebook_summary(self._run)


class EndingRun(Run):
    """A run whose tables are whole, and whose report is about to be written. A world's `section` is given one."""

    def __init__(self, finished: FinishedRun) -> None:
        self._run, self._folder = finished, finished.folder
