"""How the town joins manyfolk. Its simulation is slow to import, so the hooks that need it import it."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import polars as pl

from manyfolk.core.errors import InputError
from manyfolk.display.section import Section
from manyfolk.engine.context import RunContext
from manyfolk.engine.feature import Amend, ExpectedPrompts, Feature, StudyText, Validation
from manyfolk.engine.plan import Plan
from manyfolk.engine.results.run import FinishedRun, ServedRuns
from manyfolk.engine.settings.study import StudySettings
from manyfolk.engine.simulation.feature_world import FeatureWorld
from manyfolk.engine.simulation.loop import Watcher
from manyfolk.engine.simulation.output import SimulationOutput
from manyfolk.engine.simulation.setup import WorldInputs
from manyfolk.engine.simulation.step_handler import StepHandler
from manyfolk.features.town.keys import TownChanges, TownStep, TownStudy, TownWorlds
from manyfolk.features.town.parameters import TownParameters
from manyfolk.features.town.settings import TownSettings
from manyfolk.features.town.tables import TABLES
from manyfolk.people.households import household_column
from manyfolk.people.labels import same_name
from manyfolk.people.population import Population
from manyfolk.predictors.planner import PromptPlanner

if TYPE_CHECKING:
    from fastapi import APIRouter

    from manyfolk.features.town.town import Town

_BYTES_PER_RESIDENT = 2100
"""The memory for one resident, fitted to the peaks that benchmarks/memory.py measures."""


class TownFeature(Feature[StudySettings]):
    """The town, in which people live their days on a map."""

    name = "town"
    keys = (TownWorlds, TownChanges, TownStep, TownStudy)
    tables = TABLES
    parameter_groups: ClassVar[Mapping[str, Any]] = {"town": TownParameters()}
    has_screen = True
    formats = ("geojson",)

    _town: "Town"
    _plan: Plan

    @property
    def _settings(self) -> TownSettings:
        settings = self.study.world(TownSettings)
        assert settings
        return settings

    def texts(self) -> Iterable[StudyText]:
        for name, activity in self._settings.activities.items():
            yield StudyText(activity.do, ("worlds", "town", "activities", name, "do"))

    def bytes_per_simulated_person(self) -> float:
        return _BYTES_PER_RESIDENT

    def check(self, population: Population) -> None:
        people = population.table
        column = same_name("household", people.columns)
        if self.study.people.size and column and people[column].count() and not household_column(people):
            raise InputError(
                f"A town reads {column!r} as the household that each person lives in, and it has too few values for "
                "that. Rename the column.",
                ("people",),
            )
        mode = self.study.measures.get("mode")
        if mode and mode.observed and not mode.is_new:
            message = "This measure has a share for each mode. Put the figures under a `sql` measure of one mode."
            raise InputError(message, ("measures", "mode", "observed"))

    def world(self, inputs: WorldInputs) -> FeatureWorld:
        from manyfolk.features.town.site import Site
        from manyfolk.features.town.town import Town

        study = self.study
        site = Site(self._settings, inputs.population.table, study.start, inputs.calendar.periods, study.seed)
        self._town = Town(site, inputs.spotlight)
        return self._town

    def step_handler(self, inputs: WorldInputs) -> StepHandler:
        from manyfolk.features.town.steps import TownSteps

        return TownSteps(self.study, self._town)

    def prepare(self, plan: Plan, earlier: Sequence[Feature[Any]]) -> None:
        self._plan = plan

    def expected_prompts(self, planner: PromptPlanner) -> ExpectedPrompts:
        from manyfolk.features.town.cost import town_prompts

        return town_prompts(self._plan, self._settings)

    def watcher(self, run: RunContext, amend: Amend) -> Watcher:
        from manyfolk.features.town.live_view import LiveView

        return LiveView(run, self._town, amend)

    def validate(self, plan: Plan, output: SimulationOutput) -> Validation:
        from manyfolk.features.town.validation import validate_days

        return validate_days(plan, self._town.site, output)

    def section(self, run: FinishedRun) -> Section:
        from manyfolk.features.town.report.results import TownResults
        from manyfolk.features.town.report.section import TownSection

        return TownSection(TownResults(run))

    def export(self, run: FinishedRun, kind: str, to: Path) -> list[Path]:
        from manyfolk.features.town.geojson import write_geojson
        from manyfolk.features.town.report.results import TownResults

        return write_geojson(TownResults(run), to)

    def trace(self, run: FinishedRun, person: int, in_replicate: pl.Expr) -> Iterable[pl.DataFrame]:
        where = (" at place " + pl.col("place").cast(pl.String)).fill_null("")
        episodes = run.table("episodes", in_replicate, pl.col("person") == person)
        yield episodes.select(time="start", text=pl.col("activity") + where)

    def portrait(
        self, run: FinishedRun, person: int, in_replicate: pl.Expr, now: datetime
    ) -> Mapping[str, pl.DataFrame]:
        from manyfolk.features.town.web.portrait import day_and_plan

        return day_and_plan(run, person, in_replicate, now)

    @classmethod
    def routes(cls, runs: ServedRuns) -> "APIRouter":
        from manyfolk.features.town.web.routes import town_routes

        return town_routes(runs)
