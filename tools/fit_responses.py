"""Fits the curve by which warnings keep people at home, and the holidays. Prints the scores on the events set aside.

Usage: python tools/fit_responses.py DATA_FOLDER

The default model reads a hundred short texts, which takes about five minutes on two cores.
"""

import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
from known_days import NOTICES, KnownDay, holidays, known_days, weekend
from scipy.optimize import least_squares
from surveys import PACKAGE_DATA
from town_mobility import CAUTIONS, mobility

from manyfolk.core.progress import Progress
from manyfolk.minds.appraisal import Appraiser
from manyfolk.minds.caution import CautionCurve, Threat
from manyfolk.minds.parameters import MindParameters
from manyfolk.minds.wording import Wording
from manyfolk.predictors.backends.meter import Meter
from manyfolk.predictors.backends.protocol import DEFAULT_MODEL
from manyfolk.predictors.gateway import TextGateway

CREDIT = (
    "Fitted to Descartes Labs' mobility index (CC BY 4.0) and to traffic counts on I-94 in Minnesota (J. Hogue, 2019, "
    "CC BY 4.0)."
)
_WEIGHTS = {"distance": 1, "cars": 3}
"""A road's figure is the mean of many days, and a state's is one day's."""
_GUESS, _PULL = 0.4, 0.1
Mobility = Mapping[tuple[str, bool], np.ndarray]
Readings = Mapping[str, tuple[float, Threat]]


def predicted(curve: CautionCurve, days: Sequence[KnownDay], readings: Readings, town: Mobility) -> np.ndarray:
    cautions = [sure * curve(threat) for sure, threat in (readings[day.text] for day in days)]
    return np.array(
        [np.interp(own, CAUTIONS, town[day.measure, day.weekend]) for own, day in zip(cautions, days, strict=True)]
    )


def fit_curve(days: Sequence[KnownDay], readings: Readings, town: Mobility) -> CautionCurve:
    real, weights = np.array([(min(day.real, 1), _WEIGHTS[day.measure]) for day in days]).T

    def misses(values: np.ndarray) -> np.ndarray:
        return np.append(
            weights * (predicted(CautionCurve(*values), days, readings, town) - real), _PULL * (values - _GUESS)
        )

    return CautionCurve(*least_squares(misses, np.full(3, _GUESS), bounds=(0, 2)).x.round(3))


def fit_holidays(folder: Path, town: Mobility) -> dict[str, list[float]]:
    """A holiday busier than a weekend is one that only some have off. A quieter one also keeps people in."""
    shares, usual = holidays(folder), weekend(folder)
    del shares["State Fair"]
    shares["other"] = float(np.median(list(shares.values())))
    return {
        name: [
            round(min((1 - own) / (1 - usual), 1), 2),
            round(np.interp(-own / usual, -town["cars", True], CAUTIONS), 2),
        ]
        for name, own in shares.items()
    }


def print_scores(days: Sequence[KnownDay], found: np.ndarray) -> None:
    kinds = np.array(["notices" if day.text in NOTICES else day.measure for day in days])
    real = np.array([day.real for day in days])
    for day, own in zip(days, found, strict=True):
        print(f"{day.real:.2f} {own:.2f} {day.text}")
    for kind in np.unique(kinds):
        off, if_none = (np.abs(own - real)[kinds == kind].mean() for own in (found, 1))
        print(f"{kind}: {sum(kinds == kind)} days, off by {off:.3f}, against {if_none:.3f} for no response")


def main() -> None:
    folder = Path(sys.argv[1])
    gateway = TextGateway.open(DEFAULT_MODEL, Meter(), (), Progress(True), Progress())
    assert gateway
    appraiser, days, town = Appraiser(gateway, Wording(), MindParameters()), known_days(folder), mobility()
    readings = {day.text: (appraiser.threatens(day.text), appraiser.threat(day.text)) for day in days}
    curve = fit_curve([day for day in days if not day.aside], readings, town)
    fitted = {"credit": CREDIT, "caution": asdict(curve), "holidays": fit_holidays(folder, town)}
    (PACKAGE_DATA / "responses.json").write_text(json.dumps(fitted, indent=1) + "\n", "utf-8")
    aside = [day for day in days if day.aside]
    print_scores(aside, predicted(curve, aside, readings, town))


if __name__ == "__main__":
    main()
