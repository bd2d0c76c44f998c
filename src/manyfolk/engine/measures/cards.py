"""The card of each measure that a study lists, and the real figures that it is set against."""

from collections.abc import Mapping
from dataclasses import asdict, replace

import polars as pl

from manyfolk.core.calendar import month_of
from manyfolk.core.errors import InputError, suggest
from manyfolk.engine.plan import Plan
from manyfolk.methods.measures import MeasureSettings, Observed
from manyfolk.minds.emotions import EMOTIONS
from manyfolk.store.tables import TableWriter
from manyfolk.validity.card import Verdict, unvalidated
from manyfolk.validity.methods import leading_method
from manyfolk.validity.observed import judge_observed
from manyfolk.validity.subgroups import Subgroups
from manyfolk.validity.uncertain import Z95

_KEYS = ["arm", "subgroup", "time"]


def check_measures(plan: Plan) -> None:
    study, calendar = plan.study, plan.stage and plan.stage.calendar
    series = study.worlds.series if study.worlds and calendar and month_of(calendar.start, calendar.end) else {}
    known = [*study.topics, *(study.worlds.measures if study.worlds else ()), *series]
    known += () if calendar and calendar.monthly else EMOTIONS
    for name, measure in study.measures.items():
        if not (measure.is_new or name in known or plan.own_worlds):
            message = (
                f"Nothing is measured as {name!r}. {suggest(name, known)} For a new measure, give `column` or `sql`."
            )
            raise InputError(message, ("measures", name))
        if measure.scale:
            _check_times(name, measure, [asking.time for asking in plan.script.askings if asking.name == measure.scale])
        elif calendar and not measure.sql:
            ends = [month_of(calendar.start, calendar.begins(period)) for period in range(calendar.periods + 1)]
            periods = [
                period for period in range(calendar.periods) if name not in series or ends[period + 1] > ends[period]
            ]
            _check_times(name, measure, periods)
        if name == "mode" and measure.observed and not measure.is_new and plan.stage and plan.stage.town:
            message = "This measure has a share for each mode. Put the figures under a `sql` measure of one mode."
            raise InputError(message, ("measures", name, "observed"))
        for place, observed in enumerate(measure.observed):
            if observed.subgroup not in (labels := Subgroups(plan.groups, plan.people).labels):
                message = f"`groups` gives no subgroup {observed.subgroup!r}. {suggest(observed.subgroup, labels)}"
                raise InputError(message, ("measures", name, "observed", place, "subgroup"))


def _check_times(name: str, measure: MeasureSettings, times: list[int]) -> None:
    held = f"run from {times[0]} to {times[-1]}" if len(times) > 12 else f"are {', '.join(map(str, times))}"
    if measure.at not in (None, *times):
        raise InputError(f"This measure's times {held}.", ("measures", name, "at"))
    for place, observed in enumerate(measure.observed):
        if len(observed.values) > len(times):
            message = f"There are {len(observed.values)} values, but this measure's times {held}."
            raise InputError(message, ("measures", name, "observed", place, "values"))


def record_card(plan: Plan, name: str, tables: TableWriter, variance_ratios: Mapping[str, float]) -> None:
    measure, first = plan.study.measures[name], plan.study.arms[0]
    own = {
        table: tables.so_far(table).filter(pl.col("method") != "human", measure=name)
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
        _check_times(name, measure, times)
    time = times[-1] if measure.at is None else measure.at
    pairs = []
    for observed in measure.observed:
        table, rows = "effects" if observed.effect else "estimates", _observed_rows(observed, first, times, time)
        ends = {"low": pl.col("observed") - Z95 * observed.error, "high": pl.col("observed") + Z95 * observed.error}
        ends = ends if observed.error else {}
        tables.add(table, rows.with_columns(estimate="observed", measure=pl.lit(name), method=pl.lit("human"), **ends))
        if measure.norm and not observed.effect:
            rows = rows.filter((pl.col("arm") != first) | (pl.col("time") != times[0]) | (pl.col("subgroup") != "all"))
        if observed.same_population:
            pairs.append(own[table].filter(method=method).join(rows, [*_KEYS, "option"], maintain_order="left"))
    verdict, gap = unvalidated(_why_unchecked(measure)), None
    if pairs and (paired := pl.concat(pairs)).height:
        verdict, gap = judge_observed(paired, plan.study.match.daily)
    card = {"measure": name, "method": method, "arm": first, "time": time, "needs": measure.needs, "mean_error": gap}
    card["variance_ratio"] = variance_ratios.get(method)
    tables.add_rows("validity", [card | asdict(_with_needs(plan, measure, verdict, tables.so_far("validity")))])


def _observed_rows(observed: Observed, first: str, times: list[int], shown: int) -> pl.DataFrame:
    when = [shown] if len(observed.values) == 1 else times[: len(observed.values)]
    keys = {"arm": observed.arm or first, "subgroup": observed.subgroup, "option": "mean"}
    return pl.DataFrame(
        {"time": when, "observed": observed.values[: len(when)], "error": float(observed.error), **keys}
    )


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
    method = leading_method(cards["method"])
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
