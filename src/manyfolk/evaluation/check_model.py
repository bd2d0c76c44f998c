"""Calibrates a model on the questions and experiments that ship with the package, and records how it does unaided."""

from collections.abc import Callable, Sequence
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import polars as pl

from manyfolk.core.errors import InputError
from manyfolk.core.progress import Progress
from manyfolk.engine.cost import Cost, estimate_cost
from manyfolk.engine.results.run import FinishedRun
from manyfolk.engine.run import run_study
from manyfolk.evaluation.calibrating import calibrate
from manyfolk.evaluation.known_experiments import shipped_experiments
from manyfolk.evaluation.known_questions import shipped_lesson
from manyfolk.predictors.backends.meter import Meter, Spend
from manyfolk.predictors.calibrated.calibration import Calibration
from manyfolk.predictors.calibrated.finding import checked_file, is_default
from manyfolk.predictors.record import Record, save_record
from manyfolk.study.document import Document
from manyfolk.study.study import CheckedStudy

_KEPT = ("mean_error", "subgroup_error", "variance_ratio", "order_sensitivity", "wording_sensitivity", "claim")


class Checked(NamedTuple):
    """What `check_model` found."""

    record: Record
    calibration: Calibration | None
    """The calibration that it made. The default model keeps the one that ships."""


def check_model(assignments: Sequence[str], progress: Progress, announce: Callable[[Cost], None]) -> Checked:
    """Saves a model's calibration and its raw scores. `assignments` name the model, and may set a budget.

    `announce` is given the whole cost before anything is spent.
    """
    known = Document.parse(files(__package__).joinpath("check_model.yaml").read_text("utf-8"), "").data
    opposites = {
        name: {"text": text, "options": ["Support", "Oppose"]} for name, text in known.pop("negations").items()
    }
    # Only the overall share of an opposite is needed, which a small surrogate gives.
    negated = {"people": known["people"], "questions": opposites, "surrogate": {"prompts": 72}}
    studies = [CheckedStudy.load(source | {"correct": False}, assignments=assignments) for source in (known, negated)]
    model, meter = studies[0].settings.model, Meter(studies[0].settings.budget)
    if model == "none":
        raise InputError("`none` is no model, so there is nothing to check.")
    calibration = None
    with studies[0].locating():
        unaided = estimate_cost(studies[0].settings) + estimate_cost(studies[1].settings)
        if is_default(model):
            announce(unaided)
        else:
            lessons = shipped_lesson(), shipped_experiments()
            calibration = calibrate(model, meter, lessons, None, progress, lambda own: announce(own + unaided))
            calibration.save(checked_file(model))
    return Checked(_record(studies, meter.spent, progress), calibration)


def _record(studies: Sequence[CheckedStudy], spent: Spend, progress: Progress) -> Record:
    """Runs the known questions and their opposites, and saves the raw model's scores."""
    with TemporaryDirectory() as scratch:
        first = _run(studies[0], Path(scratch) / "known", progress, spent)
        second = _run(studies[1], Path(scratch) / "negated", progress, spent + Spend(**first.about["spent"]))
        support, opposite = _support(first), _support(second)
        cards = first.table("validity", pl.col("method") == "raw").select("measure", *_KEPT)
    # Someone who supports a proposal should oppose its opposite, so the two shares should add up to 1.
    gaps = {name: abs(support[name] + opposite[name] - 1) for name in opposite}
    cards = cards.with_columns(negation_gap=pl.col("measure").replace_strict(gaps, default=None))
    # A run calls a model's folder by its name alone, and two folders with one name must not share a record.
    model = studies[0].settings.model
    identity = dict(first.about["model"])
    if isinstance(model, str):
        identity["name"] = model
    return save_record(identity, cards.with_columns(pl.selectors.float().round(4)).to_dicts())


def _run(study: CheckedStudy, out: Path, progress: Progress, spent: Spend) -> FinishedRun:
    settings = study.settings.model_copy(update={"budget": study.settings.budget.after(spent)})
    with study.locating():
        return run_study(settings, out, progress, lambda run: None)


def _support(run: FinishedRun) -> dict[str, float]:
    """The raw share who answer "Support", by measure."""
    rows = run.table("estimates").filter(method="raw", subgroup="all", option="Support")
    return dict(rows.select("measure", "estimate").iter_rows())
