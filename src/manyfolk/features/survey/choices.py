"""Each person's whole ranking, or their best and worst in each set of a MaxDiff: `choices` and `designs`."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.randomness import uniform
from manyfolk.features.survey.maxdiff import VERSIONS, design_of
from manyfolk.features.survey.plan import SurveyPlan
from manyfolk.features.survey.script import DrawnAnswers, ScheduledQuestion
from manyfolk.stats.items import Item
from manyfolk.store.tables import Rows


def preference_rows(
    plan: SurveyPlan, scheduled: ScheduledQuestion, item: Item, by_arm: Mapping[str, Floats], drawn: DrawnAnswers
) -> Rows:
    """Draws choices from each person's shares of preference. Their drawn answer is the option that they put first."""
    options, people, copies = pl.Series(item.options), plan.people["person"].to_numpy(), plan.copies(scheduled)
    design = design_of(scheduled.name, scheduled.question) if scheduled.question.type == "maxdiff" else None
    if design is not None and scheduled is next(own for own in plan.script.schedule if own.name == scheduled.name):
        version, number, _ = np.indices(design.shape).reshape(3, -1) + 1
        rows = pl.DataFrame({"version": version, "set": number, "option": options.gather(design.ravel())})
        yield "designs", rows.with_columns(measure=pl.lit(item.measure))
    for arm, probabilities in by_arm.items():
        for replicate, first in enumerate(drawn[arm, item.measure, scheduled.time]):
            ids, key = people[first >= 0], (plan.study.seed, item.measure, scheduled.time, replicate)
            utilities = np.log(np.split(probabilities, copies)[replicate % copies][first >= 0].clip(1e-12))
            labels = {"measure": pl.lit(item.measure), "arm": pl.lit(arm), "time": pl.lit(scheduled.time)}
            noisy = utilities + _gumbel(ids, len(options), *key)
            noisy[np.arange(len(ids)), first[first >= 0]] = np.inf
            if design is None:
                sets = [(np.tile(np.arange(len(options)), (len(ids), 1)), (-noisy).argsort().argsort() + 1.0)]
            else:
                shown = design[ids % VERSIONS].swapaxes(0, 1)
                sets = [(own, _best_and_worst(utilities, noisy, own, ids, *key, at)) for at, own in enumerate(shown)]
            for place, (offered, ranks) in enumerate(sets, 1):
                rows = pl.DataFrame({"person": ids.repeat(offered.shape[1]), "option": options.gather(offered.ravel())})
                rank = pl.Series(ranks.ravel(), nan_to_null=True)
                yield "choices", rows.with_columns(**labels, replicate=replicate, set=place, rank=rank)


def _best_and_worst(utilities: Floats, order: Floats, shown: Ints, people: Ints, *key: str | int) -> Floats:
    """[person, place]: 1 for the best of a set, its size for the worst, and NaN between.

    The best follows each person's one `order` of all the options, so that it agrees with their answer.
    """
    own, rows, size = np.take_along_axis(utilities, shown, axis=1), np.arange(len(people)), shown.shape[1]
    ranks = np.full(shown.shape, np.nan)
    ranks[rows, np.take_along_axis(order, shown, axis=1).argmax(axis=1)] = 1
    ranks[rows, np.where(ranks == 1, -np.inf, _gumbel(people, size, *key, "worst") - own).argmax(axis=1)] = size
    return ranks


def _gumbel(people: Ints, count: int, *key: str | int) -> Floats:
    draws = np.column_stack([uniform(people, "choice", *key, place) for place in range(count)])
    return -np.log(-np.log(draws.clip(1e-300)))
