"""Estimates one item at one time by each method: raw, corrected, anchored, baseline and human."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.engine.plan import MOST_GROUP_LEVELS
from manyfolk.features.survey.bases import Base
from manyfolk.features.survey.correcting import CorrectedAnswers, model_answers, with_effect_error
from manyfolk.features.survey.humans.humans import Humans
from manyfolk.features.survey.plan import SurveyPlan
from manyfolk.features.survey.polling import ModelAnswers
from manyfolk.features.survey.script import ScheduledQuestion, answer_column
from manyfolk.people.attributes import Attribute
from manyfolk.people.vocabulary import LEVELS, attribute_named
from manyfolk.predictors.calibrated.axes import columns_for
from manyfolk.predictors.prompted import Sensitivity
from manyfolk.stats.anchoring import Anchor
from manyfolk.stats.contrasts import Contrasts
from manyfolk.stats.evidence import Evidence
from manyfolk.stats.fitted import FittedShares
from manyfolk.stats.items import Item
from manyfolk.stats.logits import centred_logits
from manyfolk.stats.prior import PriorShares
from manyfolk.stats.responses import errors_of
from manyfolk.stats.shares import human_estimate
from manyfolk.stats.subgroups import Subgroups
from manyfolk.stats.terms import Terms
from manyfolk.stats.uncertain import Uncertain

_MOST_LEVELS_TO_TEST = 12
_RAKINGS = 25


@dataclass(frozen=True)
class ItemEstimate:
    """One method's estimate of one item in one arm."""

    shares: Uncertain
    """The share [subgroup, option] giving each answer."""
    humans: Ints
    """For each subgroup, how many humans in this arm lie behind the estimate."""
    probabilities: Floats | None = None
    """Each person's answer probabilities [row, option]. The humans' own estimate has none."""


class Measurement:
    """Joins one item's people, humans and model answers, and makes each method's estimate from them.

    Its subgroups are the study's groups, then the values of each pipe, the levels of each factor, and those of pairs of
    factors.
    """

    def __init__(
        self,
        plan: SurveyPlan,
        scheduled: ScheduledQuestion,
        item: Item,
        rows: pl.DataFrame,
        polled: ModelAnswers | None,
        corrected: CorrectedAnswers | None,
        bases: Mapping[str, Base] = {},
    ) -> None:
        self.plan, self.scheduled, self.item, self.polled, self.corrected = plan, scheduled, item, polled, corrected
        self._seed, self._rows, self.bases = plan.study.seed, rows, bases
        pipes = [
            Attribute(name, scheduled.pipes[name]) for name in scheduled.own_pipes if name in scheduled.logic.piped
        ]
        self.factors = [Attribute(name, levels) for name, levels in scheduled.factors.items()]
        self.factor_terms = plan.factor_terms(scheduled, item)
        crossed = [attribute for term in self.factor_terms if len(term.factors) > 1 for attribute, _ in term.uses]
        self.groups = Subgroups([*plan.groups, *pipes, *self.factors, *crossed], rows)
        self.reported = self.groups.labels[: 1 + sum(own.missing for own in (*plan.groups, *pipes))]
        """The labels of the subgroups that `estimates` has."""
        self.groups_in = dict.fromkeys(plan.study.arms, self.groups) | {
            arm: Subgroups(self.groups.attributes, base.rows, self.groups.weights * base.asked)
            for arm, base in bases.items()
        }
        """Each arm's subgroups, of those who are asked there."""
        self.humans = self._usable_humans()
        shared = [a for a in plan.covariates if a in plan.groups or a.name in self.humans.table.columns]
        shared += [own for own in pipes if own.name in self.humans.table.columns]
        self.sample = self.groups.sample(self._seed)
        self._contrasts = Contrasts.of(len(item.options), ordered=item.values is not None)
        self._terms = Terms([*shared, *self.factors], rows, self.groups.weights, len(plan.script.tells))
        self.evidence = Evidence(rows, self.sample, self.humans.table, self._terms, self._contrasts)
        self._prior: PriorShares | None = None
        in_arms: dict[str, Floats | None] = {}
        if len(self.humans) and (corrected or (polled and polled.neutral)):
            neutral, in_arms = model_answers(polled, corrected)
            self._add_model(neutral)
        self.heard = {arm: plan.heard(scheduled, arm) for arm in plan.study.arms}
        self.arm_rows = {arm: self.evidence.in_arm(heard, in_arms.get(arm)) for arm, heard in self.heard.items()}
        if self.humans.arms is not None:
            arms = list(zip(self.heard.values(), self.arm_rows.values(), strict=True))
            self.evidence.add_arms(self.humans.arms, plan.heard_by(self.humans, scheduled), arms)

    def fit(self, humans: Ints, model: bool) -> Anchor:
        """Fits the regression to these rows of the humans, with or without the model's answers as a predictor."""
        people = self.sample.of(self.evidence.neutral)
        rows, answers = self.evidence.humans[humans], self.humans.answers[humans]
        distance = self.plan.humans.distance if self.plan.humans else 0
        trust, doubt = self.plan.effects, None
        if trust and self.plan.weighs_effects(self.scheduled):
            doubt = trust.weight_error / max(trust.weight, 0.05)
        return Anchor(self._terms, self._contrasts, rows, answers, people, model, distance, self._prior, doubt)

    def shares_by(self, anchor: Anchor) -> FittedShares:
        return FittedShares(anchor, self.evidence.neutral, self.groups, self.sample, self._seed)

    def in_arm(self, humans: Ints, arm: str) -> Ints:
        """The rows of these humans who were in the arm. Humans with no arm belong to any in which nothing was heard."""
        if self.humans.arms is not None:
            return humans[self.humans.arms[humans] == self.plan.study.arms.index(arm)]
        return humans[:0] if self.heard[arm].any() or self.plan.is_reworded(self.scheduled, arm) else humans

    def raw(self, arm: str) -> tuple[ItemEstimate, Sensitivity]:
        assert self.polled
        shares, sensitivity = self.polled.arms[arm].shares_and_sensitivity(self.groups_in[arm], self._seed)
        nobody = np.zeros(len(self.groups.labels), dtype=int)
        return self._as_shown(ItemEstimate(shares, nobody, self.polled.arms[arm].probabilities), arm), sensitivity

    def predicted(self, arm: str) -> ItemEstimate:
        """The corrected estimate, which needs no humans."""
        assert self.corrected
        shares = self.corrected.shares(arm, self.groups_in[arm], self._seed)
        nobody = np.zeros(len(self.groups.labels), dtype=int)
        return self._as_shown(ItemEstimate(shares, nobody, self.corrected.arms[arm]), arm)

    def fitted(self, fit: FittedShares, humans: Ints, arm: str) -> ItemEstimate:
        """The estimate in one arm from a regression that was fitted to these rows of the humans."""
        anchor, rows, groups = fit.anchor, self.arm_rows[arm], self.groups_in[arm]
        shares, probabilities = fit.estimate(rows, groups)
        if anchor.uses_model and not anchor.response_fitted:
            shares = with_effect_error(shares, self.polled, self.corrected, arm, probabilities, groups, self._seed)
        if anchor.uses_model and self.corrected:
            known = all(factor.name in self.humans.table.columns for factor in self.factors)
            doubts = () if known else self.corrected.factor_doubts
            shares += Uncertain(np.zeros_like(shares.value), errors_of(doubts, probabilities, groups, self._seed))
        counts = self._human_groups(self.in_arm(humans, arm)).counts
        return self._as_shown(ItemEstimate(shares, counts, probabilities), arm, same_level=True)

    def human(self, humans: Ints, arm: str) -> ItemEstimate:
        """The estimate from these humans' answers alone."""
        groups = self._human_groups(humans)
        return ItemEstimate(human_estimate(self.humans.answers[humans], groups, arm), groups.counts)

    def scoring_groups(self) -> list[Subgroups]:
        """The subgroups that test the claim, which do not depend on the study's groups, and then the study's own."""
        known = [a for a in self.plan.covariates if a.name in self.humans.table.columns]
        described = self.plan.population.describe
        own = [a for a in self.plan.groups if a in known]
        usual = [a for a in known if a.name in described or a.name in LEVELS or attribute_named(a.name)]
        testing = [attribute for attribute in usual if attribute.missing <= _MOST_LEVELS_TO_TEST] or own
        return [Subgroups(attributes, self._rows) for attributes in ([testing, own] if own else [testing])]

    def _as_shown(self, estimate: ItemEstimate, arm: str, same_level: bool = False) -> ItemEstimate:
        """Shares each person's chances among the options that they see.

        Humans saw only their own options too, so an estimate that was fitted to them keeps the `same_level`.
        """
        base, groups = self.bases.get(arm), self.groups_in[arm]
        if base is None or base.shown is None or not base.asked.any():
            return estimate
        assert estimate.probabilities is not None
        chances = estimate.probabilities.clip(1e-9) * base.shown
        chances /= chances.sum(axis=1, keepdims=True)
        for _ in range(_RAKINGS * same_level):
            chances *= (estimate.shares.value[0] / groups.means(chances)[0].clip(1e-9)).clip(0.5, 2)
            chances /= chances.sum(axis=1, keepdims=True)
        return ItemEstimate(replace(estimate.shares, value=groups.means(chances)), estimate.humans, chances)

    def _add_model(self, neutral: Floats) -> None:
        scheduled, rows, described = self.scheduled, self._rows, self.plan.population.describe
        if self.plan.calibration:
            described = tuple(dict.fromkeys([*described, *columns_for(self.plan.calibration.about.axes, rows)]))
        traits = [Attribute.banded(rows[name]) for name in described if scheduled.columns or scheduled.pipes]
        self.evidence.add_model(
            neutral,
            described,
            [attribute for attribute in traits if attribute.missing <= MOST_GROUP_LEVELS],
            [Attribute(name, levels) for name, levels in {**scheduled.columns, **scheduled.pipes}.items()],
            [answer_column(own, time) for own, time in scheduled.recalled if self._tied_by_humans(own)],
        )
        if self.corrected and self.corrected.plain:
            everyone = Subgroups([], rows)
            worth = self.corrected.plain.worth(everyone)
            (shares,), (logits,) = everyone.means(neutral), everyone.means(centred_logits(neutral))
            self._prior = PriorShares(shares, worth, logits, self.evidence.score_scale)

    def _tied_by_humans(self, recalled: Item) -> bool:
        return recalled.measure != self.item.measure and self.plan.humans_for(recalled) is not None

    def _human_groups(self, humans: Ints) -> Subgroups:
        return Subgroups(self.groups.attributes, self.humans.table[humans])

    def _usable_humans(self) -> Humans:
        humans = self.plan.humans_for(self.item)
        if humans is None:
            nobody = self._rows.select("person", "weight").clear()
            return Humans(nobody, nobody, np.empty((0, len(self.item.options))), None)
        # Humans answered once, at the end. Any who heard a message in between say nothing of an earlier time.
        last = next(
            scheduled for scheduled in reversed(self.plan.script.schedule) if scheduled.name == self.scheduled.name
        )
        unchanged = self.plan.heard_by(humans, last) == self.plan.heard_by(humans, self.scheduled)
        return humans[np.flatnonzero(unchanged.all(axis=1))]
