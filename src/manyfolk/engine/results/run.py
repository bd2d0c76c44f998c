"""A finished run, as features read it."""

from dataclasses import dataclass
from typing import Any, Protocol

import polars as pl

from manyfolk.core.errors import InputError, suggest
from manyfolk.engine.settings.study import StudySettings
from manyfolk.people.persona import Persona
from manyfolk.store.run_folder import RunFolder


@dataclass(frozen=True)
class FinishedRun:
    """A run's folder, with the study that it ran."""

    folder: RunFolder
    study: StudySettings

    @property
    def about(self) -> dict[str, Any]:
        """The contents of run.json."""
        return self.folder.about

    def table(self, name: str, *conditions: pl.Expr) -> pl.DataFrame:
        """A table, or only its rows that meet the conditions."""
        return self.folder.table(name, *conditions)

    @property
    def persona(self) -> Persona:
        """How the run described its people to the model."""
        persona = self.about["population"]["persona"]
        return Persona(
            tuple(persona["describe"]), tuple(persona["phrased"]), persona.get("sentence"), persona.get("country")
        )

    def checked_arm(self, arm: str | None, replicate: int = 0) -> str:
        """The arm, by default the first, if the run has it and the replicate."""
        arms, replicates = self.study.arms, self.study.replicates
        if arm and arm not in arms:
            raise InputError(f"This run has no arm {arm!r}. {suggest(arm, arms)}")
        if not 0 <= replicate < replicates:
            raise InputError(f"This run's replicates are numbered from 0 to {replicates - 1}.")
        return arm or arms[0]


class ServedRuns(Protocol):
    """How a feature's routes find the runs that the app serves, by their names."""

    def run(self, name: str) -> RunFolder:
        """The folder of a run that may be under way."""

    def finished(self, name: str) -> FinishedRun:
        """A finished run. Any other is refused."""

    def study_of(self, name: str) -> StudySettings:
        """The study of a run that may be under way, with any steps that have been sent to it."""

    def is_under_way(self, name: str) -> bool:
        """Whether a run is running or paused, and nobody has asked it to stop."""
