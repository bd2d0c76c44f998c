"""Scores anchored against baseline on real surveys, over repeated draws of the anchoring humans.

Usage: python benchmarks/validation/anchoring.py DATA_FOLDER FOLDS_FOLDER [--draws 5] [--questions 10] [--seed 0]

Each draw fits on 25, 100 or 400 respondents and is scored on all the others. The questions are those of `ces.yaml`, and
a random few from one survey of each source. FOLDS_FOLDER has the calibrations that `tools/fit_calibration.py --folds`
saved, so that none has seen the source that it is scored on.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from manyfolk.core.progress import Progress
from manyfolk.core.randomness import generator
from manyfolk.features.survey.assessment import Assessment
from manyfolk.features.survey.correcting import correct
from manyfolk.features.survey.feature import survey_plan
from manyfolk.features.survey.measurement import Measurement
from manyfolk.predictors.backends.meter import Meter
from manyfolk.predictors.gateway import TextGateway
from manyfolk.predictors.predictors import Predictors
from manyfolk.study.document import Document
from manyfolk.study.study import CheckedStudy

sys.path.append(str(Path(__file__).parents[2] / "tools"))
from question_bank import is_about_votes, real_question, real_rows, respondents

SIZES = (25, 100, 400)
METHODS = ("anchored", "baseline")
SURVEYS = {
    "ANES": "ANES_2020.parquet",
    "CFPB": "CFPB_Financial_Well_Being_2016.parquet",
    "FiveThirtyEight": "538_Ipsos_nonvoters.parquet",
    "GSS": "GSS_2018.parquet",
}
GROUPS = ("party", "ideology", "race", "gender", "age", "education")
# Fewer held-out respondents than this are too noisy a truth to check an interval against.
FEWEST_SCORING = 100
FEWEST_RESPONDENTS = 1200


def ces_study(data):
    source = Document.parse(Path(__file__).with_name("ces.yaml").read_text("utf-8"), "ces.yaml").data
    source["humans"]["from"] = data / "surveys" / source["humans"]["from"]
    return source


def bank_study(arguments, name, scratch):
    """A survey's respondents as both the people and the humans."""
    rows = [row for row in real_rows(arguments.data) if row.get("micro") == SURVEYS[name]]
    rows = [row for row in rows if row["n"] >= FEWEST_RESPONDENTS and "weight_column" not in row]
    rows = [row for row in rows if not is_about_votes(real_question(arguments.data, row))]
    rows = [
        rows[place] for place in generator("anchoring", arguments.seed).permutation(len(rows))[: arguments.questions]
    ]
    people = respondents(arguments.data, SURVEYS[name]).filter(pl.col("weight") > 0)
    groups = [group for group in GROUPS if group in people.columns]
    said = [pl.Series(row["id"], row["options"]).gather(people[row["id"]]) for row in rows]
    people.select("weight", *groups, *said).write_parquet(file := scratch / SURVEYS[name])
    return {
        "correct": arguments.folds / f"without-{name}.safetensors",
        "people": {"from": file, "weight": "weight", "describe": groups, "country": "US"},
        "groups": groups,
        "questions": {row["id"]: {"text": row["text"], "options": row["options"]} for row in rows},
        "humans": {"from": file, "answers": {row["id"]: row["id"] for row in rows}},
    }


def measurements(source, model):
    plan = survey_plan(CheckedStudy.load(source).settings)
    gateway = model.for_people(plan.population, plan.study.seed, None)
    predictors = Predictors.of(gateway, plan.calibration, plan.engine_plan.country)
    for asking in plan.script.schedule:
        rows, (item,) = {"control": plan.rows(asking, "control", {})}, asking.items
        corrected = correct(plan, predictors, asking, item, rows, None, {})
        yield Measurement(plan, asking, item, rows["control"], None, corrected)


def one_draw(measurement, size, draw):
    """Yields a row of scores for each method, with the share of intervals that hold the held-out shares."""
    item = measurement.item
    fitting, splits = measurement.humans.split(size, seed=1000 + draw)
    assessment, truth = Assessment(measurement, splits), measurement.human(splits[0][1], "control")
    checked = np.flatnonzero(truth.humans >= FEWEST_SCORING)
    for method in METHODS:
        anchor = measurement.fit(fitting, model=method == "anchored")
        found = measurement.fitted(measurement.shares_by(anchor), fitting, "control")
        scores = assessment.fitted(anchor, found.probabilities, lambda steps: None).scores
        low, high = found.shares.interval_within(np.zeros(1), np.ones(1))
        covered = ((low <= truth.shares.value) & (truth.shares.value <= high))[checked]
        yield {
            "question": item.measure,
            "humans": size,
            "method": method,
            "error": scores.subgroup_error,
            "overall": covered[0].mean(),
            "subgroups": covered[1:].mean(),
        }


def summary(results):
    """The gain's interval resamples the questions."""
    cells = []
    for size in SIZES:
        by_question = results.filter(humans=size).pivot(
            "method", index=["source", "question"], values="error", aggregate_function="mean"
        )
        anchored, baseline = (by_question[method].to_numpy() for method in METHODS)
        resampled = generator("questions").integers(len(anchored), size=(2000, len(anchored)))
        low, high = np.quantile(1 - anchored[resampled].mean(axis=1) / baseline[resampled].mean(axis=1), [0.025, 0.975])
        own = results.filter(humans=size, method="anchored")
        errors = f"{anchored.mean() * 100:.1f} / {baseline.mean() * 100:.1f}"
        gain = f"{1 - anchored.mean() / baseline.mean():+.1%} ({low:+.1%} to {high:+.1%})"
        cells.append(f"{errors}, {gain}, {own['overall'].mean():.0%} and {own['subgroups'].mean():.0%}")
    return " | ".join(cells)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("folds", type=Path)
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--questions", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    model = TextGateway.open(CheckedStudy.load("poll").settings.model, Meter(), (), Progress(), Progress())
    print(
        "Each cell has the subgroup errors of anchored and baseline, the gain, and coverage overall and in subgroups."
    )
    print(f"| Source | {' | '.join(f'{size} humans' for size in SIZES)} |")
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("CES", *SURVEYS):
            source = ces_study(arguments.data) if name == "CES" else bank_study(arguments, name, Path(scratch))
            for measurement in measurements(source, model):
                for size in SIZES:
                    for draw in range(arguments.draws):
                        rows += [row | {"source": name} for row in one_draw(measurement, size, draw)]
            print(f"| {name} | {summary(pl.DataFrame(rows).filter(source=name))} |", flush=True)
    print(f"| all | {summary(pl.DataFrame(rows))} |")


if __name__ == "__main__":
    main()
