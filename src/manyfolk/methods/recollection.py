"""The memories that an interviewer's question brings back."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import polars as pl

from manyfolk.gateway.similarity import Similarity
from manyfolk.minds.memory import relevance
from manyfolk.worlds.settings import WorldsSettings
from manyfolk.worlds.town.decisions import WORDS, town_sentences

_CONSIDERED, _TOLD = 80, 6


@dataclass(frozen=True)
class Recollection:
    memories: pl.DataFrame
    """One person's rows of the table `memories`."""
    now: datetime
    similarity: Similarity
    worlds: WorldsSettings | None = None

    def __call__(self, question: str) -> list[str]:
        """In the order in which they happened."""
        held = self.memories.filter(pl.col("importance") > 0, pl.col("time") <= self.now)
        held = held.unique("text", keep="last", maintain_order=True).tail(_CONSIDERED)
        if held.height > _TOLD:
            age = (self.now - held["time"]).dt.total_seconds().to_numpy()
            scores = relevance(age, held["importance"].to_numpy(), self.similarity(question, held["text"].to_list()))
            held = held[sorted(scores.argsort()[-_TOLD:])]
        when = "In {:%B %Y}" if self.worlds and self.worlds.economy_alone else "On {0:%A} at {0:%H:%M}"
        told = [f"{when.format(time)}, {text}" for time, text in held.select("time", "text").rows()]
        return told + [WORDS["events"]["stayed_in"]] * self._stayed_in()

    def _stayed_in(self) -> bool:
        """A day at home leaves no memory, and a model that is not told of it makes up a day out."""
        if not (self.worlds and self.worlds.town):
            return False
        outings = town_sentences([call.do for call in self.worlds.town.calls.values()])
        lately = pl.col("time").is_between(self.now - timedelta(days=1), self.now)
        return self.memories.filter(lately, pl.col("text").is_in(outings), kind="event").is_empty()
