"""The `worlds.town` block of a study."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from manyfolk.core.clock import Duration
from manyfolk.core.errors import suggest
from manyfolk.core.settings import Mistake, Settings, StudyPath, Text, listed
from manyfolk.worlds.town.anchors.routines import ACTIVITIES
from manyfolk.worlds.town.parameters import TownParameters
from manyfolk.worlds.town.travel.trips import MODES

LEAVE = "leave"
TALLIES = ("trips", "failed_trips", "km", "travel_cents", "co2_kg")
MEASURES = {
    "asleep": "Minutes asleep",
    "working": "Minutes working",
    "leisure": "Minutes at leisure",
    "trips": "Trips a day",
    "trip_km": "Trip length, km",
    "departure_hour": "Hour of departure",
    "at_home": "Minutes at home",
    "travelling": "Minutes travelling",
    "failed_trips": "Failed trips a day",
    "km": "Kilometres a day",
    "gyration_km": "Radius of gyration, km",
    "places": "Places visited",
    "travel_cents": "Travel cost, cents",
    "co2_kg": "CO₂, kg",
    "mode": "Share of trips",
}
OVER_TRIPS = ("trip_km", "departure_hour", "mode")
"""These average over trips, and the rest over people."""
BEHAVIOURS = ("out", *MODES)
FACTORS = tuple(f"{factor}_{behaviour}" for factor in ("attitude", "norm", "control") for behaviour in BEHAVIOURS)
STATES = ("activity", "place", "home", "job", "school", "household", "has_car", "neighbourhood", *FACTORS)


class Call(Settings):
    """An activity that households take up together, when a message urges it."""

    do: Text
    """What people do, as in `go to a shelter`."""
    places: Text
    """A SQL condition on the table `places`."""
    capacity: int | None = Field(default=None, ge=1)
    """People for each place."""
    lasts: Duration = "1 day"
    """For how long they stay."""


def _known_calendar(code: str) -> str:
    if code == "US":
        return code
    from holidays import list_supported_countries

    known = list_supported_countries(include_aliases=False)
    country, _, part = code.upper().partition("-")
    if country not in known:
        raise ValueError(f"Give a country's two-letter code, such as US, FI or GB-WLS. {suggest(country, known)}")
    if part and part not in known[country]:
        raise ValueError(f"{country} has no part {part!r}. {suggest(part, known[country])}")
    return code.upper()


Share = Annotated[float, BeforeValidator(lambda value: str(value).removesuffix("%")), Field(ge=0)]


class TownSettings(Settings):
    map: StudyPath | None = None
    """An OpenStreetMap extract. Without one, a town is generated."""
    transit: StudyPath | None = None
    """A GTFS feed, as a zip file or a folder."""
    country: Annotated[Text, AfterValidator(_known_calendar)] = "US"
    """For public holidays, such as `FI` or `GB-WLS`. A holiday is lived as a weekend day."""
    residents: int | None = Field(default=None, ge=1)
    """How many people the simulated ones stand for, on the roads. By default, their own number."""
    taxis: int | None = Field(default=None, ge=0, le=100_000)
    """By default, one for 500 people."""
    diaries: StudyPath | None = None
    """A file of time-use diaries, in place of the US survey's."""
    modes: dict[Literal["walk", "bike", "car", "bus", "taxi"], Share] = Field(default_factory=dict)
    """Shares of trips by `walk`, `bike`, `car`, `bus` and `taxi`, in place of the US survey's."""
    activities: dict[Text, Call] = Field(default_factory=dict)
    """What households do together when a message urges it. `leave`, for the roads out of town, is always there."""
    compare: Annotated[tuple[Literal["raw", "baseline"], ...], BeforeValidator(listed)] = ()
    """Further methods for the card, each of which lives the first arm once more."""

    @property
    def calls(self) -> dict[str, Call]:
        return {LEAVE: Call(do="leave town", places="kind = 'exit'")} | self.activities

    @property
    def mode_shares(self) -> list[float] | None:
        """In the order of `MODES`."""
        given: dict[Any, float] = self.modes
        return [given.get(mode, 0) / sum(given.values()) for mode in MODES] if given else None

    @property
    def parameters(self) -> TownParameters:
        return TownParameters()

    def files(self) -> list[Path]:
        return [path for path in (self.map, self.transit, self.diaries) if path]

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        total = sum(self.modes.values())
        if self.modes and min(abs(total - 1), abs(total / 100 - 1)) > 0.025:
            raise Mistake(f"These shares sum to {total:g}. Make them sum to 100. A mode left out gets none.", "modes")
        for name in [name for name in self.activities if name.casefold() in (*ACTIVITIES, "travel", "home")]:
            raise Mistake(f"People already have the activity {name!r}. Give this one another name.", "activities", name)
        return self
