"""The card of each measure that a study lists, and the real figures that it is set against."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import polars as pl

from manyfolk.core.calendar import month_of
from manyfolk.core.errors import InputError, suggest
from manyfolk.engine.context import RunContext
from manyfolk.engine.feature import Feature, MeasureCard
from manyfolk.engine.plan import Plan
from manyfolk.engine.settings.measures import MeasureSettings, Observed
from manyfolk.minds.emotions import EMOTIONS
from manyfolk.predictors.methods import HUMAN, leading_method
from manyfolk.stats.card import NO_HUMAN_DATA, unvalidated
from manyfolk.stats.observed import judge_observed
from manyfolk.stats.subgroups import Subgroups
from manyfolk.stats.uncertain import Z95

_KEYS = ["arm", "subgroup", "time"]


def check_measures(plan: Plan) -> None:
    study, calendar = plan.study, plan.setup and plan.setup.calendar
    series = study.all_worlds.series if calendar and month_of(calendar.start, calendar.end) else {}
    known = [*study.topics, *study.all_worlds.measures, *series]
    known += () if calendar and calendar.monthly else EMOTIONS
    for name, measure in study.measures.items():
        if not (measure.is_new or name in known or plan.own_worlds):
            message = (
                f"Nothing is measured as {name!r}. {suggest(name, known)} For a new measure, give `column` or `sql`."
            )
            raise InputError(message, ("measures", name))
        if calendar and measure.is_periodic:
            ends = [month_of(calendar.start, calendar.begins(period)) for period in range(calendar.periods + 1)]
            periods = [
                period for period in range(calendar.periods) if name not in series or ends[period + 1] > ends[period]
            ]
            check_times(name, measure, periods)
        for place, observed in enumerate(measure.observed):
            if observed.subgroup not in (labels := Subgroups(plan.groups, plan.people).labels):
                message = f"`groups` gives no subgroup {observed.subgroup!r}. {suggest(observed.subgroup, labels)}"
                raise InputError(message, ("measures", name, "observed", place, "subgroup"))


def check_times(name: str, measure: MeasureSettings, times: list[int]) -> None:
    """Refuses an `at` or real figures that do not fit the times at which a measure is taken."""
    held = f"run from {times[0]} to {times[-1]}" if len(times) > 12 else f"are {', '.join(map(str, times))}"
    if measure.at not in (None, *times):
        raise InputError(f"This measure's times {held}.", ("measures", name, "at"))
    for place, observed in enumerate(measure.observed):
        if len(observed.values) > len(times):
            message = f"There are {len(observed.values)} values, but this measure's times {held}."
            raise InputError(message, ("measures", name, "observed", place, "values"))


def record_card(run: RunContext, name: str, features: Sequence[Feature[Any]]) -> None:
    """Records a measure's card, and the real figures that the study gives for it."""
    plan, tables = run.plan, run.tables
    measure, first = plan.study.measures[name], plan.study.arms[0]
    own = {
        table: tables.so_far(table).filter(pl.col("method") != HUMAN, measure=name)
        for table in ("estimates", "effects")
    }
    if own["estimates"].is_empty():
        tables.add_rows(
            "validity", [{"measure": name, "needs": measure.needs, **asdict(unvalidated("it came to no value"))}]
        )
        return
    method = leading_method(own["estimates"]["method"])
    times = own["estimates"]["time"].unique().sort().to_list()
    if measure.sql:
        check_times(name, measure, times)
    time = times[-1] if measure.at is None else measure.at
    pairs = []
    for observed in measure.observed:
        table, rows = "effects" if observed.effect else "estimates", _observed_rows(observed, first, times, time)
        ends = {"low": pl.col("observed") - Z95 * observed.error, "high": pl.col("observed") + Z95 * observed.error}
        ends = ends if observed.error else {}
        tables.add(table, rows.with_columns(estimate="observed", measure=pl.lit(name), method=pl.lit(HUMAN), **ends))
        if measure.level_is_given and not observed.effect:
            rows = rows.filter((pl.col("arm") != first) | (pl.col("time") != times[0]) | (pl.col("subgroup") != "all"))
        if observed.same_population:
            pairs.append(own[table].filter(method=method).join(rows, [*_KEYS, "option"], maintain_order="left"))
    verdict, gap = unvalidated(_why_unchecked(measure)), None
    if pairs and (paired := pl.concat(pairs)).height:
        verdict, gap = judge_observed(paired, plan.study.match.daily)
    card = MeasureCard(name, method, verdict)
    for feature in features:
        feature.amend_card(run, card)
    verdict = card.verdict
    if measure.needs != "mean" and verdict.answers_question and not card.needs_are_judged:
        verdict = replace(verdict, answers_question=False, reason=f"{verdict.reason} It needs the {measure.needs} too.")
    labels = {"measure": name, "method": method, "arm": first, "time": time, "needs": measure.needs}
    tables.add_rows("validity", [labels | {"mean_error": gap, "variance_ratio": card.variance_ratio} | asdict(verdict)])


def _observed_rows(observed: Observed, first: str, times: list[int], shown: int) -> pl.DataFrame:
    when = [shown] if len(observed.values) == 1 else times[: len(observed.values)]
    keys = {"arm": observed.arm or first, "subgroup": observed.subgroup, "option": "mean"}
    return pl.DataFrame(
        {"time": when, "observed": observed.values[: len(when)], "error": float(observed.error), **keys}
    )


def _why_unchecked(measure: MeasureSettings) -> str:
    if measure.level_is_given:
        return "its level was set to a published mean, which cannot then test it"
    if measure.observed:
        return "the real figures are of another population, question or time"
    return NO_HUMAN_DATA
