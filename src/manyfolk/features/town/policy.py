"""The levers of a town that a step's `policy` may pull."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from manyfolk.core.settings import Settings, StudyPath, Text
from manyfolk.features.town.travel.fares import Fares

NAME = "town"


class Charge(Settings):
    """A charge for driving to some places."""

    places: Text
    """A SQL condition on the table `places`."""
    cents: int = Field(ge=1, le=100_000)
    """What each trip there by car or taxi pays."""


class Stretch(Settings):
    """A street, or a part of it."""

    street: Text
    """The street's name."""
    between: Annotated[tuple[Text, ...], Field(min_length=2, max_length=2)] | None = None
    """Two streets that meet it, at the ends of the part."""

    def __str__(self) -> str:
        return self.street + (f" between {' and '.join(self.between)}" if self.between else "")


def _stretches(given: Any) -> Any:
    listed = given if isinstance(given, list | tuple) else [] if given is None else [given]
    return [{"street": own} if isinstance(own, str) else own for own in listed]


class TownPrices(Settings):
    """The town's timetable and prices."""

    transit: StudyPath | None = None
    """A GTFS feed, as a zip file or a folder."""
    fare: float = Field(default=Fares.bus, ge=0, le=100_000)
    """The cents of a bus ride."""
    fuel_price: float = Field(default=Fares.fuel, ge=0, le=10_000)
    """The cents of a litre of fuel, which takes a car 10 km."""

    @property
    def fares(self) -> Fares:
        return Fares(self.fare, self.fuel_price)


class TownPolicy(TownPrices):
    """The town's settings that a step of the timeline may change. People respond to the change."""

    charge: Charge | None = None
    """A charge for driving to some places. `null` lifts it."""
    bus_frequency: float = Field(default=1, ge=0, le=10)
    """How many buses run for each one in the timetable."""
    close: Annotated[tuple[Stretch, ...], BeforeValidator(_stretches)] = ()
    """The streets, or parts of them, that are closed to cars and taxis from now on."""
