"""Scores each method of a measurement on humans who did not help to fit it, and fills in its card."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.randomness import generator
from manyfolk.features.survey.measurement import Measurement
from manyfolk.stats.anchoring import Anchor
from manyfolk.stats.assessed import Assessed
from manyfolk.stats.card import Verdict, judge, unvalidated
from manyfolk.stats.scores import Fold, Scores, largest, score
from manyfolk.stats.subgroups import Subgroups

Splits = Sequence[tuple[Ints, Ints]]
"""Pairs of row numbers of the humans: those who fit an estimate, and those who score it."""


class Assessment:
    """Scores one item's estimates against held-out humans, in the first arm that has any."""

    def __init__(self, measurement: Measurement, splits: Splits) -> None:
        self._measurement = measurement
        everyone = np.arange(len(measurement.humans))
        arms = measurement.plan.study.arms
        self.arm = next((arm for arm in arms if len(measurement.in_arm(everyone, arm)) > 1), arms[0])
        in_arm = [(fitting, measurement.in_arm(scoring, self.arm)) for fitting, scoring in splits]
        self._splits = [(fitting, scoring) for fitting, scoring in in_arm if len(scoring)]
        self.possible = sum(len(scoring) for _, scoring in self._splits) > 1
        self.folds = len(self._splits) if self.possible else 0
        self._groupings = measurement.scoring_groups() if self.possible else []

    def raw(self, probabilities: Floats) -> Assessed:
        """Scores probabilities that no human helped to fit, against all the folds together."""
        predicted = [groups.means(probabilities) for groups in self._groupings]
        scorers = [scoring for _, scoring in self._splits]
        scores = self._score([predicted], [np.concatenate(scorers)])
        if len(scorers) > 1:
            # The subgroup error is compared with the baseline's, so it must carry the same folds' noise.
            scores = replace(scores, subgroup_error=self._score([predicted] * len(scorers), scorers).subgroup_error)
        return Assessed(scores)

    def fitted(self, whole: Anchor, probabilities: Floats, advance: Callable[[int], None]) -> Assessed:
        """Scores a fitted method by refitting it in each fold. `advance` reports progress after each."""
        measurement, sample = self._measurement, self._measurement.sample
        rows = measurement.arm_rows[self.arm][sample.rows]
        sampled = [groups.of(sample.rows, sample.weights) for groups in self._groupings]
        # Folds are predicted on a sample of the people, and corrected by how far that sample misses for the whole fit.
        corrections = [
            groups.means(probabilities) - some.means(probabilities[sample.rows])
            for groups, some in zip(self._groupings, sampled, strict=True)
        ]
        predictions, residuals = [], []
        for fitting, scoring in self._splits:
            anchor = whole if len(fitting) == len(whole.weights) else measurement.fit(fitting, whole.uses_model)
            predicted = anchor.probabilities(rows)
            predictions.append([some.means(predicted) + by for some, by in zip(sampled, corrections, strict=True)])
            residuals.append(
                measurement.humans.answers[scoring] - anchor.probabilities(measurement.evidence.humans[scoring])
            )
            advance(1)
        scorers = [scoring for _, scoring in self._splits]
        weights = measurement.evidence.humans.weights[np.concatenate(scorers)]
        missed = np.concatenate(residuals)
        missed = missed @ np.array(measurement.item.values)[:, None] if measurement.item.values else missed
        variance = np.average((missed - np.average(missed, axis=0, weights=weights)) ** 2, axis=0, weights=weights)
        return Assessed(self._score(predictions, scorers), float(variance.sum()))

    def verdict(self, assessed: Assessed | None) -> Verdict:
        """The claim that a method's scores allow, or the reason why it is unvalidated."""
        plan = self._measurement.plan
        if not plan.humans or plan.humans_for(self._measurement.item) is None:
            return unvalidated("there are no human answers to this question")
        if assessed is None:
            return unvalidated("no humans answered it having heard what these people had heard")
        if plan.humans.elsewhere:
            return unvalidated(f"there are human answers, but {plan.humans.elsewhere}")
        return judge(assessed.scores, self._measurement.item, plan.study.match)

    def _score(self, predictions: Sequence[Sequence[Floats]], scorers: Sequence[Ints]) -> Scores:
        """Scores the predicted shares, given for each fold and grouping, against each fold's scoring humans."""
        by_grouping = zip(self._groupings, zip(*predictions, strict=True), strict=True)
        testing, *reported = (self._score_in(groups, predicted, scorers) for groups, predicted in by_grouping)
        if not reported:
            return testing
        gaps = [scores.subgroup_gap for scores in (testing, *reported) if scores.subgroup_gap]
        return replace(testing, subgroup_error=reported[0].subgroup_error, subgroup_gap=largest(gaps) if gaps else None)

    def _score_in(self, groups: Subgroups, predictions: Sequence[Floats], scorers: Sequence[Ints]) -> Scores:
        humans = self._measurement.humans

        def fold(predicted: Floats, rows: Ints) -> Fold:
            return Fold(predicted, humans.answers[rows], Subgroups(groups.attributes, humans.table[rows]))

        folds = [fold(*pair) for pair in zip(predictions, scorers, strict=True)]
        return score(folds, fold(np.mean(predictions, axis=0), np.concatenate(scorers)), self._measurement.item.values)


def trust_columns(
    anchor: Anchor, score_scale: float, weight: float, assessed: Assessed | None, baseline: Assessed | None, seed: int
) -> dict[str, Any]:
    """The columns of `validity` that give the model's fitted weights, and how many humans it was worth.

    The model's response already had `weight` when the anchor was given it.
    """
    differences, response = np.multiply(anchor.model_weights(), (1, weight))
    columns: dict[str, Any] = {"model_weight": float(differences) / score_scale, "response_weight": float(response)}
    if anchor.response_fitted:
        draws = anchor.draws(anchor.normals(400, generator(seed, "trust")))
        low, high = np.quantile(anchor.model_weights(draws)[1] * weight, [0.025, 0.975])
        columns |= {"response_low": float(low), "response_high": float(high)}
    if assessed and baseline and assessed.residual_variance and baseline.residual_variance:
        # How many more humans the baseline would need to get an equally narrow prediction-powered interval.
        ratio = baseline.residual_variance / assessed.residual_variance
        columns["humans_worth"] = anchor.prior_worth + max(0.0, len(anchor.weights) * (ratio - 1))
    return columns
