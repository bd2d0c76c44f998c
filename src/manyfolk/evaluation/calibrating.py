"""Has a model read questions with known answers, and fits its calibration to them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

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
from manyfolk.predictors.calibrated.reading import Asked, Reads, read_views, requests
from manyfolk.predictors.gateway import TextGateway

_IDENTIFYING = ("revision", "read")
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


def reading_cost(model: ModelSettings, reads: Reads, questions: Sequence[KnownQuestion]) -> Cost:
    opened = open_model(model, Progress())
    assert opened
    return cost_of(model, opened, ((request, True) for request in requests(reads, _asked(questions))))


def calibrate(
    model: ModelSettings,
    meter: Meter,
    lesson: Lesson,
    start: Calibration | None,
    progress: Progress,
    announce: Callable[[Cost], None],
) -> Calibration:
    """Fits a calibration, which builds on `start` if the model has one. `announce` is given the cost beforehand."""
    reads = start.about.reads if start else "answers"
    announce(reading_cost(model, reads, lesson.questions))
    gateway = TextGateway.open(model, meter, (), progress, progress)
    assert gateway
    if start:
        start.check_identity(gateway.identity)
    views = read_views(gateway, reads, start.probe if start else None, _asked(lesson.questions), "known questions")
    identity = {"name": model_name(model)}
    if reads == "answers":
        identity |= {key: gateway.identity[key] for key in _IDENTIFYING if key in gateway.identity}
    examples = Examples.of(lesson.questions, views, lesson.axes, lesson.reference, start)
    return calibration_of(Fitter(examples, reads), identity, lesson.country, lesson.description)


def _asked(questions: Sequence[KnownQuestion]) -> list[Asked]:
    return [Asked(question.text, question.options) for question in questions]
