"""The app's route for an election: its map, and its bar of seats."""

from itertools import cycle

from fastapi import APIRouter
from pydantic import BaseModel, Field

from manyfolk.core.errors import InputError
from manyfolk.engine.results.run import FinishedRun, ServedRuns
from manyfolk.features.election.report.charts import ElectionCharts, colour_of
from manyfolk.features.election.report.results import ElectionResults
from manyfolk.features.election.study import ElectionStudy

_COLOURS = ("#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#8A929C")


class ShownCandidate(BaseModel):
    name: str
    colour: str
    share: float | None
    seats: int | None
    chance: float | None


class Forecast(BaseModel):
    unit: str | None
    candidates: list[ShownCandidate]
    map: str | None = Field(description="The states, in SVG.")
    note: str
    legend: list[tuple[str, str]]


def election_routes(runs: ServedRuns) -> APIRouter:
    routes = APIRouter()

    @routes.get("/runs/{name}/election")
    def get_election(name: str, arm: str | None = None) -> Forecast:
        return forecast(runs.finished(name), arm)

    return routes


def forecast(run: FinishedRun, arm: str | None) -> Forecast:
    if not (isinstance(run.study, ElectionStudy) and run.study.election):
        raise InputError("This run has no election.")
    found, arm = ElectionResults(run, run.study), run.checked_arm(arm)
    drawn, rows = ElectionCharts(found).forecast_map(arm), found.tables["winners"].filter(method=found.method, arm=arm)
    counted = rows.select("option", "share", "seats", "win_probability").rows()
    if found.has_no_forecast:
        counted = [(option, None, None, None) for option in found.settings.candidates]
    others = cycle(_COLOURS)
    candidates = [
        ShownCandidate(
            name=found.name(option, arm),
            colour=colour_of(option) or next(others),
            share=share,
            seats=seats,
            chance=chance,
        )
        for option, share, seats, chance in counted
    ]
    picture, note, legend = (drawn.picture, drawn.note, drawn.legend) if drawn else (None, "", [])
    if found.has_no_forecast:
        note = found.headline
    return Forecast(unit=found.unit, candidates=candidates, map=picture, note=note, legend=legend)
