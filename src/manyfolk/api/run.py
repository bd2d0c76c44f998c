"""A finished run."""

from pathlib import Path

import polars as pl

from manyfolk.core.progress import Progress
from manyfolk.engine.person import Person
from manyfolk.engine.talk import Conversation
from manyfolk.report.findings import findings
from manyfolk.report.page import notebook_summary
from manyfolk.store.query import query
from manyfolk.store.run_folder import RunFolder


class Run:
    """A finished run, opened from its folder. Tables are Polars DataFrames, which have `to_pandas()`."""

    def __init__(self, folder: str | Path) -> None:
        self._folder = RunFolder.finished(Path(folder))

    @property
    def report(self) -> Path:
        """The path of report.html."""
        return self._folder.report

    @property
    def estimates(self) -> pl.DataFrame:
        return self.table("estimates")

    @property
    def effects(self) -> pl.DataFrame:
        return self.table("effects")

    @property
    def validity(self) -> pl.DataFrame:
        return self.table("validity")

    def table(self, name: str) -> pl.DataFrame:
        """Any of the run's tables, such as `people` or `answers`."""
        return self._folder.table(name)

    def query(self, sql: str) -> pl.DataFrame:
        """A DuckDB SELECT over the run's tables."""
        return query(self._folder, sql)

    def talk(self, person: int, *, arm: str | None = None, replicate: int = 0) -> Conversation:
        """Starts a conversation with one simulated person. Its `ask(question)` gives their reply."""
        return Conversation(Person(self._folder, person, arm, replicate), Progress())

    def __repr__(self) -> str:
        return "\n".join([f"<Run {str(self._folder.path)!r}>", *(found.summary for found in findings(self._folder))])

    def _repr_html_(self) -> str:
        return notebook_summary(self._folder)
