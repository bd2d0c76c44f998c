"""The versions of a question whose words are piped in. A calibrated model reads each version once."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.features.survey.script import ScheduledQuestion
from manyfolk.predictors.calibrated.predictor import CalibratedPrediction, CalibratedPredictor
from manyfolk.predictors.effects.personas import pulls_of
from manyfolk.predictors.effects.trust import EffectTrust
from manyfolk.predictors.question import Question, fill
from manyfolk.stats.items import Item
from manyfolk.stats.responses import Doubt, unit_pulls

Version = tuple[str, ...]
"""A value for each of a question's own pipes."""
_MOST_DOUBTED = 32


def in_version(question: Question, scheduled: ScheduledQuestion, version: Version) -> Question:
    """The question with its pipes filled in."""
    words = {name[1:-1]: value for name, value in zip(scheduled.own_pipes, version, strict=True)}
    columns = tuple(own for own in question.situation.columns if own[0] not in scheduled.pipes)
    wordings = tuple(fill(wording, words) for wording in question.wordings)
    return replace(question, wordings=wordings, situation=replace(question.situation, columns=columns))


def every_version(question: Question, scheduled: ScheduledQuestion) -> Iterator[Question]:
    for version in product(*(scheduled.pipes[name] for name in scheduled.own_pipes)):
        yield in_version(question, scheduled, version)


class Versions:
    """The calibrated predictions for the versions of one item that anyone is asked. `rows` has each arm's people."""

    def __init__(
        self,
        predictor: CalibratedPredictor,
        scheduled: ScheduledQuestion,
        item: Item,
        question: Question,
        rows: Mapping[str, pl.DataFrame],
    ) -> None:
        self._item, names, people = item, scheduled.own_pipes, next(iter(rows.values()))
        self._weights = people["weight"].to_numpy()
        found = pl.concat(
            own.filter(pl.col("weight") > 0).select(pl.col(names).cast(pl.String)) for own in rows.values()
        )
        distinct = found.group_by(names).len("(people)").sort("(people)", *names, descending=True).select(names)
        self._versions: Sequence[Version] = distinct.rows()
        self._numbers = {arm: _numbered(own, distinct) for arm, own in rows.items()}
        questions = [in_version(question, scheduled, version) for version in self._versions]
        predictor.read_ahead(questions)
        self.probabilities = {arm: np.empty((people.height, len(item.options)), np.float32) for arm in rows}
        self._shares, novelty = [], 0.0
        for number, own in enumerate(questions):
            prediction = predictor.predict(people, own, item.measure)
            self._shares.append(np.average(prediction.probabilities, axis=0, weights=self._weights))
            novelty = max(novelty, prediction.novelty)
            for arm, numbers in self._numbers.items():
                self.probabilities[arm][numbers == number] = prediction.probabilities[numbers == number]
            if not number:
                commonest = prediction
        first = next(iter(self.probabilities.values()))
        self.plain: CalibratedPrediction = replace(commonest, probabilities=first, novelty=novelty)
        """The first arm's prediction. The error of its level is that of the commonest version."""

    def doubts(self, arm: str, trust: EffectTrust) -> list[Doubt]:
        """The errors in how the versions differ. They leave the first arm's overall shares, which have their own."""
        units, first = unit_pulls(len(self._item.options), self._item.values), next(iter(self._numbers.values()))
        middle: Floats = np.mean(self._shares, axis=0)
        doubts = []
        for number, (version, shares) in enumerate(zip(self._versions[:_MOST_DOUBTED], self._shares, strict=False)):
            exposure = (self._numbers[arm] == number) - np.average(first == number, weights=self._weights)
            error = np.hypot(trust.error_of(pulls_of(shares - middle, self._item.values)), trust.wording_error)
            doubts.append(Doubt(("version", version), partial(np.take, exposure), error * units))
        return doubts


def _numbered(people: pl.DataFrame, versions: pl.DataFrame) -> Ints:
    """Each row's version. One that nobody is asked counts as the first."""
    own = people.select(pl.col(versions.columns).cast(pl.String))
    found = own.join(versions.with_row_index("(version)"), versions.columns, "left", maintain_order="left")
    return found["(version)"].fill_null(0).to_numpy()
