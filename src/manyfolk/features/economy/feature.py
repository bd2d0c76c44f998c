"""How the economy joins manyfolk."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import polars as pl

from manyfolk.display.section import Section
from manyfolk.engine.feature import Feature
from manyfolk.engine.results.run import FinishedRun, ServedRuns
from manyfolk.engine.results.worlds import WorldResults
from manyfolk.engine.settings.study import StudySettings
from manyfolk.engine.simulation.feature_world import FeatureWorld
from manyfolk.engine.simulation.profiles import number_in
from manyfolk.engine.simulation.setup import WorldInputs
from manyfolk.engine.simulation.step_handler import StepHandler
from manyfolk.engine.tables import AT_A_MOMENT, IN_A_REPLICATE
from manyfolk.features.economy.economy import Economy
from manyfolk.features.economy.keys import EconomyChanges, EconomyWorlds
from manyfolk.features.economy.parameters import EconomyParameters
from manyfolk.features.economy.section import EconomySection
from manyfolk.features.economy.settings import EconomySettings
from manyfolk.features.economy.state import NAME
from manyfolk.features.economy.steps import EconomySteps
from manyfolk.store.tables import Table, typed

if TYPE_CHECKING:
    from fastapi import APIRouter

_LEDGER = Table(
    "ledger", IN_A_REPLICATE | AT_A_MOMENT | typed("payer payee kind", "cents"), per_replicate=True, bulky=True
)
# The memory for one person, fitted to the peaks that benchmarks/memory.py measures.
_BYTES_OF_STATE = 1100
_BYTES_OF_YEARS_PAYMENTS = 3400


class EconomyFeature(Feature[StudySettings]):
    """The economy, which gives people work, money and prices."""

    name = NAME
    keys = (EconomyWorlds, EconomyChanges)
    tables = (_LEDGER,)
    parameter_groups: ClassVar[Mapping[str, Any]] = {NAME: EconomyParameters()}
    has_screen = True

    def steps_without_effect(self, arm: str) -> Iterable[int]:
        """A basic income of nothing changes nothing, unless one was paid before."""
        paid = False
        for number, step in enumerate(self.study.steps):
            if step.happens_in(arm) and "basic_income" in step.set:
                paid |= number_in(step.set["basic_income"]) != 0
                if not paid and len(step.set) == 1:
                    yield number

    def bytes_per_simulated_person(self) -> float:
        """An economy that is the only world writes its tables once a year, and so holds a year's payments."""
        return _BYTES_OF_STATE + (_BYTES_OF_YEARS_PAYMENTS if self.study.all_worlds.monthly else 0)

    def world(self, inputs: WorldInputs) -> FeatureWorld:
        settings = self.study.world(EconomySettings)
        assert settings
        return Economy(settings, inputs.population.table, self.study.seed)

    def step_handler(self, inputs: WorldInputs) -> StepHandler:
        return EconomySteps(inputs)

    def section(self, run: FinishedRun) -> Section:
        return EconomySection(WorldResults(run))

    def trace(self, run: FinishedRun, person: int, in_replicate: pl.Expr) -> Iterable[pl.DataFrame]:
        account = f"person {person}"
        paid = run.table("ledger", in_replicate, (pl.col("payer") == account) | (pl.col("payee") == account))
        cents = pl.when(pl.col("payer") == account).then(-pl.col("cents")).otherwise("cents")
        yield paid.select("time", text=pl.format("  {}: {} cents", "kind", cents))

    @classmethod
    def routes(cls, runs: ServedRuns) -> "APIRouter":
        from manyfolk.features.economy.routes import economy_routes

        return economy_routes(runs)
