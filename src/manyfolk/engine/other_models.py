"""A study's other models, each of which runs the whole study in a folder of its own."""

from collections.abc import Sequence

import polars as pl

from manyfolk.engine.settings.study import StudySettings
from manyfolk.predictors.backends.settings import model_name
from manyfolk.predictors.methods import LEADING


def studies_of_others(study: StudySettings) -> list[StudySettings]:
    """The study with each other model. A calibration's file is the first model's, so the others look for their own."""
    shared = {"other_models": (), "correct": bool(study.correct)}
    return [study.model_copy(update={"model": model, **shared}) for model in study.other_models]


def side_by_side(study: StudySettings, estimates: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """The rows of the table `models`: the leading ones among each model's `estimates`."""
    names = [model_name(model) for model in (study.model, *study.other_models)]
    labels = [f"{name} ({place})" if names.count(name) > 1 else name for place, name in enumerate(names, 1)]
    rank = pl.col("method").replace_strict(LEADING, range(len(LEADING)), default=None)
    return pl.concat(
        own.filter(rank == rank.min().over("measure", "time")).with_columns(model=pl.lit(label))
        for label, own in zip(labels, estimates, strict=True)
    )
