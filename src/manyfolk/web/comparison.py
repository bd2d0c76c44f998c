"""Lines up the estimates of two runs, measure by measure and option by option."""

from dataclasses import dataclass

import polars as pl
from pydantic import BaseModel, Field

from manyfolk.engine.feature import features_of
from manyfolk.engine.results.labels import measure_label
from manyfolk.engine.results.run import FinishedRun
from manyfolk.web.estimates import Figure, latest_estimates


class ComparedRow(BaseModel):
    """One option in one arm of both runs. `option` is "mean" for an average, and any other has a share."""

    option: str
    arm: str
    figures: list[Figure | None]
    difference: float | None = Field(description="The second run's estimate less the first's.")


class MeasureHeading(BaseModel):
    """What one run calls a measure, how it was estimated, and the claim that its card allows."""

    wording: str
    method: str
    claim: str | None


class ComparedMeasure(BaseModel):
    """A measure of either run. A run that lacks it has null in its place in each list."""

    name: str
    headings: list[MeasureHeading | None]
    rows: list[ComparedRow]


@dataclass(frozen=True)
class _Measure:
    heading: MeasureHeading
    figures: dict[tuple[str, str], Figure]
    """By arm and option."""


def compare(first: FinishedRun, second: FinishedRun) -> list[ComparedMeasure]:
    """Pairs measures by name, or else by wording, and arms by name. The two first arms always make a pair."""
    ours = _measures(first, {})
    our_first, their_first = first.study.arms[0], second.study.arms[0]
    renamed_arms = {} if our_first in second.study.arms else {their_first: our_first}
    theirs = _measures(second, renamed_arms)
    unpaired = {measure.heading.wording: name for name, measure in ours.items() if name not in theirs}
    theirs = {name if name in ours else unpaired.pop(own.heading.wording, name): own for name, own in theirs.items()}
    compared = [_compared(name, [ours.get(name), theirs.get(name)]) for name in ours | theirs]
    return sorted(compared, key=lambda measure: None in measure.headings)


def _measures(run: FinishedRun, renamed_arms: dict[str, str]) -> dict[str, _Measure]:
    first_replicate = (pl.col("arm") == run.study.arms[0]) & (pl.col("replicate") == 0)
    answers = (own for feature in features_of(run.study) for own in feature.latest_answers(run, first_replicate))
    wordings = {own.name: own.question for own in answers}
    cards = run.table("validity").select("measure", "method", "claim").rows()
    claims = {(measure, method): claim for measure, method, claim in cards}
    found: dict[str, _Measure] = {}
    for row in latest_estimates(run, pl.col("subgroup") == "all").iter_rows(named=True):
        name, method = row["measure"], row["method"]
        if name not in found:
            wording = wordings.get(name) or measure_label(run.study, name)
            found[name] = _Measure(MeasureHeading(wording=wording, method=method, claim=claims.get((name, method))), {})
        found[name].figures[renamed_arms.get(row["arm"], row["arm"]), row["option"]] = Figure(**row)
    return found


def _compared(name: str, sides: list[_Measure | None]) -> ComparedMeasure:
    rows = []
    for arm, option in dict.fromkeys(key for side in sides if side for key in side.figures):
        figures = [side.figures.get((arm, option)) if side else None for side in sides]
        before, after = (figure.estimate if figure else None for figure in figures)
        difference = None if before is None or after is None else after - before
        rows.append(ComparedRow(option=option, arm=arm, figures=figures, difference=difference))
    return ComparedMeasure(name=name, headings=[side.heading if side else None for side in sides], rows=rows)
