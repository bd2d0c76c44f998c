"""The `worlds.town` block of a study."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Annotated, Any, Literal, Self

import polars as pl
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from manyfolk.core.clock import Duration
from manyfolk.core.errors import Key, suggest
from manyfolk.core.settings import Mistake, Settings, StudyPath, Text, listed
from manyfolk.engine.settings.worlds import WorldSettings
from manyfolk.features.town.base_rates.routines import ACTIVITIES
from manyfolk.features.town.decisions import WORDS, town_sentences
from manyfolk.features.town.policy import TownPolicy, TownPrices
from manyfolk.features.town.travel.trips import MODES

LEAVE = "leave"
TALLIES = ("trips", "failed_trips", "km", "travel_cents", "co2_kg", "charge_cents")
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
    "charge_cents": "Charge paid, cents",
    "mode": "Share of trips",
}
OVER_TRIPS = ("trip_km", "departure_hour", "mode")
"""The measures that average over trips. The others average over people."""
BEHAVIOURS = ("out", *MODES)
FACTORS = tuple(f"{factor}_{behaviour}" for factor in ("attitude", "norm", "control") for behaviour in BEHAVIOURS)
STATES = ("activity", "place", "home", "job", "school", "household", "has_car", "neighbourhood", *FACTORS)


class PromptedActivity(Settings):
    """An activity that households take up together, when a message urges it."""

    do: Text
    """What people do, as in `go to a shelter`."""
    places: Text
    """A SQL condition on the table `places`."""
    capacity: int | None = Field(default=None, ge=1)
    """The most people that each place holds."""
    lasts: Duration = "1 day"
    """How long people stay there."""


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


class TownSettings(TownPrices, WorldSettings):
    """A town's map, its traffic and what its people's days are fitted to."""

    measures = MEASURES
    event_measures = OVER_TRIPS
    charted = ("trips", "at_home")
    states = STATES
    anchored = frozenset({*MEASURES, *STATES} - set(FACTORS))
    anchored_tables = ("trips", "episodes", "jams", "days", "links")

    map: StudyPath | None = None
    """An OpenStreetMap extract. Without one, a town is generated."""
    zones: StudyPath | None = None
    """A table of zones, with `longitude`, `latitude`, and counts such as `income=Under $30k`. Homes follow it."""
    country: Annotated[Text, AfterValidator(_known_calendar)] = "US"
    """The country whose public holidays apply, such as `FI` or `GB-WLS`."""
    residents: int | None = Field(default=None, ge=1)
    """How many people the simulated ones stand for, on the roads. By default, their own number."""
    taxis: int | None = Field(default=None, ge=0, le=100_000)
    """The number of taxis. By default, there is one for 500 people."""
    diaries: StudyPath | None = None
    """A file of time-use diaries, in place of the US survey's."""
    modes: dict[Literal["walk", "bike", "car", "bus", "taxi"], Share] = Field(default_factory=dict)
    """Shares of trips by `walk`, `bike`, `car`, `bus` and `taxi`, in place of the US survey's."""
    activities: dict[Text, PromptedActivity] = Field(default_factory=dict)
    """What households do together when a message urges it. `leave`, for the roads out of town, is always there."""
    compare: Annotated[tuple[Literal["raw", "baseline"], ...], BeforeValidator(listed)] = ()
    """Further methods for the card, each of which simulates the first arm once more."""

    @property
    def prompted_activities(self) -> dict[str, PromptedActivity]:
        """The study's `activities`, after `leave`, which every town has."""
        return {LEAVE: PromptedActivity(do="leave town", places="kind = 'exit'")} | self.activities

    @property
    def first_policy(self) -> TownPolicy:
        return TownPolicy.model_construct(**{key: getattr(self, key) for key in TownPrices.model_fields})

    @property
    def mode_shares(self) -> list[float] | None:
        """The study's `modes` as shares that sum to 1, in the order of `MODES`, or None if it gives none."""
        given: dict[Any, float] = self.modes
        return [given.get(mode, 0) / sum(given.values()) for mode in MODES] if given else None

    @property
    def own_measures(self) -> dict[str, tuple[str, Key]]:
        return {
            name: (f"Share who {activity.do}", ("activities", name))
            for name, activity in self.prompted_activities.items()
        }

    @property
    def compared_methods(self) -> Sequence[str]:
        return self.compare

    def memories(self, monthly: bool) -> Sequence[str]:
        return town_sentences([activity.do for activity in self.prompted_activities.values()])

    def implied_memories(self, memories: pl.DataFrame, now: datetime) -> Sequence[str]:
        """A memory of staying in, for someone with no outing in the last day. Without it, a model invents one."""
        lately = pl.col("time").is_between(now - timedelta(days=1), now)
        outings = memories.filter(lately, pl.col("text").is_in(self.memories(False)), kind="event")
        return [WORDS["events"]["stayed_in"]] if outings.is_empty() else []

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        total = sum(self.modes.values())
        if self.modes and min(abs(total - 1), abs(total / 100 - 1)) > 0.025:
            raise Mistake(f"These shares sum to {total:g}. Make them sum to 100. A mode left out gets none.", "modes")
        for name in self.activities:
            if name.casefold() in (*ACTIVITIES, "travel", "home"):
                message = f"People already have the activity {name!r}. Give this one another name."
                raise Mistake(message, "activities", name)
        return self
