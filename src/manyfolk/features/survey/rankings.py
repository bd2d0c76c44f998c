"""A message test: the rows of `rankings` and `contrasts`, for an item on which several arms heard different things."""

import re
from collections.abc import Iterator, Mapping
from itertools import permutations

import numpy as np
import polars as pl

from manyfolk.features.survey.measurement import ItemEstimate, Measurement
from manyfolk.stats.items import Item
from manyfolk.stats.ranking import Contest, covariance_of
from manyfolk.stats.uncertain import Z95

TOLERANCE = 0.01
"""A message within this share of people, or of a scale's range, of the best is taken to be as good."""
_NEGATIVE = re.compile(r"(?i)\b(dis\w+|un\w+|oppose\w*|not?|never|poor|bad|worse|negative|against)\b")


def goal_of(item: Item, given: str | None) -> str:
    """The answer that messages are meant to raise: the first option, or a scale's top unless that is negative."""
    if given in item.options:
        return given
    first, last = item.options[0], item.options[-1]
    return last if item.values and not (_NEGATIVE.search(last) and not _NEGATIVE.search(first)) else first


def rank_messages(
    measurement: Measurement, method: str, by_arm: Mapping[str, ItemEstimate]
) -> Iterator[tuple[str, pl.DataFrame]]:
    """One method's rows of `rankings` and `contrasts`, each with its table's name."""
    item, study, arms = measurement.item, measurement.plan.study, list(by_arm)
    messages = np.flatnonzero([measurement.heard[arm].any() for arm in arms])
    if len(messages) < 2:
        return
    goal = goal_of(item, measurement.scheduled.question.goal)
    outcome = "mean" if item.values else goal
    scores = item.to_outcomes()[:, item.outcomes.index(outcome)]
    overall = [own.shares.map(lambda shares: shares[..., 0, :] @ scores) for own in by_arm.values()]
    means, covariance = np.array([own.value for own in overall]), covariance_of(overall)
    variances = covariance.diagonal()
    halves = Z95 * np.sqrt((variances[:, None] + variances - 2 * covariance).clip(0))
    labels = {"measure": item.measure, "option": outcome, "time": measurement.scheduled.time, "method": method}

    def against(arm: int, reference: int) -> dict[str, object]:
        effect, half, reach = means[arm] - means[reference], halves[arm, reference], np.ptp(scores)
        ends = {"low": max(effect - half, -reach), "high": min(effect + half, reach)}
        return labels | {"arm": arms[arm], "estimate": effect} | ends

    yield (
        "contrasts",
        pl.DataFrame([against(a, b) | {"reference": arms[b]} for a, b in permutations(range(len(arms)), 2)]),
    )

    sign = -1 if item.values and item.values[item.options.index(goal)] < np.mean(item.values) else 1
    contest = Contest(sign * means[messages], covariance[np.ix_(messages, messages)], study.seed)
    tolerance, shares = TOLERANCE * float(np.ptp(scores)), by_arm[arms[messages[0]]].shares.value[0]
    shortlist = contest.shortlist(tolerance)
    # An answer that a model takes for certain may not be, so it counts for at least that of one in ten people.
    variance = max(shares @ scores**2 - (shares @ scores) ** 2, 0.36 * scores.var())
    humans = contest.humans_needed(shortlist, variance, tolerance)
    rounded = contest.means.round(9)
    rows = [
        against(messages[place], 0)
        | {"goal": goal, "rank": 1 + int(np.sum(rounded > rounded[place])), "chance_best": contest.chances[place]}
        | {"humans_to_field": humans if place in shortlist else 0}
        for place in np.argsort(-rounded, kind="stable")
    ]
    yield "rankings", pl.DataFrame(rows)
