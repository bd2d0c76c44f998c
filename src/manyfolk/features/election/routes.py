"""The app's route for an election: its map, and its bar of seats."""

from itertools import cycle

from fastapi import APIRouter
from pydantic import BaseModel, Field

from manyfolk.core.errors import InputError
from manyfolk.engine.results.run import FinishedRun, ServedRuns
from manyfolk.features.election.report.charts import ElectionCharts, colour_of
from manyfolk.features.election.report.results import ElectionResults
from manyfolk.features.election.study import ElectionStudy

_OTHER_COLOURS = ("#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#8A929C")
"""The colours of candidates whose party has none of its own."""


class ShownCandidate(BaseModel):
    """A candidate's forecast result. Its numbers are null if there is no forecast."""

    name: str
    colour: str
    share: float | None
    seats: int | None
    chance: float | None


class ShownForecast(BaseModel):
    """One arm's forecast, as the app shows it."""

    unit: str | None = Field(description="What the seats are called, or null if there are none.")
    candidates: list[ShownCandidate]
    map: str | None = Field(description="The states, in SVG.")
    note: str
    legend: list[tuple[str, str]] = Field(description="Each colour of the map, with its meaning.")


def election_routes(runs: ServedRuns) -> APIRouter:
    routes = APIRouter()

    @routes.get("/runs/{name}/election")
    def get_election(name: str, arm: str | None = None) -> ShownForecast:
        return _shown_forecast(runs.finished(name), arm)

    return routes


def _shown_forecast(run: FinishedRun, arm: str | None) -> ShownForecast:
    if not (isinstance(run.study, ElectionStudy) and run.study.election):
        raise InputError("This run has no election.")
    results = ElectionResults(run, run.study)
    arm = run.checked_arm(arm)
    if results.has_no_forecast:
        counted = [(option, None, None, None) for option in results.settings.candidates]
    else:
        rows = results.tables["winners"].filter(method=results.method, arm=arm)
        counted = rows.select("option", "share", "seats", "win_probability").rows()
    other_colours = cycle(_OTHER_COLOURS)
    candidates = [
        ShownCandidate(
            name=results.name(option, arm),
            colour=colour_of(option) or next(other_colours),
            share=share,
            seats=seats,
            chance=chance,
        )
        for option, share, seats, chance in counted
    ]
    drawn = ElectionCharts(results).forecast_map(arm)
    picture, note, legend = (drawn.picture, drawn.note, drawn.legend) if drawn else (None, "", [])
    if results.has_no_forecast:
        note = results.headline
    return ShownForecast(unit=results.unit, candidates=candidates, map=picture, note=note, legend=legend)
