"""How far weather, a warning or an order keeps people at home. `tools/fit_responses.py` fits the curve to real days."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import NamedTuple

_UNNOTICED = 0.01


class Threat(NamedTuple):
    """The model's probabilities that a text tells of each of these."""

    safe: float
    order: float
    today: float
    here: float


@dataclass(frozen=True)
class CautionCurve:
    """Turns a threat into the log odds that it takes from going out."""

    unsafe: float
    order: float
    other_days: float
    """The share of its weight that a threat has while it is yet to come, or is over."""

    def __call__(self, threat: Threat) -> float:
        severity = self.unsafe * (1 - threat.safe) + self.order * threat.order
        caution = severity**2 * threat.here * (threat.today + self.other_days * (1 - threat.today))
        return max(caution - _UNNOTICED, 0.0)


@cache
def caution_curve() -> CautionCurve:
    return CautionCurve(**json.loads((files("manyfolk") / "data" / "responses.json").read_bytes())["caution"])
