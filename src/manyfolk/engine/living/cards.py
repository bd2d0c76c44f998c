"""Sets the first arm's ordinary days against held-out respondents."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import polars as pl

from manyfolk.core.clock import day_of
from manyfolk.engine.living.measures import completed_trips
from manyfolk.engine.living.methods import Methods
from manyfolk.engine.plan import Plan
from manyfolk.methods.questions import Item
from manyfolk.store.parts import Parts
from manyfolk.store.tables import SCHEMAS
from manyfolk.validity.card import Verdict, judge, unvalidated
from manyfolk.validity.moments import moment_scores
from manyfolk.validity.uncertain import Z95
from manyfolk.worlds.life import Course
from manyfolk.worlds.town.anchors.checks import CHECKED, Moments
from manyfolk.worlds.town.anchors.strata import STRATA, strata_of

_SCALES = {"departure_hour": 5.0}
"""A gap counts as a share of the humans' mean, but for a time of day, of this many hours."""
Row = dict[str, Any]


def cards(
    plan: Plan, histories: Mapping[Course, Parts], measures: Sequence[str], methods: Methods
) -> Iterator[tuple[str, pl.DataFrame]]:
    assert plan.stage
    stage, study, arm = plan.stage, plan.study, plan.study.arms[0]
    by_method: dict[str, list[Parts]] = {}
    for course, parts in histories.items():
        if course.arm == arm:
            by_method.setdefault(course.method, []).append(parts)
    changes = [
        time for step, time in zip(study.steps, study.times, strict=False) if step.intervenes and step.happens_in(arm)
    ]
    ordinary = range(day_of(min([stage.calendar.end, *changes])))
    rows: list[Row] = []
    if town := stage.town:
        weights = plan.people["weight"].to_numpy()
        shares = np.bincount(strata_of(plan.population.table), weights, STRATA) / weights.sum()
        for day_type in dict.fromkeys(map(town.site.day_type, ordinary)):
            days = [day for day in ordinary if town.site.day_type(day) == day_type]
            for measure in CHECKED:
                if human := town.site.anchors.checks.moments(measure, day_type, shares):
                    keys = {"measure": measure, "arm": arm, "time": days[0]}
                    rows += [keys | row for row in _scored(plan, by_method, measure, days, human)]
                    yield "estimates", pl.DataFrame([keys | _estimate(human)])
    # The study's own measures get their cards later.
    scored = {row["measure"] for row in rows} | study.measures.keys()
    for measure in [
        name for name in dict.fromkeys([*measures, *([*CHECKED, "mode"] if town else [])]) if name not in scored
    ]:
        why = (
            "the first arm has no whole, ordinary day"
            if town and measure in CHECKED and not ordinary
            else "there are no human data on it"
        )
        rows += [
            {"measure": measure, "arm": arm, "time": 0, "method": method, **asdict(unvalidated(why))}
            for history in by_method
            if (method := methods.in_history(history, measure))
        ]
    yield "validity", pl.DataFrame([row | {"needs": "mean"} for row in rows], SCHEMAS["validity"])


def _estimate(human: Moments) -> Row:
    half = Z95 * human.mean_error
    keys = {"option": "mean", "subgroup": "all", "method": "human", "n_human": human.respondents, "extrapolated": False}
    return keys | {"estimate": human.mean, "low": human.mean - half, "high": human.mean + half}


def _scored(
    plan: Plan, by_method: Mapping[str, list[Parts]], measure: str, days: Sequence[int], human: Moments
) -> Iterator[Row]:
    weights, match = plan.people["weight"].to_numpy(), plan.study.match
    item = Item(measure, ("",), ("", ""), (0, 1), "mean")
    for method, histories in by_method.items():
        sums = np.zeros(3)
        for parts in histories:
            for day in days:
                table = parts.read("days", day)
                table = table if table is not None and measure in table.columns else completed_trips(parts, day)
                values = table[measure].to_numpy().astype(float)
                sums += [weights[table["person"].to_numpy()] @ values**power for power in range(3)]
        if not sums[0]:
            continue
        mean, people = sums[1] / sums[0], weights.sum() ** 2 / np.square(weights).sum()
        scores = moment_scores(mean, sums[2] / sums[0] - mean**2, people, human, _SCALES.get(measure, human.mean or 1))
        verdict = judge(scores, item, match.model_copy(update={"mean": match.daily}))
        if why := _elsewhere(plan):
            verdict = unvalidated(why)
        elif verdict.claim == "inconclusive" and people < human.respondents:
            verdict = Verdict(
                "inconclusive", verdict.answers_question, "Too close to call. More simulated people would help."
            )
        ratio = scores.variance_ratio
        row = {"method": method, **asdict(verdict), "n_scoring": human.respondents, "mean_error": scores.fold_error}
        if ratio:
            row |= {"variance_ratio": ratio.value, "variance_low": ratio.low, "variance_high": ratio.high}
        yield row


def _elsewhere(plan: Plan) -> str | None:
    """Why the surveys say nothing of this town, if they do not."""
    assert plan.stage and plan.stage.town
    site = plan.stage.town.site
    abroad = not site.settings.country.startswith("US") or (site.settings.map and site.map.projection.lon > -60)
    if site.settings.diaries or (plan.study.people.is_us_adults and not abroad):
        return None
    return f"the surveys are of US adults, and {'this town is elsewhere' if abroad else 'these people may be others'}"
