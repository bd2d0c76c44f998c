"""The two wordings of everything that a life asks the model. Replicates take turns with them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from manyfolk.core.arrays import Floats
from manyfolk.predictors.question import ORDERS, Situation
from manyfolk.stats.replicates import WORDINGS


@dataclass(frozen=True)
class Wording:
    number: int | None = None
    """With none, answers average over both."""
    paraphrases: Mapping[str, str] = field(default_factory=dict)
    """Of the study's texts. A text is always known by its first wording."""
    opposites: Mapping[str, str] = field(default_factory=dict)
    """Of messages and posts. A forecast needs none, since it weighs by how rough the day is."""

    @staticmethod
    def number_in(replicate: int) -> int:
        return replicate % WORDINGS

    def of(self, text: str) -> str:
        return self.paraphrases.get(text, text) if self.number else text

    def reading(self, texts: Sequence[str]) -> Situation:
        reworded = tuple(self.paraphrases.get(text, text) for text in texts)
        return Situation(tuple(texts), reworded=reworded if reworded != tuple(texts) else ())

    def average(self, by_variant: Floats) -> Floats:
        """Over the second axis: the option orders, and the wordings if none is chosen."""
        own = slice(None) if self.number is None else slice(self.number * ORDERS, (self.number + 1) * ORDERS)
        return by_variant[:, own].mean(axis=1)
