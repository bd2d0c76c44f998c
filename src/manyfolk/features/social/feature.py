"""How the social world joins manyfolk. Its simulation is slow to import, so the hooks that need it import it."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, ClassVar

import polars as pl

from manyfolk.display.section import Section
from manyfolk.engine.feature import ExpectedPrompts, Feature, StudyText
from manyfolk.engine.plan import Plan
from manyfolk.engine.results.run import FinishedRun, ServedRuns
from manyfolk.engine.settings.study import StudySettings
from manyfolk.engine.simulation.feature_world import FeatureWorld
from manyfolk.engine.simulation.setup import WorldInputs
from manyfolk.engine.simulation.step_handler import StepHandler
from manyfolk.features.social.keys import SocialChanges, SocialStep, SocialStudy, SocialWorlds, stories_of
from manyfolk.features.social.parameters import SocialParameters
from manyfolk.features.social.population import people_with_own_ties
from manyfolk.features.social.portrait import messages_and_ties
from manyfolk.features.social.section import SocialSection
from manyfolk.features.social.settings import NAME, SocialSettings
from manyfolk.features.social.tables import TABLES
from manyfolk.people.population import Population
from manyfolk.predictors.planner import PromptPlanner

if TYPE_CHECKING:
    from fastapi import APIRouter

    from manyfolk.features.social.social import Social

_BYTES_PER_MEMBER = 1600
"""The memory for one person in the network, fitted to the peaks that benchmarks/memory.py measures."""


class SocialFeature(Feature[StudySettings]):
    """The social world, which gives people ties, messages and a feed."""

    name = NAME
    keys = (SocialWorlds, SocialChanges, SocialStep, SocialStudy)
    tables = TABLES
    parameter_groups: ClassVar[Mapping[str, Any]] = {NAME: SocialParameters()}
    has_screen = True

    _social: "Social"
    _plan: Plan

    @property
    def _settings(self) -> SocialSettings:
        settings = self.study.world(SocialSettings)
        assert settings
        return settings

    def parameters(self) -> Mapping[str, Any]:
        return {NAME: self._settings.parameters}

    def texts(self) -> Iterable[StudyText]:
        if supervisor := self._settings.supervisor:
            yield StudyText(supervisor.flags, ("worlds", NAME, "supervisor", "flags"))
        for number, step in enumerate(self.study.steps_with(SocialStep)):
            yield StudyText(step.post, ("timeline", number, "post"))
            changes = step.policy_changes.get(NAME, {})
            if supervisor := changes.get("supervisor"):
                yield StudyText(supervisor.flags, ("timeline", number, "policy"))

    def columns(self) -> Iterable[str]:
        return [self._settings.id or "person", "file_person"] if self._settings.edges else []

    def bytes_per_simulated_person(self) -> float:
        return _BYTES_PER_MEMBER

    def population(self, has_own_worlds: bool) -> Population | None:
        return people_with_own_ties(self.study, self._settings, has_own_worlds) if self._settings.edges else None

    def world(self, inputs: WorldInputs) -> FeatureWorld:
        from manyfolk.features.social.social import Social

        self._social = Social(self._settings, inputs.population.describe, stories_of(self.study), inputs.spotlight)
        return self._social

    def step_handler(self, inputs: WorldInputs) -> StepHandler:
        from manyfolk.features.social.steps import SocialSteps

        return SocialSteps(inputs, self._social)

    def prepare(self, plan: Plan, earlier: Sequence[Feature[Any]]) -> None:
        self._plan = plan

    def expected_prompts(self, planner: PromptPlanner) -> ExpectedPrompts:
        from manyfolk.features.social.cost import message_prompts

        return message_prompts(self._plan, self._settings.daily.messages)

    def section(self, run: FinishedRun) -> Section:
        return SocialSection(run, self._settings)

    def trace(self, run: FinishedRun, person: int, in_replicate: pl.Expr) -> Iterable[pl.DataFrame]:
        sent = run.table("messages", in_replicate, pl.col("sender") == person, pl.col("kind") != "read")
        to = (" to person " + pl.col("recipient").cast(pl.String)).fill_null("")
        sent = sent.join(run.table("words", in_replicate), "words", maintain_order="left")
        yield sent.select("time", text=pl.format("  {}{}: {}", "kind", to, "text"))

    def portrait(
        self, run: FinishedRun, person: int, in_replicate: pl.Expr, now: datetime
    ) -> Mapping[str, pl.DataFrame]:
        return messages_and_ties(run, person, in_replicate, now)

    @classmethod
    def routes(cls, runs: ServedRuns) -> "APIRouter":
        from manyfolk.features.social.routes import social_routes

        return social_routes(runs)
