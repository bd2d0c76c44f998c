"""Checks that people's drawn answers correlate across items as the humans' answers do."""

from itertools import combinations

import numpy as np
from scipy.special import ndtri

from manyfolk.core.arrays import Floats
from manyfolk.features.survey.answers import SurveyAnswers
from manyfolk.features.survey.humans.pairs import HumanPairs
from manyfolk.features.survey.plan import SurveyPlan
from manyfolk.stats.card import Correlation
from manyfolk.stats.crosstab import Crosstab
from manyfolk.stats.items import Item

_MOST_PEOPLE = 50_000


def worst_correlations(plan: SurveyPlan, answers: SurveyAnswers) -> dict[tuple[str, int], Correlation]:
    """For each measure and time, its correlation with another item that most surely differs from the humans'."""
    study = plan.study
    if not (plan.humans and study.humans):
        return {}
    pairs = HumanPairs(plan.humans, study.humans, study.seed, scoring=True)
    occasions = [answers.traits.surveyed.get(name) for name in pairs.humans]
    asked = [occasion for occasion in occasions if occasion and occasion in answers.methods]
    found: dict[tuple[str, int], list[tuple[str, Floats]]] = {own: [] for own in asked}
    rows = slice(None, None, -(-plan.people.height // _MOST_PEOPLE))
    weights = plan.people["weight"].to_numpy()[rows]
    for first, second in combinations(asked, 2):
        items = [study.items[measure] for measure, _ in (first, second)]
        one, other = (answers.drawn_answers[study.arms[0], *own][0, rows] for own in (first, second))
        both = (one >= 0) & (other >= 0)
        if both.any() and (humans := pairs.crosstab(first[0], second[0])):
            chosen = (np.eye(len(item.options))[own[both]] for item, own in zip(items, (one, other), strict=True))
            people = Crosstab.of(next(chosen), next(chosen), weights[both])
            scores = [_scores(item) for item in items]
            simulated, real = (own.correlations(*scores).ravel() for own in (people, humans))
            errors = np.sqrt((1 - simulated**2).clip(0) / people.size + (1 - real**2).clip(0) / humans.size)
            found[first].append((second[0], np.array([simulated, real, errors])))
            found[second].append((first[0], np.array([simulated, real, errors])))
    return {own: _worst(each) for own, each in found.items() if each}


def _scores(item: Item) -> Floats:
    """The numbers [option, score] to correlate: a scale's values, or else an indicator for each option."""
    if item.values or len(item.options) == 2:
        return np.array(item.values or (1, 0), dtype=float)[:, None]
    return np.eye(len(item.options))


def _worst(found: list[tuple[str, Floats]]) -> Correlation:
    """The correlation whose gap has the largest lower bound. Each array holds the simulated, the real and the error."""
    others = [other for other, cells in found for _ in cells.T]
    simulated, real, errors = np.hstack([cells for _, cells in found])
    # Bonferroni's bound, since the worst of many gaps is large by chance.
    gaps = np.abs(simulated - real)
    least = gaps - ndtri(1 - 0.05 / len(others)) * errors
    place = int(least.argmax())
    return Correlation(
        others[place], float(simulated[place]), float(real[place]), float(least[place]), float(gaps.max())
    )
