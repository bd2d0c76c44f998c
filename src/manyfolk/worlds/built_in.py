"""What the engine asks of manyfolk's own worlds, beyond the public protocol."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from manyfolk.core.arrays import Ints
from manyfolk.gateway.question import Question
from manyfolk.minds.columns import Columns
from manyfolk.minds.responses import Decision
from manyfolk.worlds.life import Life, World


@dataclass(frozen=True)
class Probe:
    """The model's probability of one response: given a cue, a bland one of the same form, and the cue's opposite."""

    cue: str
    response: str
    cued: float
    placebo: float
    opposite: float | None


class BuiltIn(World):
    name: str
    """Its key under `worlds`."""
    trait: str
    """A measure in which a person should be much the same from one period to another."""
    attributes: tuple[str, ...] = ()
    """The attributes of us-adults that its rules go by."""
    states: tuple[str, ...] = ()
    """The states that it responds to, of those that a study may set."""

    def follow_edit(self, life: Life, rows: Ints, before: pl.DataFrame, attributes: Collection[str]) -> None:
        """Takes up the timeline's new values of these attributes, for these people. `before` has the old profiles."""

    def end_period(self, life: Life) -> None:
        """Gives the day's or the month's measures. It is also called when a history ends during a day."""

    def finish(self, life: Life) -> None:
        """Records what is still under way."""

    def state(self) -> Columns:
        """Whatever changes outside the life's own columns."""
        return {}

    def restore(self, state: Mapping[str, Any]) -> None:
        """After `start`."""

    def tables(self) -> Iterator[tuple[str, pl.DataFrame]]:
        """Those that every history shares."""
        return iter(())

    def about(self) -> dict[str, Any]:
        """What the report needs besides the tables."""
        return {}

    def decisions(self) -> Sequence[Decision]:
        """Those that a text may bear on."""
        return ()

    def bearing(self, life: Life, text: str, decision: Decision) -> float:
        """From 0 to 1."""
        return life.minds.bearing(text, decision)

    def stage_questions(self) -> Iterator[tuple[Question, bool]]:
        """What may be asked of the six stages of life, and whether it surely is."""
        return iter(())

    def probes(self, life: Life, changed: Collection[str]) -> list[Probe]:
        """The cues by which these keys of its policy, or these columns, come to the model."""
        return []
