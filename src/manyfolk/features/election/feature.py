"""How elections join manyfolk."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import polars as pl

from manyfolk.display.section import Section
from manyfolk.engine.context import RunContext
from manyfolk.engine.feature import ExpectedPrompts, Feature, StudyText
from manyfolk.engine.plan import Plan, group_attribute
from manyfolk.engine.results.run import FinishedRun, ServedRuns
from manyfolk.features.election.decisions import BallotRecorder
from manyfolk.features.election.election import Election, further_prompts
from manyfolk.features.election.plan import ElectionPlan
from manyfolk.features.election.report.results import ElectionResults
from manyfolk.features.election.report.section import ElectionSection
from manyfolk.features.election.settings import ElectionSettings
from manyfolk.features.election.study import ElectionStudy
from manyfolk.features.election.tables import TABLES
from manyfolk.features.election.timeline import ElectionStep
from manyfolk.people.attributes import Attribute
from manyfolk.predictors.planner import PromptPlanner

if TYPE_CHECKING:
    from fastapi import APIRouter

_BYTES_PER_VOTER = 220
"""The memory for one voter, fitted to the peaks that benchmarks/memory.py measures."""


class ElectionFeature(Feature[ElectionStudy]):
    """A study's election, which is held at the step that asks for the vote."""

    name = "election"
    keys = (ElectionStudy, ElectionStep)
    tables = TABLES
    has_screen = True

    _regions: Attribute | None = None
    _plan: ElectionPlan

    @property
    def _settings(self) -> ElectionSettings:
        assert self.study.election
        return self.study.election

    def is_used(self) -> bool:
        return self.study.election is not None

    def texts(self) -> Iterable[StudyText]:
        yield StudyText(self._settings.model_dump(include={"candidates", "office"}), ("election",))
        for number, step in enumerate(self.study.election_steps):
            yield StudyText(step.model_dump(include={"candidates"}), ("timeline", number))

    def columns(self) -> Iterable[str]:
        return [self._settings.regions] if self._settings.regions else []

    def steps_without_effect(self, arm: str) -> Iterable[int]:
        return [number for number, step in enumerate(self.study.election_steps) if step.turnout == 0]

    def bytes_per_person(self) -> float:
        return _BYTES_PER_VOTER

    def groups(self, people: pl.DataFrame, groups: Sequence[Attribute]) -> Sequence[Attribute]:
        """The regions in which votes are counted become the first group."""
        if not (self._settings.regions or self._settings.college):
            return groups
        name = self._settings.regions or "state"
        self._regions = group_attribute(people, name, ("election", "regions"), Attribute.of)
        return [self._regions, *(group for group in groups if group.name != self._regions.name)]

    def prepare(self, plan: Plan, earlier: Sequence[Feature[Any]]) -> None:
        self._plan = ElectionPlan(self.study, self._regions, earlier)
        self._plan.when_the_vote_is_asked(lambda run, answers: self._hold(run, BallotRecorder(answers, run.tables)))

    def notes(self) -> Iterable[str]:
        return self._plan.inputs.notes

    def expected_prompts(self, planner: PromptPlanner) -> ExpectedPrompts:
        return ((choice, True) for choice in further_prompts(self._plan.inputs, self.study.seed))

    def section(self, run: FinishedRun) -> Section:
        return ElectionSection(ElectionResults(run, self.study))

    @classmethod
    def routes(cls, runs: ServedRuns) -> "APIRouter":
        from manyfolk.features.election.routes import election_routes

        return election_routes(runs)

    def _hold(self, run: RunContext, recorder: BallotRecorder) -> None:
        election = Election(self._plan, run.predictors)
        election.record(recorder)
        run.folder.update(election=election.about())
