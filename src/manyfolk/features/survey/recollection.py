"""The memories that an interviewer's question brings back."""

from dataclasses import dataclass
from datetime import datetime

import polars as pl

from manyfolk.engine.settings.worlds import WorldsSettings
from manyfolk.minds.memory import retrieval_score
from manyfolk.predictors.similarity import Similarity

_CONSIDERED, _TOLD = 80, 6


@dataclass(frozen=True)
class Recollection:
    """One person's memories at one moment. Called with a question, it gives those that come to mind."""

    memories: pl.DataFrame
    """One person's rows of the table `memories`."""
    now: datetime
    similarity: Similarity
    worlds: WorldsSettings

    def __call__(self, question: str) -> list[str]:
        """The memories most relevant to a question, as dated sentences in the order in which they happened."""
        held = self.memories.filter(pl.col("importance") > 0, pl.col("time") <= self.now)
        held = held.unique("text", keep="last", maintain_order=True).tail(_CONSIDERED)
        if held.height > _TOLD:
            age = (self.now - held["time"]).dt.total_seconds().to_numpy()
            scores = retrieval_score(
                age, held["importance"].to_numpy(), self.similarity(question, held["text"].to_list())
            )
            held = held[sorted(scores.argsort()[-_TOLD:])]
        when = "In {:%B %Y}" if self.worlds.monthly else "On {0:%A} at {0:%H:%M}"
        told = [f"{when.format(time)}, {text}" for time, text in held.select("time", "text").rows()]
        for world in self.worlds.blocks.values():
            told += world.implied_memories(self.memories, self.now)
        return told
