"""The study's `scale` measures: each person's expected total over the rows of a matrix."""

from collections import defaultdict

import numpy as np
from scipy.optimize import brentq

from manyfolk.core.arrays import Floats
from manyfolk.engine.measures.averages import Averages
from manyfolk.features.survey.item_survey import ItemSurvey
from manyfolk.features.survey.keys import SurveyMeasure
from manyfolk.features.survey.plan import SurveyPlan
from manyfolk.predictors.methods import ANCHORED, BASELINE, CORRECTED, RAW, leading_method
from manyfolk.stats.logits import centred_logits, from_logits
from manyfolk.stats.replicates import across_replicates
from manyfolk.store.tables import Rows

_STEEPEST = 40.0
_ByRow = dict[str, dict[str, list[Floats]]]
"""Each replicate's probabilities [person, option], by the matrix's row and by arm."""


class Scale:
    """One `scale` measure. It collects the results of each row of its matrix, and then estimates their total."""

    def __init__(self, plan: SurveyPlan, name: str, settings: SurveyMeasure) -> None:
        self._plan, self._name, self._settings = plan, name, settings
        self._weights = plan.people["weight"].to_numpy()
        self._replicates_differ = False
        self._scores: dict[str, Floats] = {}
        self._answers: dict[tuple[str, int], _ByRow] = defaultdict(dict)
        """The rows' probabilities, by method and time."""
        self._redrawn: dict[tuple[str, int, str], list[Floats]] = defaultdict(list)
        """Redraws [redraw, subgroup] of each row's mean score, by method, time and arm."""
        self.variance_ratios: dict[str, float] = {}
        """The total's variance divided by the norm's, by method."""

    def take(self, survey: ItemSurvey) -> None:
        """Collects an item's results, if it is a row of this scale."""
        scheduled, item, arms = survey.scheduled, survey.item, self._plan.study.arms
        if scheduled.name != self._settings.scale:
            return
        self._replicates_differ = self._plan.copies(scheduled) > 1
        row = item.measure.removeprefix(f"{scheduled.name}.")
        values = np.array(item.values)
        if self._settings.lowest is not None:
            values += self._settings.lowest - values[0]
        self._scores[row] = scores = values[0] + values[-1] - values if row in self._settings.reversed else values
        for method in survey.methods:
            self._answers[method, scheduled.time][row] = {arm: survey.by_replicate(method, arm) for arm in arms}
            # Unless it leads, the raw model's error is in its replicates.
            if method == RAW and leading_method(survey.methods) != RAW:
                continue
            for arm in arms:
                self._redrawn[method, scheduled.time, arm].append(survey.redraws(method, arm).shares() @ scores)

    def estimates(self) -> Rows:
        arms, norm = self._plan.study.arms, self._settings.norm
        whole = {key: rows for key, rows in self._answers.items() if len(rows) == len(self._scores)}
        lines = [(method, method, time, rows, 0.0) for (method, time), rows in whole.items()]
        if norm and whole:
            lines = [line for line in lines if line[0] in (RAW, CORRECTED)]
            model = leading_method({RAW, *(line[0] for line in lines)})
            first = min(time for _, time in whole)
            for method, source in ((ANCHORED, model), (BASELINE, BASELINE)):
                if rows := whole.get((source, first)):
                    tilt = brentq(self._off_the_norm, -_STEEPEST, _STEEPEST, (rows,), xtol=1e-6)
                    lines += [(method, source, time, own, tilt) for (of, time), own in whole.items() if of == source]
                    if norm.sd:
                        self.variance_ratios[method] = self._variance(rows, tilt) / norm.sd**2
        for method, source, time, rows, tilt in lines:
            averages = Averages(self._plan.engine_plan, method)
            by_arm = {}
            for arm in arms:
                by_arm[arm] = found = averages.over_people(
                    self._totals(rows, arm, tilt)[0][:, :, None], self._replicates_differ
                )
                if self._redrawn[source, time, arm]:
                    redrawn = np.sum(self._redrawn[source, time, arm], axis=0)
                    if tilt:
                        # A norm fixes the first level and leaves the error in every change from it. Rows that are
                        # tilted towards one end vary less, and so move less.
                        level = np.sum(self._redrawn[source, first, arms[0]], axis=0)[:, :1]
                        spreads = [self._totals(rows, arm, own)[1].mean() for own in (tilt, 0)]
                        redrawn = (redrawn - level) * spreads[0] / spreads[1]
                    by_arm[arm] = found.widened(redrawn[:, : len(found.mean.value), None])
            yield from averages.rows([(self._name, "mean", time)], by_arm)

    def _totals(self, rows: _ByRow, arm: str, tilt: float) -> Floats:
        """The mean and the variance [2, replicate, person] of each total.

        `tilt` shifts every row towards high scores.
        """
        totals: Floats = np.zeros((2, 1, 1))
        for row, scores in self._scores.items():
            chances = np.array(rows[row][arm])
            if tilt:
                chances = from_logits(centred_logits(chances) + tilt * (scores - scores.mean()) / np.ptp(scores))
            mean = chances @ scores
            totals = totals + np.array([mean, chances @ scores**2 - mean**2])
        return totals

    def _mean(self, values: Floats) -> float:
        each = np.nan_to_num(values) @ self._weights / (~np.isnan(values) @ self._weights)
        return float(across_replicates(each, True, self._replicates_differ).value)

    def _off_the_norm(self, tilt: float, rows: _ByRow) -> float:
        assert self._settings.norm
        return self._mean(self._totals(rows, self._plan.study.arms[0], tilt)[0]) - self._settings.norm.mean

    def _variance(self, rows: _ByRow, tilt: float) -> float:
        """The variance of the totals that people would draw, if they drew each row independently."""
        means, variances = self._totals(rows, self._plan.study.arms[0], tilt)
        return self._mean(variances + np.square(means - self._mean(means)))
