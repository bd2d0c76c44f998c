"""Each person's memory: a few sentences, each with its time and its importance."""

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.clock import DAY, HOUR
from manyfolk.minds.columns import Columns
from manyfolk.minds.parameters import MindParameters

SLOTS = 8
"""The number of memories that a person can hold at once."""
NOTHING = -1
_FAINT = 0.02


def retrieval_score(age: Floats, importance: Floats, similarity: Floats | float) -> Floats:
    """A memory's retrieval score, from its recency, its importance and its similarity to a question.

    Cosine similarities span about half the range of the other two terms, so they count double.
    """
    return 0.5 ** (age / DAY) + importance + 2 * similarity


class Memory:
    """Reads and writes everyone's memories in the columns, where each sentence is stored as a number."""

    def __init__(self, columns: Columns, parameters: MindParameters) -> None:
        self._columns, self._thought_hold = columns, parameters.thought_hold
        self.half_life = parameters.memory_half_life * HOUR
        """The half-life, in seconds, of a memory of importance 1."""

    def start(self, size: int) -> None:
        """Adds the columns of memory, empty, for so many people."""
        self._columns["remembered"] = np.full((size, SLOTS), NOTHING, np.int32)
        self._columns["remembered_at"] = np.zeros((size, SLOTS), np.int32)
        self._columns["importance"] = np.zeros((size, SLOTS), np.float32)
        self._columns["thought"] = np.full(size, NOTHING, np.int32)

    def add(self, rows: Ints, sentences: Ints | int, importance: Floats | float, now: int) -> None:
        """Stores a sentence for each person, in place of an earlier copy of it or else of their least relevant one."""
        held, age, weight = self._memories_of(rows, now)
        # The lowest score loses its slot: a copy scores -2, and an empty slot -1.
        scores = np.where(held == NOTHING, -1, retrieval_score(age, weight, 0))
        slots = np.where(held == np.reshape(sentences, (-1, 1)), -2, scores).argmin(axis=1)
        for name, value in (("remembered", sentences), ("remembered_at", now), ("importance", importance)):
            self._columns[name][rows, slots] = value

    def hold(self, rows: Ints, sentence: int, now: int) -> Floats:
        """How strongly a remembered sentence still influences each of these people, from 0 to 1."""
        people, slots = np.nonzero(self._columns["remembered"][rows] == sentence)
        age = now - self._columns["remembered_at"][rows[people], slots]
        weight = self._columns["importance"][rows[people], slots]
        hold = np.zeros(len(rows), np.float32)
        hold[people] = 0.5 ** np.square((age + 1) / (self.half_life * weight + 1e-6))
        hold = np.maximum(hold, self._thought_hold * (self._columns["thought"][rows] == sentence))
        return hold * (hold > _FAINT)

    def displace(self, rows: Ints, sentence: int, share: float) -> None:
        """Takes a share of a memory's importance away, as when newer news on the same subject arrives."""
        self._columns["importance"][rows] *= np.where(self._columns["remembered"][rows] == sentence, 1 - share, 1)
        if share > 0.5:
            self._columns["thought"][rows[self._columns["thought"][rows] == sentence]] = NOTHING

    def retrieve(self, similarity: Floats, now: int) -> Ints:
        """The number of each person's most relevant sentence, or `NOTHING`.

        `similarity` has each sentence's similarity to a question, in which NaN rules the sentence out.
        """
        held, age, weight = self._memories_of(slice(None), now)
        scores = np.nan_to_num(retrieval_score(age, weight, np.append(similarity, np.nan)[held]), nan=-np.inf)
        return np.where(np.isfinite(scores.max(axis=1)), held[np.arange(len(held)), scores.argmax(axis=1)], NOTHING)

    def reflect(self, now: int) -> None:
        """Sets each person's thought for the coming day to their most important memory of the last day."""
        held, age, weight = self._memories_of(slice(None), now)
        weight = weight * (age <= DAY)
        self._columns["thought"][:] = np.where(
            weight.any(axis=1), held[np.arange(len(held)), weight.argmax(axis=1)], NOTHING
        )

    def _memories_of(self, rows: Ints | slice, now: int) -> tuple[Ints, Floats, Floats]:
        """Three arrays of [person, slot]: each memory's sentence, its age in seconds, and its importance."""
        columns = self._columns
        return (
            columns["remembered"][rows],
            (now - columns["remembered_at"][rows]).astype(np.float32),
            columns["importance"][rows],
        )
