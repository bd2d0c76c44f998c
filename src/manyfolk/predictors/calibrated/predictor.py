"""The predictor of the method `corrected`: one short pass over a question, read through a calibration."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.randomness import generator
from manyfolk.predictors.calibrated.axes import positions
from manyfolk.predictors.calibrated.calibration import Calibration
from manyfolk.predictors.calibrated.forecast import AnswerModel, unit_errors
from manyfolk.predictors.calibrated.reading import Asked
from manyfolk.predictors.calibrated.relatedness import Meaning
from manyfolk.predictors.effects.stimulus import Pulls, Stimulus
from manyfolk.predictors.gateway import TextGateway
from manyfolk.predictors.methods import CORRECTED
from manyfolk.predictors.question import Question
from manyfolk.stats.logits import from_logits
from manyfolk.stats.subgroups import Subgroups
from manyfolk.stats.uncertain import Uncertain

_MOST_VIGNETTES = 4


@dataclass(frozen=True)
class CalibratedPrediction:
    """People's calibrated probabilities, with the errors that the calibration made on sources that it had not seen."""

    model: AnswerModel
    scores: Floats
    """[person, known axis]: where people stand on the calibration's axes."""
    probabilities: Floats
    novelty: float
    """How unlike the learnt questions this one is: 0 within their range, and 1 where nothing learnt can be trusted."""
    meaning: Meaning | None
    """What decides the answers' correlation with those to other questions, if the calibration has learnt that."""

    def shares(self, groups: Subgroups, seed: int) -> Uncertain:
        shares = groups.means(self.probabilities)
        errors: dict[Hashable, Floats] = {"people": groups.sampling_errors(self.probabilities)}
        for source, parts in self.model.errors(shares, groups.means(self.scores)).items():
            errors["calibration", source] = parts
        return Uncertain(shares, errors)

    def worth(self, everyone: Subgroups) -> float:
        """How many random humans would give the overall shares with the same mean squared error."""
        shares = self.shares(everyone, 0)
        squared_error = shares.variance[0].sum() * self.model.forecast.errors.typical
        return float((1 - shares.value[0] @ shares.value[0]) / max(squared_error, 1e-12))


@dataclass
class GapDraws:
    """Random draws of a calibrated prediction's error in how people differ. `key` is the seed and the measure."""

    prediction: CalibratedPrediction
    probabilities: Floats
    """[person, option]: the probabilities that the draws change, which may be those of another arm."""
    key: tuple[int, str]
    sources: tuple[Hashable, ...] = (("calibration", "axes"),)

    def changes(self, number: int, rows: Ints | slice) -> Floats:
        model, usual = self.prediction.model, self.probabilities[rows]
        shares = model.forecast.shares
        logits = unit_errors(shares, model.forecast.errors.tilt) / (shares + 0.1 / len(shares))
        normals = generator(*self.key, "gaps", number).standard_normal((len(model.axis_errors), len(logits)))
        moved = self.prediction.scores[rows] @ (model.axis_errors.T @ normals @ logits).astype(np.float32)
        return from_logits(np.log(usual.clip(1e-12)) + moved) - usual


class CalibratedPredictor:
    """Predicts how people answer a question as it stands, with nothing heard or recalled before it.

    `country` is the people's, which decides whether the calibration's record on its own people holds for them.
    """

    method = CORRECTED

    def __init__(self, gateway: TextGateway, calibration: Calibration, country: str | None) -> None:
        calibration.check_identity(gateway.identity)
        self._gateway = gateway
        self.calibration = calibration
        self.abroad = country != calibration.about.country

    def read_ahead(self, questions: Iterable[Question]) -> None:
        """Reads a whole questionnaire in one go, so that what its passes share is read once."""
        if asked := [own for question in questions for own in as_asked(question)]:
            self.calibration.read(self._gateway, asked, "questions")

    def read_effects(self, stimuli: Sequence[Stimulus], label: str) -> dict[Stimulus, Pulls]:
        return self.calibration.effect_reader.read(self._gateway, stimuli, label)

    def predict(self, people: pl.DataFrame, question: Question, label: str) -> CalibratedPrediction:
        calibration, asked = self.calibration, as_asked(question)
        each = calibration.read(self._gateway, asked, label)
        places = [[own.options.index(option) for option in question.options] for own in asked]
        views = np.mean([own[order] for own, order in zip(each, places, strict=True)], axis=0)
        signals = np.mean([calibration.readout.signals(own)[order] for own, order in zip(each, places, strict=True)], 0)
        novelty = float(np.mean(list(map(calibration.novelty, asked, each))))
        forecast = calibration.forecast(signals, 1.0 if self.abroad else novelty)
        placed = positions(calibration.about.axes, people)
        model = forecast.among(np.count_nonzero(~np.isnan(placed), axis=0) > 0)
        scores = model.scores(placed)
        meaning = calibration.meaning(views, forecast)
        return CalibratedPrediction(model, scores, model.probabilities(scores), novelty, meaning)


def as_asked(question: Question) -> list[Asked]:
    """A question in each of its wordings. One with factors is read as a few vignettes that differ in every factor."""
    factors = [(name, levels) for name, levels in question.situation.columns if name.startswith("{")]
    count = min(max((len(levels) for _, levels in factors), default=1), _MOST_VIGNETTES)
    vignettes: list[dict[str, str]] = [{} for _ in range(count)]
    for place, (name, levels) in enumerate(factors):
        stride = max(len(levels) // count, 1)
        for number, vignette in enumerate(vignettes):
            vignette[name] = levels[(number * stride + place) % len(levels)]
    texts = [question.situation.fill(wording, vignette) for wording in question.wordings for vignette in vignettes]
    if not question.interchangeable:
        return [Asked(text, question.options) for text in texts]
    texts += texts[: len(texts) % 2]
    return [Asked(text, question.options[:: -1 if place % 2 else 1]) for place, text in enumerate(texts)]
