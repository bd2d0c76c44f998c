"""The predictors that one model gives a population."""

from dataclasses import dataclass

from manyfolk.predictors.calibrated.calibration import Calibration
from manyfolk.predictors.calibrated.predictor import CalibratedPredictor
from manyfolk.predictors.gateway import Gateway


@dataclass(frozen=True)
class Predictors:
    """The model as it plays each person and, if it has a calibration, as it reads a question."""

    raw: Gateway
    calibrated: CalibratedPredictor | None

    @classmethod
    def of(cls, gateway: Gateway, calibration: Calibration | None, country: str | None) -> "Predictors":
        return cls(gateway, CalibratedPredictor(gateway, calibration, country) if calibration else None)
