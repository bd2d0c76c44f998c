"""A population: one table, with what is needed to describe and to sample its people."""

import re
from dataclasses import dataclass, replace

import polars as pl

from manyfolk.people.persona import Persona

_PLURAL = re.compile(r"\b(?:(adult|respondent|author)s|people)\b")


@dataclass(frozen=True)
class Population:
    """A study's people, with the attributes that describe them and notes on how they were made."""

    table: pl.DataFrame
    """A row for each person: `person` (0, 1, 2...), `weight` (positive), then the attributes.

    Ordered categories are Enums, in order.
    """
    describe: tuple[str, ...]
    """The attributes that the model is told, the most telling last."""
    reference: pl.DataFrame
    """People like those in `table`, with the same columns, who do not depend on the population's size.

    Surrogates are fitted on them, so a larger run of a study finds its answers in the cache.
    """
    name: str
    """Words for the people, to follow their number: "US adults", "respondents from panel.csv"."""
    fit: pl.DataFrame | None = None
    """For people matched to margins, a row for each attribute and level, with its target and achieved share."""
    notes: tuple[str, ...] = ()
    """What had to be assumed or left out, as sentences for the report."""
    synthetic: bool = False
    """Whether the people were made to match a population, and are not real individuals."""
    model_labelled: tuple[str, ...] = ()
    """The attributes that a model inferred."""
    sentence: str | None = None
    """The study's own words for a person."""
    country: str | None = None
    """Where the people are told that they live, if that is outside the US."""

    @property
    def persona(self) -> Persona:
        return replace(Persona.of(self.reference, self.describe), sentence=self.sentence, country=self.country)

    @property
    def counted(self) -> str:
        """The people's number and name: "2,000 US adults", "1 respondent from panel.csv"."""
        if self.table.height > 1:
            return f"{self.table.height:,} {self.name}"
        return "1 " + _PLURAL.sub(lambda found: found[1] or "person", self.name, count=1)
