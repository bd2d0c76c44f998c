"""An election's map and its bar of seats."""

from itertools import cycle

from pydantic import BaseModel, Field

from manyfolk.core.errors import InputError
from manyfolk.report.election_charts import Pictures, colour_of
from manyfolk.report.outcome import outcome
from manyfolk.store.run_folder import RunFolder
from manyfolk.study.recorded import checked_arm

_COLOURS = ("#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#8A929C")


class Candidate(BaseModel):
    name: str
    colour: str
    share: float | None
    seats: int | None
    chance: float | None


class Forecast(BaseModel):
    unit: str | None
    candidates: list[Candidate]
    map: str | None = Field(description="The states, in SVG.")
    note: str
    legend: list[tuple[str, str]]


def forecast(folder: RunFolder, arm: str | None) -> Forecast:
    if (found := outcome(folder)) is None:
        raise InputError("This run has no election.")
    arm = checked_arm(found.study, arm, 0)
    drawn, rows = Pictures(found).forecast_map(arm), found.tables["winners"].filter(method=found.method, arm=arm)
    counted = rows.select("option", "share", "seats", "win_probability").rows()
    if found.unforecast:
        counted = [(option, None, None, None) for option in found.settings.candidates]
    others = cycle(_COLOURS)
    candidates = [
        Candidate(
            name=found.name(option, arm),
            colour=colour_of(option) or next(others),
            share=share,
            seats=seats,
            chance=chance,
        )
        for option, share, seats, chance in counted
    ]
    picture, note, legend = (drawn.picture, drawn.note, drawn.legend) if drawn else (None, "", [])
    if found.unforecast:
        note = found.headline
    return Forecast(unit=found.unit, candidates=candidates, map=picture, note=note, legend=legend)
