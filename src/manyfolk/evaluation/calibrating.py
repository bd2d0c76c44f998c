"""Has a model read questions and experiments with known answers, and fits its calibration to them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

from manyfolk.core.arrays import Floats
from manyfolk.core.progress import Progress
from manyfolk.engine.cost import Cost, cost_of
from manyfolk.predictors.backends.meter import Meter
from manyfolk.predictors.backends.settings import ModelSettings, model_name, open_model
from manyfolk.predictors.calibrated.axes import Axis
from manyfolk.predictors.calibrated.calibration import Calibration
from manyfolk.predictors.calibrated.examples import Examples
from manyfolk.predictors.calibrated.fitting import Fitter, calibration_of
from manyfolk.predictors.calibrated.known import KnownQuestion
from manyfolk.predictors.calibrated.reading import Asked, read_views, requests
from manyfolk.predictors.effects.fitting import KnownExperiment, Pairs, fitted_and_scored
from manyfolk.predictors.effects.reader import EffectReader
from manyfolk.predictors.effects.trust import CAUTIOUS
from manyfolk.predictors.gateway import TextGateway

_IDENTIFYING = ("revision", "read", "served")
"""What besides its name must be the same for a model's calibration to hold."""


@dataclass(frozen=True)
class Lesson:
    """Questions with known answers, and the people who gave them."""

    questions: Sequence[KnownQuestion]
    axes: Sequence[Axis]
    reference: Floats | None
    """[person, axis]: a sample of the people, or None for US adults."""
    country: str | None
    description: str


@dataclass(frozen=True)
class EffectLesson:
    """Experiments with known results."""

    experiments: Sequence[KnownExperiment]
    description: str


def calibrate(
    model: ModelSettings,
    meter: Meter,
    lessons: tuple[Lesson | None, EffectLesson | None],
    start: Calibration | None,
    progress: Progress,
    announce: Callable[[Cost], None],
) -> Calibration:
    """Fits a calibration to answers, effects or both. It builds on `start` if the model has one.

    `announce` is given the cost beforehand.
    """
    answers, effects = lessons
    reads, reader = start.about.reads if start else "answers", EffectReader(start.effect_readout if start else None)
    asked = [Asked(question.text, question.options) for question in answers.questions] if answers else []
    stimuli = [one for own in effects.experiments for one in own.stimuli] if effects else []
    opened = open_model(model, Progress())
    assert opened
    announce(cost_of(model, opened, product([*requests(reads, asked), *reader.requests(stimuli)], [True])))
    gateway = TextGateway.open(model, meter, (), progress, progress)
    assert gateway
    calibration = start
    if start:
        start.check_identity(gateway.identity)
    if answers:
        views = read_views(gateway, reads, start.probe if start else None, asked, "known questions")
        identity = {"name": model_name(model)}
        if reads == "answers":
            identity |= {key: gateway.identity[key] for key in _IDENTIFYING if key in gateway.identity}
        examples = Examples.of(answers.questions, views, answers.axes, answers.reference, start)
        calibration = calibration_of(Fitter(examples, reads), identity, answers.country, answers.description)
    assert calibration
    if effects is None:
        return calibration
    pairs = Pairs.of(effects.experiments, reader.read(gateway, stimuli, "known experiments"))
    trust = fitted_and_scored(pairs, calibration.about.effects or CAUTIOUS, effects.description)
    return calibration.with_effects(trust, reader.readout)
