"""Rankings and best-worst choices, by the logit model in which each option has a utility."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from manyfolk.core.arrays import Flags, Floats, Ints
from manyfolk.stats.uncertain import Uncertain

SHOWINGS = 3
"""How often a MaxDiff shows each option to each person."""
_SPREADS = 3.0, 0.5
"""The prior standard deviations of an option's utility, and of what an attribute's level adds to it."""
_TRIES = 200


@dataclass(frozen=True)
class Picks:
    """Choices of the best, or of the worst, among some options. A ranking is a pick from each set that is left."""

    respondent: Ints
    offered: Flags
    """[pick, option]"""
    picked: Ints
    sign: Floats
    """1 for a best, and -1 for a worst."""

    @classmethod
    def of_ranks(cls, ranks: Floats) -> Self:
        """From ranks [respondent, option]. An option with NaN comes after all that were ranked."""
        respondent, picked = np.nonzero(~np.isnan(ranks))
        offered = np.nan_to_num(ranks, nan=np.inf)[respondent] >= ranks[respondent, picked][:, None]
        return cls(respondent, offered, picked, np.ones(len(picked)))

    @classmethod
    def of_sets(cls, respondent: Ints, shown: Flags, best: Ints, worst: Ints) -> Self:
        """From a row for each set. The worst is picked from what the best leaves, and -1 is no pick."""
        rest = shown & (np.arange(shown.shape[1]) != best[:, None])
        picked, signs = np.concatenate([best, worst]), np.repeat([1.0, -1.0], len(best))
        made = picked >= 0
        return cls(np.tile(respondent, 2)[made], np.vstack([shown, rest])[made], picked[made], signs[made])

    def favourites(self, respondents: int) -> Ints:
        """The option that each respondent put ahead of most others, less those it was put behind, or -1."""
        wins = np.zeros((respondents, self.offered.shape[1]))
        np.add.at(wins, (self.respondent, self.picked), self.sign * self.offered.sum(axis=1))
        return np.where(np.bincount(self.respondent, minlength=respondents) > 0, wins.argmax(axis=1), -1)

    def chances(self, utilities: Floats) -> Floats:
        """[pick, option], from the utilities [respondent, option]."""
        return softmax(np.where(self.offered, self.sign[:, None] * utilities[self.respondent], -np.inf), axis=1)

    def slopes(self, chances: Floats, respondents: int) -> Floats:
        """[respondent, option]: the slope of each one's log likelihood in their utilities."""
        slopes = np.zeros((respondents, chances.shape[1]))
        np.add.at(slopes, self.respondent, self.sign[:, None] * (np.eye(chances.shape[1])[self.picked] - chances))
        return slopes


def preference_scores(picks: Picks, levels: Floats, weights: Floats) -> Floats:
    """[respondent, option]: scores whose mean in any group estimates its shares of preference. NaN is no pick.

    Each is the share that a logit on the `levels` [respondent, level] predicts, plus that respondent's influence on it.
    Every method for a single choice can take them in place of one, and they hold all of a respondent's picks.
    """
    count, options = len(levels), picks.offered.shape[1]
    answered = np.bincount(picks.respondent, minlength=count) > 0
    weights = weights * answered / max(weights[answered].mean(), 1e-300)
    design = np.column_stack([np.ones(count), levels - np.average(levels, axis=0, weights=weights)])
    precisions = np.repeat(np.power(_SPREADS, -2), [1, levels.shape[1]])[:, None]

    def loss(flat: Floats) -> tuple[float, Floats]:
        effects = flat.reshape(-1, options)
        chances = picks.chances(design @ effects)
        fit = weights[picks.respondent] @ np.log(chances[np.arange(len(chances)), picks.picked].clip(1e-300))
        slopes = design.T @ (weights[:, None] * picks.slopes(chances, count))
        return np.sum(precisions * effects**2) / 2 - fit, (precisions * effects - slopes).ravel()

    fitted = minimize(loss, np.zeros(design.shape[1] * options), jac=True, method="L-BFGS-B").x
    utilities = design @ fitted.reshape(-1, options)
    chances = picks.chances(utilities)
    weighted = weights[picks.respondent, None] * chances
    information = (np.diag(weighted.sum(axis=0)) - weighted.T @ chances) / weights.sum()
    steps = picks.slopes(chances, count) @ np.linalg.pinv(information, 1e-6, hermitian=True)
    shares = softmax(utilities, axis=1)
    scores = shares * (1 + steps - np.sum(shares * steps, axis=1, keepdims=True))
    return np.where(answered[:, None], scores, np.nan)


def utilities_of(shares: Uncertain) -> Uncertain:
    """The logs of shares [subgroup, option], centred on zero."""
    least = shares.value.clip(0.01 / shares.value.shape[1])

    def centred(values: Floats) -> Floats:
        return values - values.mean(axis=-1, keepdims=True)

    return Uncertain(centred(np.log(least)), {source: centred(own / least) for source, own in shares.errors.items()})


def balanced_sets(options: int, size: int, random: np.random.Generator) -> Ints:
    """[set, place]: sets of different options, in which every option is shown as often, to within one.

    Each set takes the options that were shown least, and of those the ones that have met each other least.
    """
    count = 1 if size == options else -(-SHOWINGS * options // size)
    best, least = np.empty((count, size), int), np.inf
    for _ in range(_TRIES // options + 1):
        met, sets = np.zeros((options, options)), np.empty((count, size), int)
        for own in sets:
            for place in range(size):
                cost = met.diagonal() * size * count + met[own[:place]].sum(axis=0) + random.random(options)
                cost[own[:place]] = np.inf
                own[place] = cost.argmin()
            met[np.ix_(own, own)] += 1
        if (unevenness := np.square(met).sum()) < least:
            best, least = sets, unevenness
    return random.permuted(best, axis=1)
