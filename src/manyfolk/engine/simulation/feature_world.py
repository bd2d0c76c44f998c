"""What the engine asks of a feature's world, beyond the protocol that users' worlds follow."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.engine.simulation.life import Life, World
from manyfolk.minds.columns import Columns
from manyfolk.minds.responses import Decision
from manyfolk.predictors.question import Question
from manyfolk.store.parts import Parts
from manyfolk.store.tables import Rows


@dataclass(frozen=True)
class Probe:
    """The model's figure for one response: given a cue, a bland one of the same form, and the cue's opposite."""

    cue: str
    response: str
    cued: float
    placebo: float
    opposite: float | None
    least: float = 0.05
    """The smallest gap that counts."""


class FeatureWorld(World):
    """A world that comes with a feature. Every hook has a default that does nothing."""

    name: str
    """The world's key under `worlds`."""
    trait: str
    """A measure in which a person should be much the same from one period to another."""
    attributes: tuple[str, ...] = ()
    """The attributes of us-adults that its rules go by."""
    states: tuple[str, ...] = ()
    """The states that it responds to, of those that a study may set."""
    lasting_states: tuple[str, ...] = ()
    """Its states that only a `set` could change."""
    event_outcomes: Sequence[tuple[str, str]] = ()
    """The measure and option of each column that `event_sums` gives."""

    def follow_edit(self, life: Life, rows: Ints, before: pl.DataFrame, attributes: Collection[str]) -> None:
        """Takes up the timeline's new values of these attributes, for these people. `before` has the old profiles."""

    def end_period(self, life: Life) -> None:
        """Gives the day's or the month's measures. It is also called when a replicate ends during a day."""

    def finish(self, life: Life) -> None:
        """Records whatever is still under way as a replicate ends."""

    def state(self) -> Columns:
        """Whatever changes outside the life's own columns, for a checkpoint."""
        return {}

    def restore(self, state: Mapping[str, Any]) -> None:
        """Takes up what `state` gave at a checkpoint. It is called after `start`."""

    def shared_rows(self) -> Rows:
        """The rows of its tables that all replicates share."""
        return iter(())

    def event_sums(self, parts: Parts, period: int, size: int) -> tuple[Floats, Floats]:
        """[person, outcome]: what each person adds to the numerator and the denominator of `event_outcomes`."""
        return np.zeros((size, 0)), np.zeros((size, 0))

    def broken_periods(self, parts: Parts) -> list[int]:
        """The periods of a replicate in which the world broke down, so that their measures mean nothing."""
        return []

    def respondents_behind(self, measure: str) -> float | None:
        """How many real people's data set a measure's level, if that limits its precision."""
        return None

    def kind_of_period(self, period: int) -> int:
        """Periods of one kind, such as weekdays, are comparable with each other."""
        return 0

    def count_interactions(self, table: str, rows: pl.DataFrame) -> dict[str, int]:
        """How many interactions of each kind these rows record. Each changes somebody."""
        return {}

    def about(self) -> dict[str, Any]:
        """What the report needs besides the tables."""
        return {}

    def decisions(self) -> Sequence[Decision]:
        """The world's decisions that a text may bear on."""
        return ()

    def stage_questions(self) -> Iterator[tuple[Question, bool]]:
        """The questions that the world may put to the six stages of life, each with whether it surely does."""
        return iter(())

    def probes(self, life: Life, changed: Collection[str]) -> list[Probe]:
        """The cues by which these keys of its policy, or these columns, come to the model."""
        return []
