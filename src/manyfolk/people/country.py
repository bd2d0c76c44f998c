"""Which country a study's people live in."""

import polars as pl

from manyfolk.people.align import standard_codes
from manyfolk.people.labels import plain
from manyfolk.people.population import Population
from manyfolk.people.settings import PeopleSettings
from manyfolk.people.vocabulary import LEVELS

US = "US"
_NAMES_OF_THE_US = {plain(name) for name in ("US", "USA", "United States", "United States of America", "America")}


def country_of(settings: PeopleSettings, population: Population) -> str | None:
    """`US`, or the study's own word for another country, or None if nothing says."""
    if settings.country:
        return settings.country.casefold() if foreign_country(settings) else US
    return US if settings.is_us_adults or _look_american(population.reference) else None


def foreign_country(settings: PeopleSettings) -> str | None:
    """The study's word for the people's country, unless that is the US."""
    return settings.country if settings.country and plain(settings.country) not in _NAMES_OF_THE_US else None


def _look_american(people: pl.DataFrame) -> bool:
    """Whether nearly everyone is in a US state, or most are Democrats, Republicans or Independents."""
    in_a_state = standard_codes(people, "state") < len(LEVELS["state"])
    in_a_party = standard_codes(people, "party") < LEVELS["party"].index("Other")
    return bool(in_a_state.mean() > 0.9 or in_a_party.mean() > 0.5)
