"""The app's route for an economy: its figures at the end of the run, in every arm."""

from collections.abc import Iterator

import polars as pl
from fastapi import APIRouter
from pydantic import BaseModel, Field

from manyfolk.core.errors import InputError
from manyfolk.display.words import amount
from manyfolk.engine.results.run import ServedRuns
from manyfolk.engine.results.worlds import WorldResults
from manyfolk.features.economy.settings import MEASURES, SERIES, EconomySettings


class LastFigures(BaseModel):
    """The last estimate of each of the economy's measures."""

    arms: list[str]
    rows: list[list[str]] = Field(description="A measure's label, its last day or month, and its figure in each arm.")


def economy_routes(runs: ServedRuns) -> APIRouter:
    routes = APIRouter()

    @routes.get("/runs/{name}/economy")
    def get_economy(name: str) -> LastFigures:
        run = runs.finished(name)
        if not run.study.world(EconomySettings):
            raise InputError("This run has no economy.")
        return LastFigures(arms=list(run.study.arms), rows=list(_last_rows(WorldResults(run))))

    return routes


def _last_rows(worlds: WorldResults) -> Iterator[list[str]]:
    estimates = worlds.leading("estimates").filter(subgroup="all")
    for name in MEASURES | SERIES:
        last = estimates.filter(measure=name).filter(pl.col("time") == pl.max("time"))
        if last.height:
            by_arm = {row["arm"]: row for row in last.to_dicts()}
            figures = [amount(by_arm.get(arm)) for arm in worlds.study.arms]
            yield [worlds.name(name), worlds.date(last["time"][0]), *figures]
