"""The card of each measure that a study lists, and the real figures that it is set against."""

from collections.abc import Mapping
from dataclasses import asdict, replace

import polars as pl

from manyfolk.core.errors import InputError, suggest
from manyfolk.engine.answers import LIVED
from manyfolk.engine.plan import Plan
from manyfolk.methods.measures import MeasureSettings, Observed
from manyfolk.minds.emotions import EMOTIONS
from manyfolk.store.tables import TableWriter
from manyfolk.validity.card import Verdict, unvalidated
from manyfolk.validity.observed import judge_observed
from manyfolk.validity.subgroups import Subgroups
from manyfolk.validity.uncertain import Z95

_KEYS = ["arm", "subgroup", "time"]


def check_measures(plan: Plan) -> None:
    study, calendar = plan.study, plan.stage and plan.stage.calendar
    known = [*EMOTIONS, *study.topics, *([*study.worlds.measures, *study.worlds.series] if study.worlds else ())]
    for name, measure in study.measures.items():
        if not (measure.is_new or name in known or plan.own_worlds):
            message = (
                f"Nothing is measured as {name!r}. {suggest(name, known)} For a new measure, give `column` or `sql`."
            )
            raise InputError(message, ("measures", name))
        if calendar and not (measure.scale or measure.sql) and (measure.at or 0) >= calendar.periods:
            raise InputError(f"The {calendar.table} run from 0 to {calendar.periods - 1}.", ("measures", name, "at"))
        for place, observed in enumerate(measure.observed):
            if observed.subgroup not in (labels := Subgroups(plan.groups, plan.people).labels):
                message = f"`groups` gives no subgroup {observed.subgroup!r}. {suggest(observed.subgroup, labels)}"
                raise InputError(message, ("measures", name, "observed", place, "subgroup"))


def record_card(plan: Plan, name: str, tables: TableWriter, variance_ratios: Mapping[str, float]) -> None:
    measure, first = plan.study.measures[name], plan.study.arms[0]
    own = {
        table: tables.so_far(table).filter(pl.col("method") != "human", measure=name)
        for table in ("estimates", "effects")
    }
    if own["estimates"].is_empty():
        tables.add_rows("validity", [{"measure": name, **asdict(unvalidated("it came to no value"))}])
        return
    method = next(method for method in LIVED if method in own["estimates"]["method"])
    times = own["estimates"]["time"].unique().sort().to_list()
    time = measure.at if measure.at is not None and measure.at in times else times[-1]
    pairs = []
    for observed in measure.observed:
        table, rows = "effects" if observed.effect else "estimates", _observed_rows(observed, first, times, time)
        ends = {"low": pl.col("observed") - Z95 * observed.error, "high": pl.col("observed") + Z95 * observed.error}
        tables.add(table, rows.with_columns(estimate="observed", measure=pl.lit(name), method=pl.lit("human"), **ends))
        if observed.same_population:
            pairs.append(own[table].filter(method=method).join(rows, [*_KEYS, "option"]))
    verdict, gap = unvalidated(_why_unchecked(measure)), None
    if pairs and (paired := pl.concat(pairs)).height:
        verdict, gap = judge_observed(paired, plan.study.match.daily)
    card = {"measure": name, "method": method, "arm": first, "time": time, "needs": measure.needs, "mean_error": gap}
    card["variance_ratio"] = variance_ratios.get(method)
    tables.add_rows("validity", [card | asdict(_with_needs(plan, measure, verdict, tables.so_far("validity")))])


def _observed_rows(observed: Observed, first: str, times: list[int], shown: int) -> pl.DataFrame:
    when = [shown] if len(observed.values) == 1 else range(times[0], times[0] + len(observed.values))
    keys = {"arm": observed.arm or first, "subgroup": observed.subgroup, "option": "mean"}
    return pl.DataFrame({"time": when, "observed": observed.values, "error": float(observed.error), **keys})


def _why_unchecked(measure: MeasureSettings) -> str:
    if measure.norm:
        return "its level was set to a published mean, which cannot then test it"
    if measure.observed:
        return "the real figures are of another population, question or time"
    return "there are no human data on it"


def _with_needs(plan: Plan, measure: MeasureSettings, verdict: Verdict, cards: pl.DataFrame) -> Verdict:
    """More than the mean can be shown only by the question that a measure rests on."""
    if measure.rests_on is None:
        if measure.needs == "mean" or not verdict.answers_question:
            return verdict
        return replace(verdict, answers_question=False, reason=f"{verdict.reason} It needs the {measure.needs} too.")
    cards = cards.filter(measure=measure.rests_on).sort("time", maintain_order=True)
    method = next(method for method in LIVED if method in cards["method"])
    card = cards.filter(method=method).row(0, named=True)
    if measure.needs in ("mean", plan.study.items[measure.rests_on].needs):
        met = card["answers_question"] or (measure.needs == "mean" and card["claim"] in ("distribution", "pattern"))
    else:
        met = measure.needs == "distribution" and card["claim"] == "distribution"
    ratio = f", with a variance ratio of {card['variance_ratio']:.2f}" if card["variance_ratio"] is not None else ""
    basis = f"It needs a valid {measure.needs} of `{measure.rests_on}`, whose claim is {card['claim']}{ratio}."
    ending = "So it starts from a valid one." if met else "So this run cannot answer."
    return replace(
        verdict, answers_question=met and verdict.answers_question, reason=f"{verdict.reason} {basis} {ending}"
    )
