"""Scores raw, anchored and baseline on real surveys, over repeated draws of the anchoring humans.

Usage: python benchmarks/validation/anchoring.py SURVEYS_FOLDER [--draws 40] [STUDY]...

Each draw fits on 25, 100 or 400 respondents and is scored on all the others. It prints the figures for
docs/explanation/poll-accuracy.md. The studies lie beside this script, and SURVEYS_FOLDER holds their files.
"""

import argparse
from copy import copy
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from manyfolk.core.folders import cache_folder
from manyfolk.core.progress import Progress
from manyfolk.features.survey.assessment import Assessment
from manyfolk.features.survey.feature import survey_plan
from manyfolk.features.survey.measurement import Measurement
from manyfolk.features.survey.polling import poll
from manyfolk.predictors.backends.meter import Meter
from manyfolk.predictors.backends.settings import open_model
from manyfolk.predictors.cache import AnswerCache
from manyfolk.predictors.client import CachedModelClient
from manyfolk.predictors.gateway import Gateway
from manyfolk.stats.contrasts import Contrasts
from manyfolk.stats.evidence import FAINT
from manyfolk.stats.logits import centred_logits
from manyfolk.study.document import Document
from manyfolk.study.study import CheckedStudy

SIZES = (25, 100, 400)
METHODS = ("raw", "anchored", "baseline")
# A question is partisan if Democrats and Republicans differ by this share of its range, among all respondents.
PARTISAN_GAP = 0.25
# Fewer held-out respondents than this are too noisy a truth to check an interval against.
FEWEST_SCORING = 100


def measurements(study_file, surveys):
    source = Document.parse(study_file.read_text("utf-8"), study_file.name).data
    for block in (source["people"], source["humans"]):
        if (surveys / block["from"]).exists():
            block["from"] = surveys / block["from"]
    plan = survey_plan(CheckedStudy.load(source).settings)
    study, progress = plan.study, Progress(True)
    client = CachedModelClient(open_model(study.model, progress), AnswerCache(cache_folder()), Meter(), progress)
    gateway = Gateway(client, plan.population, study.seed, study.surrogate)
    for asking in plan.script.schedule:
        rows = {"control": plan.rows(asking, "control", {})}
        (item,) = asking.items
        yield Measurement(plan, asking, item, rows["control"], poll(plan, gateway, asking, item, rows))


def party_gap(measurement):
    item, labels = measurement.item, measurement.groups.labels
    shares = measurement.human(np.arange(len(measurement.humans)), "control").shares.value
    ends = [[row for row, label in enumerate(labels) if label.endswith(party)] for party in ("Democrat", "Republican")]
    gap = np.subtract(*(np.average(shares[rows], axis=0, weights=measurement.groups.shares[rows]) for rows in ends))
    return abs(gap @ item.values) / np.ptp(item.values) if item.values else np.abs(gap).max()


def one_draw(measurement, raw, size, draw, methods=METHODS):
    """Yields a row of scores for each method, with whether each subgroup's interval holds the held-out share."""
    item = measurement.item
    fitting, splits = measurement.humans.split(size, seed=1000 + draw)
    assessment, truth = Assessment(measurement, splits), measurement.human(splits[0][1], "control")
    anchored_on = measurement.human(fitting, "control").humans
    checked = np.flatnonzero(truth.humans >= FEWEST_SCORING)
    outcome = [-1] if item.values else range(len(item.options))
    for method in methods:
        anchor = None if method == "raw" else measurement.fit(fitting, model=method == "anchored")
        found = measurement.fitted(measurement.shares_by(anchor), fitting, "control") if anchor else raw
        scores = (
            assessment.fitted(anchor, found.probabilities, lambda steps: None)
            if anchor
            else assessment.raw(raw.probabilities)
        ).scores
        low, high = found.shares.map(lambda shares: shares @ item.to_outcomes()).interval_within(*item.bounds)
        real = truth.shares.value @ item.to_outcomes()
        yield {
            "question": item.measure,
            "humans": size,
            "method": method,
            "error": scores.subgroup_error,
            "ratio": scores.variance_ratio.value,
            "covered": ((low <= real) & (real <= high))[checked][:, outcome].mean(axis=1).tolist(),
            "everyone": (checked == 0).tolist(),
            "in_subgroup": anchored_on[checked].tolist(),
        }


def with_perfect_score(measurement):
    """A ceiling for any model: in place of its score stands a fit to every respondent, the scoring ones included."""
    perfect, evidence = copy(measurement), copy(measurement.evidence)
    known = measurement.fit(np.arange(len(measurement.humans)), model=False)
    contrasts = Contrasts.of(len(measurement.item.options), measurement.item.values is not None)
    people, humans = (
        contrasts.of_logits(centred_logits(known.probabilities(rows))) for rows in (evidence.neutral, evidence.humans)
    )
    centre, spread = people.mean(axis=0), np.sqrt(people.var(axis=0).sum() / contrasts.spreads.sum() + FAINT**2)
    evidence.neutral = replace(evidence.neutral, score=(people - centre) / spread, unseen=people * 0)
    evidence.humans = replace(evidence.humans, score=(humans - centre) / spread)
    perfect.evidence, perfect.arm_rows = evidence, {"control": evidence.neutral}
    return perfect


def markdown(table):
    lines = [table.columns, ["---"] * table.width, *table.rows()]
    print("\n" + "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines))


def by_question(results, value, shown):
    cells = results.group_by("question", "partisan", "humans", "method", maintain_order=True).agg(value.alias("value"))
    rows = []
    for (question, partisan), own in cells.group_by("question", "partisan", maintain_order=True):
        found = {
            (humans, method): shown(number) for humans, method, number in own.select("humans", "method", "value").rows()
        }
        pairs = {f"{size} humans": f"{found[size, 'anchored']} / {found[size, 'baseline']}" for size in SIZES}
        rows.append({"question": question + " (P)" * partisan, "raw": found[SIZES[0], "raw"], **pairs})
    markdown(pl.DataFrame(rows))


def gains(results, draws):
    """The intervals resample the draws, so they speak of these questions only."""
    rows = []
    for name, chosen in (("all", True), ("partisan", pl.col("partisan")), ("other", ~pl.col("partisan"))):
        own = results.filter(chosen)
        row = {"questions": f"{name} ({own['question'].n_unique()})"}
        for size in SIZES if own.height else ():
            errors = [own.filter(humans=size, method=m)["error"].to_numpy().reshape(-1, draws) for m in METHODS[1:]]
            resampled = np.random.default_rng(0).integers(draws, size=(2000, draws))
            anchored, baseline = (each.mean(axis=0)[resampled].mean(axis=1) for each in errors)
            low, high = np.quantile(1 - anchored / baseline, [0.025, 0.975])
            row[f"{size} humans"] = f"{1 - errors[0].mean() / errors[1].mean():+.1%} ({low:+.1%} to {high:+.1%})"
        if own.height:
            perfect, baseline = (own.filter(humans=SIZES[0], method=m)["error"].mean() for m in ("perfect", "baseline"))
            rows.append(row | {f"ceiling at {SIZES[0]}": f"{1 - perfect / baseline:+.1%}"})
    markdown(pl.DataFrame(rows))


def coverage(results):
    flat = results.explode("covered", "everyone", "in_subgroup")
    humans, everyone = pl.col("in_subgroup"), pl.col("everyone")
    kinds = {
        **{f"everyone, {size} humans": everyone & (pl.col("humans") == size) for size in SIZES},
        **{f"subgroups, {size} humans": ~everyone & (pl.col("humans") == size) for size in SIZES},
        "subgroups with none of them (extrapolated)": ~everyone & (humans == 0),
        **{f"subgroups with {a} to {b}": ~everyone & humans.is_between(a, b) for a, b in ((1, 9), (10, 49), (50, 400))},
    }
    rows = [
        {"intervals for": kind, **{m: f"{flat.filter(chosen, method=m)['covered'].mean():.1%}" for m in METHODS}}
        for kind, chosen in kinds.items()
    ]
    markdown(pl.DataFrame(rows))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("surveys", type=Path)
    parser.add_argument(
        "studies", type=Path, nargs="*", default=[Path(__file__).with_name(f"{n}.yaml") for n in ("ces", "anes")]
    )
    parser.add_argument("--draws", type=int, default=40)
    arguments = parser.parse_intermixed_args()
    rows = []
    for study_file in arguments.studies:
        for measurement in measurements(study_file, arguments.surveys):
            raw, partisan = measurement.raw("control")[0], bool(party_gap(measurement) >= PARTISAN_GAP)
            for size in SIZES:
                for draw in range(arguments.draws):
                    rows += [row | {"partisan": partisan} for row in one_draw(measurement, raw, size, draw)]
            perfect = with_perfect_score(measurement)
            for draw in range(arguments.draws):
                (row,) = one_draw(perfect, raw, SIZES[0], draw, ["anchored"])
                rows.append(row | {"partisan": partisan, "method": "perfect"})
    results = pl.DataFrame(rows)
    gains(results, arguments.draws)
    by_question(results, pl.col("error").mean(), lambda error: f"{error * 100:.1f}")
    by_question(
        results, pl.col("ratio").fill_nan(None).median(), lambda ratio: "–" if ratio is None else f"{ratio:.2f}"
    )
    coverage(results)


if __name__ == "__main__":
    main()
