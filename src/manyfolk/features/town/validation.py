"""Compares the first arm's ordinary days with those of held-out survey respondents."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict

import numpy as np

from manyfolk.core.clock import day_of
from manyfolk.engine.feature import Validation
from manyfolk.engine.plan import Plan
from manyfolk.engine.simulation.output import SimulationOutput
from manyfolk.features.town.base_rates.checks import CHECKED
from manyfolk.features.town.base_rates.strata import STRATA, strata_of
from manyfolk.features.town.site import Site
from manyfolk.features.town.trip_measures import completed_trips
from manyfolk.predictors.methods import HUMAN
from manyfolk.stats.card import NO_HUMAN_DATA, Verdict, judge, unvalidated
from manyfolk.stats.items import Item
from manyfolk.stats.moments import Moments, moment_scores
from manyfolk.stats.uncertain import Z95
from manyfolk.store.parts import Parts
from manyfolk.store.tables import Row

_SCALES = {"departure_hour": 5.0}
"""The unit in which a gap in a time of day is measured, in hours. Other gaps are shares of the humans' mean."""


def validate_days(plan: Plan, site: Site, output: SimulationOutput) -> Validation:
    """Scores each measure that the surveys check, on the days before anything is done to the first arm."""
    assert plan.setup
    study, arm = plan.study, plan.study.arms[0]
    times = zip(study.steps, study.times, strict=False)
    changes = [time for step, time in times if step.intervenes and step.happens_in(arm)]
    untreated = range(day_of(min([plan.setup.calendar.end, *changes])))
    ordinary = [day for day in untreated if not site.holiday(day) and day not in output.broken.get(arm, ())]
    weights = plan.people["weight"].to_numpy()
    shares = np.bincount(strata_of(plan.population.table), weights, STRATA) / weights.sum()
    estimates, cards = [], []
    for day_type in dict.fromkeys(map(site.day_type, ordinary)):
        days = [day for day in ordinary if site.day_type(day) == day_type]
        for measure in CHECKED:
            if human := site.base_rates.checks.moments(measure, day_type, shares):
                keys = {"measure": measure, "arm": arm, "time": days[0]}
                cards += [keys | row for row in _scored(plan, site, output.by_method(arm), measure, days, human)]
                estimates.append(keys | _human_estimate(human))
    why = NO_HUMAN_DATA if ordinary else "the first arm has no whole, ordinary day"
    return Validation(estimates, cards, dict.fromkeys(CHECKED, why) | {"mode": NO_HUMAN_DATA})


def _human_estimate(human: Moments) -> Row:
    """The humans' mean and its 95% interval, as part of a row of the table `estimates`."""
    half = Z95 * human.mean_error
    keys = {"option": "mean", "subgroup": "all", "method": HUMAN, "n_human": human.respondents, "extrapolated": False}
    return keys | {"estimate": human.mean, "low": human.mean - half, "high": human.mean + half}


def _scored(
    plan: Plan, site: Site, by_method: Mapping[str, list[Parts]], measure: str, days: Sequence[int], human: Moments
) -> Iterator[Row]:
    """For each method, the card's row that compares the mean and variance of a measure with the humans'."""
    weights = plan.people["weight"].to_numpy()
    match = plan.study.match
    item = Item(measure, ("",), ("", ""), (0, 1), "mean")
    for method, replicates in by_method.items():
        sums = np.zeros(3)
        for parts in replicates:
            for day in days:
                table = parts.read("days", day)
                if table is None or measure not in table.columns:
                    table = completed_trips(parts, day)
                values = table[measure].to_numpy().astype(float)
                sums += [weights[table["person"].to_numpy()] @ values**power for power in range(3)]
        if not sums[0]:
            continue
        mean = sums[1] / sums[0]
        people = weights.sum() ** 2 / np.square(weights).sum()
        scores = moment_scores(mean, sums[2] / sums[0] - mean**2, people, human, _SCALES.get(measure, human.mean or 1))
        verdict = judge(scores, item, match.model_copy(update={"mean": match.daily}))
        if why := _why_unvalidated(plan, site):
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


def _why_unvalidated(plan: Plan, site: Site) -> str | None:
    """The reason why the US surveys cannot validate this town, or None if they can."""
    abroad = not site.settings.country.startswith("US") or (site.settings.map and site.map.projection.lon > -60)
    if site.settings.diaries or (plan.study.people.is_us_adults and not abroad):
        return None
    return f"the surveys are of US adults, and {'this town is elsewhere' if abroad else 'these people may be others'}"
