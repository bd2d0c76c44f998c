"""Fits the calibration that ships with the default model, and prints its scores on sources that it had not seen.

Usage: python tools/fit_calibration.py DATA_FOLDER [--folds FOLDER]

The model first reads every question, which takes one to five hours on two cores. Its states are cached, so the script
can be stopped and started again. `--folds` also saves a calibration without each source, for the scripts in
benchmarks/validation and for `manyfolk ppe`.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from calibration_scores import print_scores
from fit_effects import with_effects
from question_bank import is_about_votes, real_question, real_rows, written_questions
from question_pairs import fit_relatedness
from threadpoolctl import threadpool_limits

from manyfolk.core.arrays import Floats
from manyfolk.core.progress import Progress
from manyfolk.people.country import US
from manyfolk.predictors.backends.meter import Meter
from manyfolk.predictors.backends.protocol import DEFAULT_MODEL
from manyfolk.predictors.calibrated.axes import US_AXES
from manyfolk.predictors.calibrated.examples import Examples
from manyfolk.predictors.calibrated.finding import SHIPPED
from manyfolk.predictors.calibrated.fitting import Fitter, calibration_of
from manyfolk.predictors.calibrated.known import KnownQuestion
from manyfolk.predictors.calibrated.novelty import Familiar, subjects_of
from manyfolk.predictors.calibrated.reading import PROBE, Asked, read_views
from manyfolk.predictors.gateway import TextGateway

CREDIT = (
    "Fitted on the General Social Survey (NORC at the University of Chicago), the American National Election Studies "
    "2020 Time Series (for research and statistical use), the National Financial Well-Being Survey 2016 (Consumer "
    "Financial Protection Bureau, public domain), polls by FiveThirtyEight and Ipsos (CC BY 4.0), and model-labelled "
    "questions; and on experiments compiled by Hewitt and colleagues (CC0), by Hackenburg and colleagues (MIT), from "
    "Many Labs 1 (CC0) and from Twin-2K-500 (Apache 2.0). It holds none of their wording or rows."
)
_READ_AT_ONCE = 50


def read(gateway: TextGateway, questions: Sequence[KnownQuestion]) -> list[Floats]:
    asked = [Asked(own.text, own.options) for own in questions]
    parts = (asked[start : start + _READ_AT_ONCE] for start in range(0, len(asked), _READ_AT_ONCE))
    return [views for part in parts for views in read_views(gateway, "states", None, part, "questions")]


def described(questions: Sequence[KnownQuestion]) -> str:
    real = [own for own in questions if own.real]
    *others, last = sorted({own.source for own in real})
    written = len(questions) - len(real)
    return f"{len(real):,} real questions ({', '.join(others)} and {last}) and {written:,} model-labelled ones"


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--folds", type=Path)
    arguments = parser.parse_args()
    rows = real_rows(arguments.data)
    known = {real_question(arguments.data, row): row for row in rows}
    questions = [own for own in (*known, *written_questions()) if not is_about_votes(own)]
    gateway = TextGateway.open(DEFAULT_MODEL, Meter(), (), Progress(True), Progress(True))
    assert gateway
    views = read(gateway, questions)

    fitter = Fitter(Examples.of(questions, views, US_AXES, None), "states")
    forecasts = fitter.held_out
    rows_by_place = {place: known[questions[place]] for place in forecasts}
    with threadpool_limits(1):  # Thousands of tiny fits follow, which threads only slow.
        print_scores(arguments.data, fitter, rows_by_place)
    relatedness = fit_relatedness(arguments.data, fitter, rows_by_place)
    calibration = replace(
        calibration_of(fitter, {"name": DEFAULT_MODEL}, US, described(questions)).crediting(CREDIT),
        probe=gateway.read([PROBE], "questions")[0],
        familiar=Familiar.of(subjects_of(views), fitter.scored),
        relatedness=relatedness,
    )
    calibration = with_effects(calibration, arguments.data, gateway)
    calibration.save(SHIPPED)
    for fold in fitter.folds if arguments.folds else ():
        source = questions[int(np.argmax(fitter.scored == fold))].source
        about = calibration.about.model_copy(
            update={"learnt_from": described([q for q in questions if q.source != source])}
        )
        readout, errors = fitter.fit([fold])
        replace(calibration, about=about, readout=readout, errors=errors).save(
            arguments.folds / f"without-{source}.safetensors"
        )


if __name__ == "__main__":
    main()
