"""What the engine and the features share while a study runs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Protocol

import polars as pl

from manyfolk.core.progress import Progress
from manyfolk.engine.plan import Plan
from manyfolk.engine.simulation.loop import Attitudes
from manyfolk.engine.simulation.output import SimulationOutput
from manyfolk.minds.minds import ModelServices
from manyfolk.predictors.gateway import Gateway
from manyfolk.predictors.predictors import Predictors
from manyfolk.store.run_folder import RunFolder
from manyfolk.store.tables import Rows, TableWriter

SERIES_REDRAWS = "series_redraws"
"""No table of the run, but rows for later queries of `series`: `by` how much each redraw moves a measure."""
Query = Callable[[Mapping[str, pl.DataFrame]], pl.DataFrame]
"""Runs a `sql` measure's query again, with some of its tables replaced."""


class UncertainTables(Protocol):
    """Tables of a feature's that rest on estimates. A `sql` measure that reads them must carry those errors."""

    def read_by(self, sql: str) -> Sequence[str]:
        """The names of those that a query reads."""

    def redrawn(self, number: int, table: str, fresh_draws: bool) -> pl.DataFrame:
        """The table as it might equally have come out. With `fresh_draws`, people's random draws differ too."""

    def methods_behind(
        self, sql: str, rows: pl.DataFrame, query: Query, files: Mapping[str, Path | pl.DataFrame]
    ) -> Sequence[str]:
        """The methods behind whatever a query reads of the feature's tables. It gave `rows` on the tables `files`."""


@dataclass
class RunContext:
    """One attempt at a run. Features read its first fields, and fill in the later ones as the run goes on."""

    plan: Plan
    services: ModelServices | None
    """None with `model: none`."""
    folder: RunFolder
    tables: TableWriter
    progress: Progress

    first_attitudes: Attitudes = lambda key: {}
    """Gives the attitudes that a replicate begins with. On any other topic, the model is asked."""
    attitude_methods: dict[str, str] = field(default_factory=dict)
    """The method behind those attitudes, by topic."""
    simulation: SimulationOutput | None = None
    """It is there once the worlds have been simulated."""
    uncertain_tables: list[UncertainTables] = field(default_factory=list)
    series_redraws: list[pl.DataFrame] = field(default_factory=list)

    @property
    def gateway(self) -> Gateway | None:
        return self.services.gateway if self.services else None

    @cached_property
    def predictors(self) -> Predictors | None:
        return Predictors.of(self.gateway, self.plan.calibration, self.plan.country) if self.gateway else None

    def add_measure(self, rows: Rows) -> None:
        """Records the rows of one of the study's measures, so that later measures can build on it."""
        for table, frame in rows:
            if table == SERIES_REDRAWS:
                self.series_redraws.append(frame)
            else:
                self.tables.add(table, frame)
