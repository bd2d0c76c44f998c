"""Records how a model does, with no human data to help it, on questions whose real answers ship with the package."""

from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from manyfolk.core.errors import InputError
from manyfolk.core.progress import Progress
from manyfolk.engine.results.run import FinishedRun
from manyfolk.engine.run import run_study
from manyfolk.predictors.backends.meter import Spend
from manyfolk.predictors.record import Record, save_record
from manyfolk.study.document import Document
from manyfolk.study.study import CheckedStudy

_KEPT = ("mean_error", "subgroup_error", "variance_ratio", "order_sensitivity", "wording_sensitivity", "claim")


def check_model(assignments: Sequence[str], progress: Progress) -> Record:
    """Runs the known questions and saves the model's scores. `assignments` name the model, and may set a budget."""
    known = Document.parse(files(__package__).joinpath("check_model.yaml").read_text("utf-8"), "").data
    opposites = {
        name: {"text": text, "options": ["Support", "Oppose"]} for name, text in known.pop("negations").items()
    }
    # Only the overall share of an opposite is needed, which a small surrogate gives.
    negated = {"people": known["people"], "questions": opposites, "surrogate": {"prompts": 72}}
    with TemporaryDirectory() as scratch:
        first = _run(known, assignments, Path(scratch) / "known", progress, Spend())
        second = _run(negated, assignments, Path(scratch) / "negated", progress, Spend(**first.about["spent"]))
        support, opposite = _support(first), _support(second)
        cards = first.table("validity", pl.col("method") == "raw").select("measure", *_KEPT)
    # Someone who supports a proposal should oppose its opposite, so the two shares should add up to 1.
    gaps = {name: abs(support[name] + opposite[name] - 1) for name in opposites}
    cards = cards.with_columns(negation_gap=pl.col("measure").replace_strict(gaps, default=None))
    # A run calls a model's folder by its name alone, and two folders with one name must not share a record.
    model = CheckedStudy.load(known, assignments=assignments).settings.model
    identity = dict(first.about["model"])
    if isinstance(model, str):
        identity["name"] = model
    return save_record(identity, cards.with_columns(pl.selectors.float().round(4)).to_dicts())


def _run(
    source: Mapping[str, Any], assignments: Sequence[str], out: Path, progress: Progress, spent: Spend
) -> FinishedRun:
    study = CheckedStudy.load(source, assignments=assignments)
    if study.settings.model == "none":
        raise InputError("`none` is no model, so there is nothing to check.")
    settings = study.settings.model_copy(update={"budget": study.settings.budget.after(spent)})
    with study.locating():
        return run_study(settings, out, progress, lambda run: None)


def _support(run: FinishedRun) -> dict[str, float]:
    """The raw share who answer "Support", by measure."""
    rows = run.table("estimates").filter(method="raw", subgroup="all", option="Support")
    return dict(rows.select("measure", "estimate").iter_rows())
