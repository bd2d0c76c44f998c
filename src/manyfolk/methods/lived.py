"""What a survey knows of a life: a mood, a memory, how money stands, and any changes of profile."""

import math
import re
from collections.abc import Collection, Sequence

import polars as pl

from manyfolk.core.arrays import Ints
from manyfolk.methods.timeline import Step
from manyfolk.minds.emotions import EMOTIONS
from manyfolk.minds.minds import as_memory, as_news, as_weather, at_first
from manyfolk.minds.needs import NEEDS
from manyfolk.minds.words import WORDS
from manyfolk.worlds.economy.standing import STANDINGS
from manyfolk.worlds.economy.words import SENTENCES
from manyfolk.worlds.settings import WorldsSettings
from manyfolk.worlds.town.decisions import town_sentences

MOOD, STANDING = "(mood)", "(standing)"
MOODS = (*(WORDS["states"][name] for name in (*EMOTIONS, *NEEDS)), WORDS["usual"])
_TRUTHS = {"true": 1, "yes": 1, "false": 0, "no": 0}


def memory_column(question: str) -> str:
    return f"(memory for {question})"


def edit_column(attribute: str) -> str:
    return f"(set {attribute})"


def words_in(condition: str | None) -> list[str]:
    """Those outside its quotes, in lower case."""
    return re.findall(r"\w+", re.sub(r"'[^']*'", "", condition or "").casefold())


def depends_on_life(step: Step, steps: Sequence[Step], worlds: WorldsSettings | None, topics: Collection[str]) -> bool:
    """Whether who hears a message depends on how their life has gone, and not on their first profile alone."""
    states = (*NEEDS, *EMOTIONS, *(worlds.states if worlds else ()), *topics, *map(at_first, topics))
    changing = {name.casefold() for name in (*states, *edited_values(steps))}
    return bool(step.at or changing.intersection(words_in(step.who)))


def memorable(steps: Sequence[Step], worlds: WorldsSettings | None, topics: Collection[str]) -> tuple[str, ...]:
    """The memories that closed questions can bring back. Other messages are in every prompt anyway."""
    texts = [as_news(step.tell) for step in steps if step.tell and depends_on_life(step, steps, worlds, topics)]
    texts += [as_news(step.post) for step in steps if step.post]
    texts += [as_weather(step.weather) for step in steps if step.weather]
    texts += town_sentences([call.do for call in worlds.town.calls.values()]) if worlds and worlds.town else []
    texts += SENTENCES if worlds and worlds.economy and not worlds.economy_alone else ()
    return tuple(dict.fromkeys([*texts, WORDS["ordinary_memory"]]))


def lived_states(question: str, memories: Sequence[str], worlds: WorldsSettings | None) -> dict[str, tuple[str, ...]]:
    """The sentences that may fill each of a question's lines on a person's life. An economy alone has no moods."""
    states = {} if worlds and worlds.economy_alone else {MOOD: MOODS}
    if states or len(memories) > 1:
        states[memory_column(question)] = tuple(map(as_memory, memories))
    return states | ({STANDING: tuple(STANDINGS)} if worlds and worlds.economy else {})


def edited_values(steps: Sequence[Step]) -> dict[str, tuple[str, ...]]:
    names = dict.fromkeys(name for step in steps for name in step.set)
    return {name: tuple(dict.fromkeys(step.set[name] for step in steps if name in step.set)) for name in names}


def number_in(value: str) -> float:
    """NaN if the value of a `set` is neither a number, nor yes or no."""
    try:
        return float(_TRUTHS.get(value.casefold(), value))
    except ValueError:
        return math.nan


def with_edits(people: pl.DataFrame, name: str, values: Sequence[str], codes: Ints) -> pl.DataFrame:
    """Each person gets the value of their code, or for -1 keeps their own."""
    if name not in people.columns:
        return people
    column, kind = people[name], people[name].dtype
    if kind.is_numeric() or kind == pl.Boolean:
        new = pl.Series([*map(number_in, values), None], dtype=pl.Float64, strict=False).fill_nan(None)
    else:
        words = [as_held(column, value) for value in values]
        new = pl.Series([*words, None], dtype=pl.String)
        if isinstance(kind, pl.Enum):
            kind = pl.Enum(list(dict.fromkeys([*kind.categories, *words])))
    return people.with_columns(pl.coalesce(new.gather(codes).cast(kind), column.cast(kind)).alias(name))


def as_held(column: pl.Series, value: str) -> str:
    """A `set`'s yes or no, in the spelling of a column of words. Any other value stays as it is."""
    if value.casefold() not in _TRUTHS:
        return value
    held = column.drop_nulls().unique().cast(pl.String).sort().to_list()
    if value in held:
        return value
    return next((word for word in held if number_in(word) == number_in(value)), value)
