"""A file with one row for each simulated respondent, in each arm and replicate."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl

from manyfolk.engine.results.run import FinishedRun
from manyfolk.features.survey.maxdiff import VERSIONS
from manyfolk.features.survey.order import BEFORE, came_before
from manyfolk.features.survey.script import ScheduledQuestion
from manyfolk.features.survey.study import SurveyStudy
from manyfolk.stats.items import Item
from manyfolk.store.export import flat, write_csv, write_labelled

_ROW = ["arm", "replicate", "person"]
_MOST_LABELS = 200


@dataclass(frozen=True)
class Variable:
    """One column: its values, with `_ROW` to say whose they are, its title, and the number for each of its labels."""

    rows: pl.DataFrame
    title: str
    codes: Mapping[str, int] = field(default_factory=dict)


def write_respondents(run: FinishedRun, study: SurveyStudy, path: Path) -> Path:
    """CSV holds the labels. SPSS and Stata hold numbers, with those as their value labels."""
    people = run.table("people")
    ids = pl.DataFrame({"arm": study.arms}).join(pl.DataFrame({"replicate": range(study.replicates)}), how="cross")
    ids = ids.join(people.select(pl.col("person").cast(pl.Int64)), how="cross")
    columns = {**{name: ids[name] for name in _ROW}, "simulated": pl.repeat(1, ids.height, eager=True)}
    titles = {"simulated": "1: this respondent is simulated, and is no real person"}
    codes: dict[str, Mapping[str, int]] = {"arm": _numbered(study.arms)}
    for column in people.drop("person"):
        name = f"{column.name} (attribute)" if column.name in (*columns, *study.asked) else column.name
        columns[name] = column.gather(ids["person"])
        if isinstance(column.dtype, pl.Enum):
            codes[name] = _numbered(column.dtype.categories.to_list())
        elif column.dtype in (pl.String, pl.Categorical) and column.n_unique() <= _MOST_LABELS:
            codes[name] = _numbered(sorted(column.drop_nulls().unique()))
    for name, variable in _variables(run, study, ids):
        while name in columns:
            name += "_"
        columns[name] = ids.join(variable.rows, _ROW, "left", maintain_order="left")["value"]
        titles[name], codes[name] = variable.title, variable.codes
    table = flat(pl.DataFrame(columns))
    if path.suffix == ".csv":
        return write_csv(table, path)
    codes = {name: own for name, own in codes.items() if own}
    table = table.with_columns(pl.col(name).replace_strict(own, return_dtype=pl.Int32) for name, own in codes.items())
    return write_labelled(table, path, titles, {name: {v: k for k, v in own.items()} for name, own in codes.items()})


def _variables(run: FinishedRun, study: SurveyStudy, ids: pl.DataFrame) -> Iterator[tuple[str, Variable]]:
    script, drawn = study.script(), set[str]()
    people = ids["person"].unique(maintain_order=True).to_numpy()

    def in_every_arm(by_replicate: Sequence[pl.Series]) -> pl.DataFrame:
        return ids.with_columns(value=pl.concat([*by_replicate] * len(study.arms)))

    for scheduled in script.schedule:
        name = scheduled.name
        ending = f"_{scheduled.time + 1}" if sum(own.name == name for own in script.schedule) > 1 else ""
        for factor, levels in {**scheduled.factors, **scheduled.logic.factors}.items():
            replicates = range(study.replicates)
            if factor == BEFORE:
                order = (name, scheduled.shuffled, levels, people, study.seed, scheduled.time)
                rows = in_every_arm([came_before(*order, replicate) for replicate in replicates])
                yield f"{name}_after{ending}", Variable(rows, f"What came before {name}", _numbered(levels))
            elif factor not in drawn:
                drawn.add(factor)
                rows = in_every_arm([script.levels({factor: levels}, people, own)[0] for own in replicates])
                yield factor[1:-1], Variable(rows, f"The level of {factor}", _numbered(levels))
        at_the_time = pl.col("time") == scheduled.time
        if scheduled.question.is_preference:
            choices = run.table("choices", pl.col("measure") == name, at_the_time)
            yield from ((own + ending, variable) for own, variable in _preferences(scheduled, choices, ids))
        elif scheduled.question.type == "text":
            texts = run.table("texts", pl.col("measure") == name, at_the_time).with_columns(
                replicate=pl.lit(0, pl.Int64)
            )
            yield name + ending, Variable(texts.select(*_ROW, value="text"), scheduled.question.text)
            if themes := texts["theme"].drop_nulls().unique(maintain_order=True).to_list():
                rows = texts.select(*_ROW, value="theme")
                yield (
                    f"{name}_theme{ending}",
                    Variable(rows, f"The theme of {name} (model-labelled)", _numbered(themes)),
                )
        else:
            for item in scheduled.items:
                rows = run.table("answers", pl.col("measure") == item.measure, at_the_time).select(
                    *_ROW, value="answer"
                )
                title = f"{item.part.text}: {scheduled.question.text}" if item.part else scheduled.question.text
                if scheduled.question.range:
                    yield item.measure + ending, Variable(rows.cast({"value": pl.Float64}), title)
                else:
                    yield item.measure + ending, Variable(rows, title, _codes(item))


def _preferences(
    scheduled: ScheduledQuestion, choices: pl.DataFrame, ids: pl.DataFrame
) -> Iterator[tuple[str, Variable]]:
    """The columns of a ranking or a MaxDiff, in the layout from which humans' are read."""
    name, question = scheduled.name, scheduled.question
    if question.type == "ranking":
        for option in question.options:
            yield (
                f"{name}_{option}",
                Variable(
                    choices.filter(option=option).select(*_ROW, value="rank"), f"The rank of {option}: {question.text}"
                ),
            )
        return
    yield (
        f"{name}_version",
        Variable(ids.with_columns(value=pl.col("person") % VERSIONS + 1), f"The version of the design of {name}"),
    )
    for (number,), rows in choices.group_by("set", maintain_order=True):
        shown = rows.group_by(_ROW).agg(value=pl.col("option").str.join(" | "))
        yield f"{name}_{number}_shown", Variable(shown, f"Set {number}, shown: {question.text}")
        for role, picked in (("best", pl.col("rank") == 1), ("worst", pl.col("rank") > 1)):
            own = rows.filter(picked).select(*_ROW, value="option")
            yield (
                f"{name}_{number}_{role}",
                Variable(own, f"Set {number}, {role}: {question.text}", _numbered(question.options)),
            )


def _codes(item: Item) -> Mapping[str, int]:
    """A tick box is 1 or 0, and a scale's codes are its scores, so that a mean of either means something."""
    if item.part and not item.values:
        return {"Yes": 1, "No": 0}
    if item.values and all(value.is_integer() and abs(value) < np.iinfo(np.int32).max - 100 for value in item.values):
        return dict(zip(item.options, map(int, item.values), strict=True))
    return _numbered(item.options)


def _numbered(labels: Sequence[str]) -> dict[str, int]:
    return {label: code for code, label in enumerate(labels, 1)}
