"""The two wordings of everything that a simulation asks the model. Replicates alternate between them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from manyfolk.core.arrays import Floats
from manyfolk.predictors.question import ORDERS, Situation
from manyfolk.stats.replicates import WORDINGS


@dataclass(frozen=True)
class Wording:
    """Which wording a replicate uses, and the paraphrases and opposites of the study's texts."""

    number: int | None = None
    """The wording in use: 0 for the original and 1 for the paraphrase. With None, answers average over both."""
    paraphrases: Mapping[str, str] = field(default_factory=dict)
    """The paraphrase of each of the study's texts, keyed by the original."""
    opposites: Mapping[str, str] = field(default_factory=dict)
    """The opposite of each message and post. A forecast needs none, since it counts by how rough the day is."""

    @staticmethod
    def number_in(replicate: int) -> int:
        """The number of the wording that a replicate uses."""
        return replicate % WORDINGS

    def of(self, text: str) -> str:
        """A text in the wording that is in use."""
        return self.paraphrases.get(text, text) if self.number else text

    def reading(self, texts: Sequence[str]) -> Situation:
        """The situation of someone who has just read these texts, in both wordings."""
        reworded = tuple(self.paraphrases.get(text, text) for text in texts)
        return Situation(tuple(texts), reworded=reworded if reworded != tuple(texts) else ())

    def average(self, by_variant: Floats) -> Floats:
        """Averages [person, variant, option] over the option orders, and over the wordings if none is in use."""
        own = slice(None) if self.number is None else slice(self.number * ORDERS, (self.number + 1) * ORDERS)
        return by_variant[:, own].mean(axis=1)
