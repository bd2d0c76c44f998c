"""Builds the population that a study's `people` block asks for."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats
from manyfolk.core.errors import InputError, suggest
from manyfolk.core.randomness import generator
from manyfolk.people.align import find_attribute
from manyfolk.people.allocation import allocate, shuffled_rows
from manyfolk.people.country import foreign_country
from manyfolk.people.households import Households, household_column
from manyfolk.people.labels import same_name
from manyfolk.people.margins import TargetMargin, read_margins
from manyfolk.people.members import Members
from manyfolk.people.persona import COLUMN, POSTS
from manyfolk.people.pool import PoolAbout, pool_about, read_pool
from manyfolk.people.population import Population
from manyfolk.people.respondents import Respondents
from manyfolk.people.settings import US_ADULTS, PeopleSettings
from manyfolk.people.shifts import Shift, read_shifts
from manyfolk.people.states import in_words
from manyfolk.people.us_adults import UsAdults
from manyfolk.people.us_summaries import EARLIER_POLITICS_NOTE, needs_earlier_politics
from manyfolk.people.vocabulary import COLUMN_NAMES

DEFAULT_SIZE = 10_000
REFERENCE_SIZE = 4096
BUILT_IN_POOL_SIZE = 1_000_000
_READ_BY_WORLDS = ("employment", "income", "age_group", "gender")
"""The attributes that the worlds read, whether or not the model is told them."""

_Draw = Callable[[int, int], tuple[pl.DataFrame, pl.DataFrame | None]]
"""A function that takes a size and a seed, and gives people's attributes and how they fit the margins."""


def build_population(settings: PeopleSettings, seed: int, *, unweighted: bool = False) -> Population:
    """Builds the people that the settings describe.

    With `unweighted`, as worlds need, people of unequal weight are drawn by weight even with no `size`, and households
    are drawn whole.
    """
    if not settings.persona:
        return replace(_build(settings, seed, unweighted), country=foreign_country(settings))
    named = tuple(dict.fromkeys(COLUMN.findall(settings.persona)))
    try:
        population = _build(settings.model_copy(update={"describe": named}), seed, unweighted)
    except InputError as error:
        if error.key[:2] != ("people", "describe"):
            raise
        raise InputError(str(error), ("people", "persona")) from None
    if not named:
        message = f"Everyone would be the same person. Write a column in braces, as in {{{population.describe[0]}}}."
        raise InputError(message, ("people", "persona"))
    sentence = COLUMN.sub(lambda found: f"{{{same_name(found[1], population.describe)}}}", settings.persona)
    return replace(population, sentence=sentence)


def _build(settings: PeopleSettings, seed: int, unweighted: bool) -> Population:
    source = settings.source
    pool = pool_about(source) if isinstance(source, Path) else None
    _check_keys_suit_source(settings, pool)
    margins = read_margins(settings.plain_margins) if settings.plain_margins else []
    shifts = read_shifts(settings.signed_margins, margins)
    if isinstance(source, Path) and pool:
        return _from_pool(read_pool(source, pool), pool, source.name, settings, margins, shifts, seed, unweighted)
    if isinstance(source, Path):
        return _from_survey(source, settings, margins, shifts, seed, unweighted)
    if settings.is_us_adults:
        return _us_adults(settings, margins, shifts, seed)
    return _from_margins(settings, margins, seed)


def as_usual(settings: PeopleSettings) -> PeopleSettings:
    """The settings without the study's what-if changes. Margins that correct a sample of real people stay."""
    pool = pool_about(settings.source) if isinstance(settings.source, Path) else None
    synthetic = pool.synthetic if pool else settings.is_us_adults
    return settings.model_copy(update={"where": None, "margins": None if synthetic else settings.plain_margins})


def _check_keys_suit_source(settings: PeopleSettings, pool: PoolAbout | None) -> None:
    source = settings.source
    if isinstance(source, Path) and not source.suffix and not source.exists():
        message = f"{source.name!r} is neither a file nor a built-in population."
        raise InputError(f"{message} {suggest(source.name, [US_ADULTS])}", ("people", "from"))
    for key in ("weight", "columns", "missing"):
        if not getattr(settings, key):
            continue
        if not isinstance(source, Path):
            raise InputError(f"`{key}` is for a file of people. Name one in `from`, or remove it.", ("people", key))
        if pool and (key != "weight" or settings.weight != "weight"):
            raise InputError(
                f"{source.name} is a pool, which is used as it was saved. Remove `{key}`.", ("people", key)
            )
    if settings.year and not settings.is_us_adults:
        raise InputError(f"`year` is for {US_ADULTS} only. Set it when a pool is saved, not here.", ("people", "year"))
    if settings.where and source is None and not settings.is_us_adults:
        message = f"Margins alone have no subgroup to pick. Set `from: {US_ADULTS}`, or remove `where`."
        raise InputError(message, ("people", "where"))


def _us_adults(
    settings: PeopleSettings, margins: Sequence[TargetMargin], shifts: Sequence[Shift], seed: int
) -> Population:
    notes = []
    if "DC" in settings.state:
        notes.append("The census table lacks the District of Columbia, so its people are estimated from surveys.")
    if needs_earlier_politics(settings.year):
        notes.append(EARLIER_POLITICS_NOTE)
    name = f"adults in {in_words(settings.state)}" if settings.state else "US adults"
    about = PoolAbout(name, tuple(COLUMN_NAMES), tuple(notes), synthetic=True)
    if settings.where or shifts:
        # A condition or a change needs people to apply to. Their number is fixed, so that `size` cannot move them.
        table, _ = UsAdults(settings.state, (), settings.year).draw(BUILT_IN_POOL_SIZE, seed)
        within = settings.model_copy(update={"size": settings.size or DEFAULT_SIZE, "state": ()})
        return _from_pool(table.with_columns(weight=1.0), about, US_ADULTS, within, margins, shifts, seed)
    adults = UsAdults(settings.state, margins, settings.year)
    about = replace(about, notes=(*_replaced(margins), *dict.fromkeys(adults.notes), *about.notes))
    return _drawn(adults.draw, about, settings, seed)


def _replaced(margins: Sequence[TargetMargin]) -> list[str]:
    names = ", ".join(margin.attribute for margin in margins)
    return [f"The study's margins replace the usual ones for {names}."] if margins else []


def _from_margins(settings: PeopleSettings, margins: Sequence[TargetMargin], seed: int) -> Population:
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
    describe = tuple(margin.attribute for margin in margins)
    about = PoolAbout("people matched to margins", describe, (note,) if len(margins) > 1 else (), synthetic=True)
    return _drawn(draw, about, settings, seed)


def _from_pool(
    table: pl.DataFrame,
    about: PoolAbout,
    source: str,
    settings: PeopleSettings,
    margins: Sequence[TargetMargin],
    shifts: Sequence[Shift],
    seed: int,
    unweighted: bool = False,
) -> Population:
    members = Members(table.drop("weight"), table["weight"].cast(pl.Float64).to_numpy(), source)
    members.narrow(settings.state, settings.where)
    members.reweight(margins, shifts, synthetic=about.synthetic)
    members.balance(about.describe)

    notes = list(about.notes)
    if about.synthetic:
        notes += _replaced(margins)
    if about.model_labelled:
        names = ", ".join(about.model_labelled)
        notes.append(f"These attributes are model-labelled, and not what the people said of themselves: {names}.")
    notes += members.notes + members.warnings(settings.size or members.rows.height)
    about = replace(about, name=about.name + members.subgroup, notes=tuple(dict.fromkeys(notes)))
    if unweighted and (settings.size or _is_weighted(members)):
        return _drawn_for_worlds(members, about, settings, [*margins, *shifts], seed)
    if settings.size:
        return _drawn(members.draw, about, settings, seed)
    reference = _numbered(members.draw(REFERENCE_SIZE, seed)[0])
    people = _numbered(members.rows, members.weights)
    return _population(people, reference, members.fit(members.weights), about, settings.describe)


def _from_survey(
    path: Path,
    settings: PeopleSettings,
    margins: Sequence[TargetMargin],
    shifts: Sequence[Shift],
    seed: int,
    unweighted: bool,
) -> Population:
    file = Respondents(path, settings, margins, shifts)
    notes = (*file.notes, *file.warnings(settings.size or file.rows.height))
    about = PoolAbout(f"people{file.subgroup} drawn from {path.name}", file.describe, notes)
    settings = settings.model_copy(update={"describe": ()})
    if unweighted and (settings.size or _is_weighted(file)):
        return _drawn_for_worlds(file, about, settings, [*margins, *shifts], seed)
    if settings.size:
        return _drawn(file.draw, about, settings, seed)
    table = _numbered(file.rows, file.weights)
    name = f"respondents from {path.name}{file.subgroup}"
    return Population(table, file.describe, table, name, file.fit(file.weights), notes)


def _is_weighted(members: Members) -> bool:
    return not np.allclose(members.weights, members.weights[0], atol=0)


def _drawn_for_worlds(
    members: Members, about: PoolAbout, settings: PeopleSettings, margins: Sequence[TargetMargin | Shift], seed: int
) -> Population:
    """Draws people of equal weight, in whole households. With no `size`, as many are drawn as there are rows."""
    names = [*(margin.attribute for margin in margins), *(settings.describe or about.describe), *_READ_BY_WORLDS]
    columns = [find_attribute(members.rows, name) for name in names]
    kept = [column.name for column in columns if column is not None and column.name in members.rows.columns]
    notes = []
    if not settings.size:
        # So few draws would stray from the weighted shares, unless they are held to them.
        members.balance(kept)
        settings = settings.model_copy(update={"size": members.rows.height})
        notes.append("A world counts each person once, so the people were drawn by weight, and numbered afresh.")
    draw: _Draw = members.draw
    if household := household_column(members.rows):
        draw = Households(members, household, kept).draw
        notes.append(f"Households were drawn whole, and numbered afresh. The file's {household} is file_{household}.")
    return _drawn(draw, replace(about, notes=(*about.notes, *notes)), settings, seed)


def _drawn(draw: _Draw, about: PoolAbout, settings: PeopleSettings, seed: int) -> Population:
    reference, _ = draw(REFERENCE_SIZE, seed)
    people, fit = draw(settings.size or DEFAULT_SIZE, seed)
    return _population(_numbered(people), _numbered(reference), fit, about, settings.describe)


def _population(
    table: pl.DataFrame, reference: pl.DataFrame, fit: pl.DataFrame | None, about: PoolAbout, describe: Sequence[str]
) -> Population:
    attributes = table.columns[2:]
    described = []
    for place, wanted in enumerate(describe or about.describe):
        if (column := same_name(wanted, attributes)) is None:
            message = f"These people have no attribute {wanted!r}. {suggest(wanted, attributes)}"
            if wanted == POSTS and about.model_labelled:
                message = "This pool keeps no posts. Build it again with --set posts.keep_text=true."
            raise InputError(message, ("people", "describe", place))
        described.append(column)
    told = tuple(dict.fromkeys(described))
    return Population(table, told, reference, about.name, fit, about.notes, about.synthetic, about.model_labelled)


def _numbered(people: pl.DataFrame, weights: Floats | None = None) -> pl.DataFrame:
    """The people with the columns `person` and `weight` in front."""
    weight = pl.lit(1.0) if weights is None else pl.Series(weights)
    return people.select(pl.int_range(pl.len(), dtype=pl.Int32).alias("person"), weight.alias("weight"), pl.all())
