"""The state of one replicate, and the protocol of the worlds that its people live in."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol, runtime_checkable

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from manyfolk.core.arrays import Flags, Floats, Ints
from manyfolk.core.calendar import Calendar
from manyfolk.core.clock import DAWN, DAY, HOUR, day_of, moment, moments
from manyfolk.core.errors import InputError
from manyfolk.core.parameters import Parameters
from manyfolk.core.randomness import uniform
from manyfolk.core.shards import Shards
from manyfolk.engine.simulation.own_tables import NO_TABLES, OwnTables
from manyfolk.minds import personally
from manyfolk.minds.columns import Columns
from manyfolk.minds.emotions import EMOTIONS
from manyfolk.minds.minds import Minds, ModelServices, initial_column
from manyfolk.minds.needs import NEEDS
from manyfolk.minds.parameters import MindParameters
from manyfolk.minds.personally import Context
from manyfolk.predictors.question import Question, Situation

Record = Callable[[str, pl.DataFrame], None]
"""Takes a table's name, and rows for it."""
PURCHASES = "(purchases)"
"""The column in which one world counts the day's visits to sellers, for another that handles money."""
IN_WORK = "(in work)"
"""The column in which one world tells the others who has a job (1), who seeks one (0), and who does neither (-1)."""


@runtime_checkable
class World(Protocol):
    """A simulated environment, which is stepped every ten minutes.

    Each method is given a `Life`. State of each person goes in `life.columns`, and other state in `life.shared`.

    Like a feature, a user's world may also have `tables`, a list of `Table`, and a method `section(run)` that gives
    a `Section` of the report. With `in_rounds = True`, it is stepped once a day.
    """

    def start(self, life: "Life") -> None:
        """Adds the world's columns. It is called afresh for every arm and replicate."""

    def act(self, life: "Life") -> None:
        """The part of a step in which each person's columns change by that person's own, and by `shared`."""

    def settle(self, life: "Life") -> None:
        """The part of a step in which people affect each other."""


@dataclass(frozen=True)
class ReplicateKey:
    """Says which simulation is meant: a replicate of an arm, by a method."""

    arm: str
    replicate: int
    method: str


def reached_by(step: int) -> str:
    """The column of who has been reached by a step of the timeline."""
    return f"(reached by {step})"


class Life:
    """The state of one replicate of one arm, for everyone. The manual lists its public names; the rest are internal."""

    def __init__(
        self,
        people: pl.DataFrame,
        key: ReplicateKey,
        seed: int,
        calendar: Calendar,
        topics: Mapping[str, str],
        services: ModelServices | None,
        record: Record,
        shards: Shards = Shards(),
        parameters: Parameters = Parameters(),
        own_tables: OwnTables = NO_TABLES,
    ) -> None:
        self.people, self.seed, self.add_rows = people, seed, record
        self.key, self.arm, self.replicate, self.method = key, key.arm, key.replicate, key.method
        self.calendar, self.start, self.shards, self.parameters = calendar, calendar.start, shards, parameters
        self.size, self.ids, self.second = people.height, people["person"].to_numpy(), DAWN
        self.hours = calendar.tick / HOUR
        """The length of a step, in hours."""
        self.columns: Columns = {}
        self.shared: Columns = {}
        self.measured: Columns = {}
        self.series: dict[str, float] = {}
        """The period's measures of the whole society."""
        self.policies: dict[str, Any] = {}
        """By world: its settings, as the timeline has changed them."""
        self.set_by: dict[tuple[str, str], int] = {}
        """By world and key: the step that last changed it."""
        self.ranges: dict[str, tuple[float, float]] = dict.fromkeys((*NEEDS, *EMOTIONS, *topics), (0, 1))
        """The least and the most that a study may set a column to."""
        self.worded: dict[str, tuple[str, Sequence[str]]] = {}
        """For the states that conditions know by words: the column of codes, and the word for each."""
        self.listeners: list[Callable[[Ints, str], None]] = []
        """Functions that are called once people's minds have taken in a text."""
        self.ties: Callable[[], Ints] = lambda: np.zeros((0, 2), int)
        """Gives the two people [tie, 2] of each tie, if a world has any."""
        self.introduce: Callable[[Ints], None] = lambda pairs: None
        """Tells that world of pairs of people [pair, 2] who have talked, and so may become tied."""
        self.private = {"need", "thought", "stirred", *map(initial_column, topics)}
        """The columns that a study may not set."""
        self.own_tables = own_tables
        self.mirrored: set[str] = set()
        """The states that began as a column of the people, so that setting one sets that column too."""
        self._remembered: list[tuple[Ints, int, str, str, float]] = []
        self.minds = Minds(
            self.columns, self.shared, topics, services, self._log, parameters[MindParameters], parameters.deviate
        )
        self.minds.set_profiles(people)

    @property
    def now(self) -> datetime:
        """When this step begins."""
        return moment(self.start, self.second)

    def random(self, purpose: str) -> Floats:
        """A number from 0 to 1 for each person. It is new at each step, and the same in every arm."""
        return self.uniform_draw(slice(None), "world", purpose, self.second)

    def choose(
        self,
        question: str,
        options: Sequence[str],
        heard: Sequence[str] = (),
        who: Flags | None = None,
        context: Context | None = None,
    ) -> Floats:
        """[person, option]: the model's probabilities, from each one's profile. With no model, they are even.

        Those outside `who` get NaN. `context` gives what a person knows besides, by their number.
        """
        if who is None and context is None and self.minds.responses:
            asked = Question((question,), tuple(options), Situation(tuple(heard)))
            return self.minds.responses.of_people(asked, question).copy()
        rows, found = self._rows(who), np.full((self.size, len(options)), np.nan)
        found[rows] = 1 / len(options)
        if self.minds.services and len(rows):
            found[rows] = personally.choose(self.minds.services, self.people[rows], question, options, heard, context)
        return found

    def write(self, request: str, who: Flags | None = None, context: Context | None = None) -> dict[int, str]:
        """What each of these people writes, by their number. Anyone for whom the model gave nothing is left out."""
        rows = self._rows(who)
        if not (self.minds.services and len(rows)):
            return {}
        seeds = (self.uniform_draw(rows, "writing", request, self.second) * 2**31).astype(int)
        texts = personally.write(self.minds.services, self.people[rows], request, context, seeds)
        return {person: text for person, text in zip(self.ids[rows].tolist(), texts, strict=True) if text}

    def tell(self, who: Flags, text: str) -> None:
        """Has these people read a text, as the timeline's `tell` does."""
        if len(rows := np.flatnonzero(who)):
            self.tell_rows(rows, text)

    def measure(self, name: str, values: ArrayLike) -> None:
        """Gives a number for each person. The day's last goes into the table `days`, and into the estimates."""
        self.measured[name] = np.broadcast_to(values, self.size).astype(np.float32)

    def record(self, table: str, rows: pl.DataFrame | Mapping[str, Any]) -> None:
        """Adds rows to one of the `tables` of a user's world. The columns `arm` and `replicate` are filled in."""
        self.add_rows(table, self.own_tables.checked(table, rows))

    def tell_rows(self, rows: Ints, text: str) -> None:
        """Has the people in these rows read a text, and then tells the worlds that listen for texts."""
        self.minds.hear(rows, text, self.second)
        for listener in self.listeners:
            listener(rows, text)

    def mark_exposed(self, world: str, keys: Iterable[str], rows: Ints | Flags | slice) -> None:
        """Notes that these people have met with these keys of a world's policy."""
        for step in {self.set_by[world, key] for key in keys if (world, key) in self.set_by}:
            self.columns[reached_by(step)][rows] = True

    @property
    def day(self) -> int:
        return day_of(self.second)

    @property
    def since_dawn(self) -> int:
        return (self.second - DAWN) % DAY

    def uniform_draw(self, rows: Ints | slice, *key: str | int) -> Floats:
        """A number from 0 to 1 for each of these people, which depends only on them, the replicate and the key."""
        return uniform(self.ids[rows], self.seed, self.replicate, *key)

    def state_table(self) -> pl.DataFrame:
        """The profiles beside every plain column, for SQL conditions."""
        state = [
            pl.Series(name, values)
            for name, values in self.columns.items()
            if values.ndim == 1 and not (name in self.private and name in self.people.columns)
        ]
        state = [column for column in state if column.name not in self.worded]
        state += [pl.Series(name, words).gather(self.columns[codes]) for name, (codes, words) in self.worded.items()]
        return self.people.with_columns(state)

    def record_memories(self) -> None:
        """Records the memories that have been made since this was last called."""
        if self._remembered:
            rows, *labels = zip(*self._remembered, strict=True)
            each = pl.DataFrame(labels, ["time", "kind", "text", "importance"], orient="col", strict=False)
            each = each.with_columns(time=moments(self.start, each["time"].to_numpy()))
            times = np.repeat(np.arange(len(rows)), [len(some) for some in rows])
            self.add_rows("memories", each[times].with_columns(person=self.ids[np.concatenate(rows)]))
            self._remembered.clear()

    def _rows(self, who: Flags | None) -> Ints:
        if who is None:
            return np.arange(self.size)
        if np.shape(who) != (self.size,) or np.asarray(who).dtype != bool:
            raise InputError(f"A world's `who` must be an array of {self.size:,} booleans, one for each person.")
        return np.flatnonzero(who)

    def _log(self, rows: Ints, kind: str, text: str, importance: float) -> None:
        self._remembered.append((rows, self.second, kind, text, float(importance)))
