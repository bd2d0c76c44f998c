"""What a calibrated model reads to predict the effects on one item: each message, and a design of vignettes."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import product
from math import prod

import numpy as np
import polars as pl

from manyfolk.core.randomness import generator
from manyfolk.features.survey.factors import factor_and_profile
from manyfolk.features.survey.order import BEFORE, FIRST
from manyfolk.features.survey.plan import SurveyPlan
from manyfolk.features.survey.script import ScheduledQuestion
from manyfolk.predictors.effects.stimulus import Stimulus
from manyfolk.predictors.question import PLACEBO, PLACEHOLDER, Question
from manyfolk.stats.items import Item

FEWEST_VIGNETTES, MOST_VIGNETTES, _FOR_EACH_LEVEL = 36, 150, 3
_AFTER_A_MESSAGE = 4
"""How many vignettes are read after each message."""


class ItemStimuli:
    """The stimuli of one item at one time."""

    def __init__(self, plan: SurveyPlan, scheduled: ScheduledQuestion, item: Item) -> None:
        self._plan, self._scheduled, self._item = plan, scheduled, item
        self.neutral = plan.neutral_question(scheduled, item)

    @cached_property
    def design(self) -> pl.DataFrame:
        """The vignettes, a row for each: all of them if they are few, or else a sample with each level as often."""
        factors = self._scheduled.factors
        levels = {factor_and_profile(name)[0]: len(own) for name, own in factors.items()}
        size = int(np.clip(_FOR_EACH_LEVEL * sum(levels.values()), FEWEST_VIGNETTES, MOST_VIGNETTES))
        if self.is_whole(size):
            every = pl.DataFrame(list(product(*factors.values())), list(factors), orient="row")
            return every[generator("vignettes").permutation(every.height)]
        places = {name: generator("vignettes", name).permutation(size) % len(own) for name, own in factors.items()}
        return pl.DataFrame({name: np.array(own)[places[name]] for name, own in factors.items()})

    def is_whole(self, size: int) -> bool:
        """Whether a design of this size holds every vignette."""
        return prod(map(len, self._scheduled.factors.values())) <= size

    def of_vignettes(self) -> list[Stimulus]:
        """A stimulus for each row of the design. They take turns with the wordings, if the design is a sample."""
        rows = self.design.to_dicts() if self._scheduled.factors else []
        turns = not self.is_whole(len(rows))
        return [self._stimulus(self.neutral, place * turns, row) for place, row in enumerate(rows)]

    def of_message(self, question: Question) -> list[tuple[Stimulus, Stimulus]]:
        """The question after some messages, in each of its wordings, each beside the same after none."""
        rows = self.design.head(_AFTER_A_MESSAGE).to_dicts() if self._scheduled.factors else [{}]
        ways = max(len(question.wordings), 2 if question.situation.reworded else 1, len(rows))
        return [
            (
                self._stimulus(question, way, rows[way % len(rows)]),
                self._stimulus(self.neutral, way, rows[way % len(rows)]),
            )
            for way in range(ways)
        ]

    def of_state(self, sentence: str) -> Stimulus:
        """The question after a sentence on someone's mood, memory or standing in a world."""
        vignette = self.design.row(0, named=True) if self._scheduled.factors else {}
        return self._stimulus(self.neutral, 0, vignette)._replace(text=sentence)

    def __iter__(self) -> Iterator[Stimulus]:
        yield from self.of_vignettes()
        for arm in self._plan.study.arms:
            for _, question in self._plan.audiences_in(self._scheduled, self._item, arm):
                yield from (own for pair in self.of_message(question) for own in pair) if question else ()

    def _stimulus(self, question: Question, way: int, vignette: Mapping[str, str]) -> Stimulus:
        situation = question.situation
        # A text is taken to do the same to every version of a piped question.
        vignette = {name: values[0] for name, values in self._scheduled.pipes.items()} | dict(vignette)
        heard = situation.reworded if situation.reworded and way % 2 else situation.heard
        # A follow-up question is about the vignette of an earlier one.
        earlier = [
            situation.fill(text, vignette) for _, text in situation.recalled if vignette and PLACEHOLDER.search(text)
        ]
        text = " ".join(own for own in (*heard, *earlier, vignette.get(BEFORE, FIRST)) if own not in (PLACEBO, FIRST))
        wording = situation.fill(question.wordings[way % len(question.wordings)], vignette)
        return Stimulus.of(text, wording, question.options, self._item.values)
