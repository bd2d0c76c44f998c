"""Has a model read stimuli in the way that its calibration needs: by its hidden states, or by personas' answers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from manyfolk.core.errors import RunStopped
from manyfolk.predictors.backends.protocol import Choice, Passage
from manyfolk.predictors.cache import digest_of
from manyfolk.predictors.effects import personas
from manyfolk.predictors.effects.passage import Views, passages, views
from manyfolk.predictors.effects.readout import EffectReadout
from manyfolk.predictors.effects.stimulus import Pulls, Stimulus
from manyfolk.predictors.gateway import TextGateway


@dataclass(frozen=True)
class EffectReader:
    """Reads stimuli through a `readout` of a local model's states or, with none, through personas."""

    readout: EffectReadout | None

    @property
    def prompts_digest(self) -> str:
        """A digest that changes with the words in which a stimulus is put to the model."""
        return digest_of(self.requests([Stimulus.of("", "?", ("Yes", "No"), None)]))

    def requests(self, stimuli: Sequence[Stimulus]) -> list[Choice | Passage]:
        """Everything that reading these stimuli asks of a model."""
        if self.readout:
            return [request for own in with_bland(stimuli) for request in passages(own)]
        return [choice for own in stimuli for choice in personas.choices(own)]

    def read(self, gateway: TextGateway, stimuli: Sequence[Stimulus], label: str) -> dict[Stimulus, Pulls]:
        """The readings, before any weight is given to them."""
        if not (stimuli := list(dict.fromkeys(stimuli))):
            return {}
        if self.readout:
            seen = read_views(gateway, stimuli, label)
            return {own: self.readout.reading_of(own, seen[own], seen[own.bland]) for own in stimuli}
        answers = gateway.choose([choice for own in stimuli for choice in personas.choices(own)], label)
        readings = {}
        for own, theirs in zip(stimuli, np.split(answers, len(stimuli)), strict=True):
            if np.isnan(theirs).all():
                why = gateway.why_unanswered(label)
                raise RunStopped(f"{why} Nobody answered after {own.text[:80]!r}. Reword it, or use another model.")
            readings[own] = personas.reading_of(own, theirs)
        return readings


def read_views(gateway: TextGateway, stimuli: Sequence[Stimulus], label: str) -> dict[Stimulus, Views]:
    """A local model's views of these stimuli, and of their questions after a bland text."""
    needed = {own: passages(own) for own in with_bland(stimuli)}
    found = iter(gateway.read([request for own in needed.values() for request in own], label))
    return {own: views([next(found) for _ in asked]) for own, asked in needed.items()}


def with_bland(stimuli: Sequence[Stimulus]) -> list[Stimulus]:
    return list(dict.fromkeys(one for own in stimuli for one in (own, own.bland)))
