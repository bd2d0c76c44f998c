"""What a survey knows of a life: a mood, the memory that the question brings back, and any changes of profile."""

import re
from collections.abc import Collection, Sequence

import polars as pl

from manyfolk.core.arrays import Ints
from manyfolk.methods.timeline import Step
from manyfolk.minds.emotions import EMOTIONS
from manyfolk.minds.minds import as_news, as_weather
from manyfolk.minds.needs import NEEDS
from manyfolk.minds.words import WORDS
from manyfolk.worlds.settings import WorldsSettings
from manyfolk.worlds.town.decisions import town_sentences
from manyfolk.worlds.town.intentions import FACTORS

MOOD = "(mood)"
MOODS = (*(WORDS["states"][name] for name in (*EMOTIONS, *NEEDS)), WORDS["usual"])
_PASSING = (*NEEDS, *EMOTIONS, "activity", "place", "home", "job", "school", "household", "has_car", "neighbourhood")


def memory_column(question: str) -> str:
    return f"(memory for {question})"


def edit_column(attribute: str) -> str:
    return f"(set {attribute})"


def depends_on_life(step: Step, steps: Sequence[Step], topics: Collection[str]) -> bool:
    """Whether who hears a message depends on how their life has gone, and not on their first profile alone."""
    words = re.findall(r"\w+", re.sub(r"'[^']*'", "", step.who or "").casefold())
    changing = {name.casefold() for name in (*_PASSING, *FACTORS, *topics, *edited_values(steps))}
    return bool(step.at or changing.intersection(words))


def memorable(steps: Sequence[Step], worlds: WorldsSettings | None, topics: Collection[str]) -> tuple[str, ...]:
    """The memories that closed questions can bring back. Other messages are in every prompt anyway."""
    texts = [as_news(step.tell) for step in steps if step.tell and depends_on_life(step, steps, topics)]
    texts += [as_weather(step.weather) for step in steps if step.weather]
    texts += town_sentences([call.do for call in worlds.town.calls.values()]) if worlds and worlds.town else []
    return tuple(dict.fromkeys([*texts, WORDS["ordinary_memory"]]))


def edited_values(steps: Sequence[Step]) -> dict[str, tuple[str, ...]]:
    names = dict.fromkeys(name for step in steps for name in step.set)
    return {name: tuple(dict.fromkeys(step.set[name] for step in steps if name in step.set)) for name in names}


def with_edits(people: pl.DataFrame, name: str, values: Sequence[str], codes: Ints) -> pl.DataFrame:
    """Each person gets the value of their code, or for -1 keeps their own."""
    if name not in people.columns:
        return people
    new, kind = pl.Series([*values, None]).gather(codes), people[name].dtype
    if kind.is_numeric():
        new = new.cast(pl.Float64, strict=False)
    return people.with_columns(pl.coalesce(new == "true" if kind == pl.Boolean else new.cast(kind), name).alias(name))
