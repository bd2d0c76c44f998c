"""Builds the population that a study's `people` block asks for."""

from collections.abc import Callable, Sequence
from pathlib import Path

import polars as pl

from manyfolk.core.arrays import Floats
from manyfolk.core.errors import InputError, suggest
from manyfolk.core.randomness import generator
from manyfolk.people.allocation import allocate, shuffled_rows
from manyfolk.people.labels import same_name
from manyfolk.people.margins import Margin, read_margins
from manyfolk.people.population import Population
from manyfolk.people.respondents import Respondents
from manyfolk.people.settings import US_ADULTS, PeopleSettings
from manyfolk.people.states import STATE_NAMES
from manyfolk.people.us_adults import UsAdults
from manyfolk.people.vocabulary import COLUMN_NAMES

DEFAULT_SIZE = 10_000
REFERENCE_SIZE = 4096

_Draw = Callable[[int, int], tuple[pl.DataFrame, pl.DataFrame | None]]
"""From a size and a seed to people's attributes and their fit."""


def build_population(settings: PeopleSettings, seed: int) -> Population:
    _check_keys_suit_source(settings)
    margins = read_margins(settings.margins) if settings.margins else []
    if isinstance(settings.source, Path):
        return _from_file(settings.source, settings, margins, seed)
    if margins and settings.source is None:
        return _from_margins(settings, margins, seed)
    return _us_adults(settings, margins, seed)


def _check_keys_suit_source(settings: PeopleSettings) -> None:
    if isinstance(settings.source, Path):
        if not settings.source.suffix and not settings.source.exists():
            message = f"{settings.source.name!r} is neither a file nor a built-in population."
            raise InputError(f"{message} {suggest(settings.source.name, [US_ADULTS])}", ("people", "from"))
    else:
        for key in ("weight", "columns", "missing"):
            if getattr(settings, key):
                raise InputError(f"`{key}` is for a file of people. Name one in `from`, or remove it.", ("people", key))
    if settings.state and settings.source != US_ADULTS and (settings.source or settings.margins):
        raise InputError(
            f"`state` is for {US_ADULTS} only. Set `from: {US_ADULTS}`, or remove it.", ("people", "state")
        )


def _us_adults(settings: PeopleSettings, margins: Sequence[Margin], seed: int) -> Population:
    states = [STATE_NAMES[code] for code in dict.fromkeys(settings.state)]
    if not states:
        name = "US adults"
    elif len(states) > 3:
        name = f"adults in {len(states)} US states"
    else:
        name = f"adults in {' and '.join(filter(None, [', '.join(states[:-1]), states[-1]]))}"
    notes = []
    if margins:
        notes.append(f"The study's margins replace the usual ones for {', '.join(m.attribute for m in margins)}.")
    if "DC" in settings.state:
        notes.append("The census table lacks the District of Columbia, so its people are estimated from surveys.")
    draw = UsAdults(settings.state, margins).draw
    return _drawn(draw, settings.size, seed, name, settings.describe or tuple(COLUMN_NAMES), notes)


def _from_margins(settings: PeopleSettings, margins: Sequence[Margin], seed: int) -> Population:
    for margin in margins:
        if same_name(margin.attribute, ("person", "weight")):
            raise margin.error("has a name that every population already uses. Call it something else.")

    def draw(size: int, seed: int) -> tuple[pl.DataFrame, pl.DataFrame]:
        columns, fits = [], []
        for margin in margins:
            rng = generator(seed, "people", margin.attribute)
            levels = shuffled_rows(allocate(margin.shares, size, rng), rng)
            columns.append(margin.column().gather(levels))
            fits.append(margin.fit(levels))
        return pl.DataFrame(columns), pl.concat(fits)

    note = (
        "With margins and no seed sample, attributes are drawn independently: real correlations between them are lost."
    )
    describe = settings.describe or [margin.attribute for margin in margins]
    return _drawn(draw, settings.size, seed, "people matched to margins", describe, [note] if len(margins) > 1 else [])


def _from_file(path: Path, settings: PeopleSettings, margins: Sequence[Margin], seed: int) -> Population:
    file = Respondents(path, settings, margins)
    if settings.size:
        return _drawn(file.draw, settings.size, seed, f"people drawn from {path.name}", file.describe, file.notes)
    table = _numbered(file.rows, file.weights)
    return Population(
        table, file.describe, table, f"respondents from {path.name}", file.fit(file.weights), tuple(file.notes)
    )


def _drawn(
    draw: _Draw, size: int | None, seed: int, name: str, describe: Sequence[str], notes: Sequence[str]
) -> Population:
    reference, _ = draw(REFERENCE_SIZE, seed)
    described = []
    for place, wanted in enumerate(describe):
        if (column := same_name(wanted, reference.columns)) is None:
            message = f"These people have no attribute {wanted!r}. {suggest(wanted, reference.columns)}"
            raise InputError(message, ("people", "describe", place))
        described.append(column)
    people, fit = draw(size or DEFAULT_SIZE, seed)
    return Population(_numbered(people), tuple(dict.fromkeys(described)), _numbered(reference), name, fit, tuple(notes))


def _numbered(people: pl.DataFrame, weights: Floats | None = None) -> pl.DataFrame:
    weight = pl.lit(1.0) if weights is None else pl.Series(weights)
    return people.select(pl.int_range(pl.len(), dtype=pl.Int32).alias("person"), weight.alias("weight"), pl.all())
