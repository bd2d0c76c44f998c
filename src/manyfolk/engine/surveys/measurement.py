"""One item at one time, by each method: raw, corrected, anchored, baseline and human."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.engine.plan import MOST_LEVELS, Plan
from manyfolk.engine.surveys.polling import Polled
from manyfolk.gateway.anchoring import Anchor
from manyfolk.gateway.contrasts import Contrasts
from manyfolk.gateway.evidence import Evidence
from manyfolk.gateway.terms import Terms
from manyfolk.methods.questions import Item
from manyfolk.methods.script import Asking, answer_column
from manyfolk.people.attributes import Attribute
from manyfolk.people.vocabulary import LEVELS, attribute_named
from manyfolk.validity import estimates
from manyfolk.validity.correction import Correction, corrected, corrected_estimate, kind_of, terms
from manyfolk.validity.estimates import Sensitivity
from manyfolk.validity.fitted import FittedShares
from manyfolk.validity.humans import Humans
from manyfolk.validity.subgroups import Subgroups
from manyfolk.validity.uncertain import Uncertain

_MOST_LEVELS_TO_TEST = 12


@dataclass(frozen=True)
class Estimate:
    shares: Uncertain
    """[subgroup, option]."""
    humans: Ints
    """[subgroup]: how many humans in this arm lie behind it."""
    probabilities: Floats | None = None
    """[row, option]."""


class Measurement:
    """Its subgroups are the study's groups, then the levels of each factor."""

    def __init__(self, plan: Plan, asking: Asking, item: Item, rows: pl.DataFrame, polled: Polled | None) -> None:
        self.plan, self.asking, self.item, self.polled = plan, asking, item, polled
        self._seed, self._rows = plan.study.seed, rows
        self.factors = [Attribute(name, levels) for name, levels in asking.factors.items()]
        self.groups = Subgroups([*plan.groups, *self.factors], rows)
        self.humans = self._usable_humans()
        shared = [a for a in plan.predictors if a in plan.groups or a.name in self.humans.table.columns]
        self.sample = self.groups.sample(self._seed)
        self._contrasts = Contrasts.of(len(item.options), ordered=item.values is not None)
        self._terms = Terms([*shared, *self.factors], rows, self.groups.weights, len(plan.script.tells))
        self.evidence = Evidence(rows, self.sample, self.humans.table, self._terms, self._contrasts)
        self._neutral = polled.neutral if polled and len(self.humans) else None
        if self._neutral:
            described = [Attribute.banded(rows[name]) for name in plan.population.describe if asking.columns]
            self.evidence.add_model(
                self._neutral.probabilities,
                plan.population.describe,
                [attribute for attribute in described if attribute.missing <= MOST_LEVELS],
                [Attribute(name, levels) for name, levels in asking.columns.items()],
                [answer_column(own, time) for own, time in asking.recalled if self._tied_by_humans(own)],
            )
        self.heard = {arm: plan.heard(asking, arm) for arm in plan.study.arms}
        self.arm_rows = {
            arm: self.evidence.in_arm(heard, polled.arms[arm].probabilities if polled and self._neutral else None)
            for arm, heard in self.heard.items()
        }
        if self.humans.arms is not None:
            arms = list(zip(self.heard.values(), self.arm_rows.values(), strict=True))
            self.evidence.add_arms(self.humans.arms, plan.heard_by(self.humans, asking), arms)

    def fit(self, humans: Ints, model: bool) -> Anchor:
        people = self.sample.of(self.evidence.neutral)
        rows, answers = self.evidence.humans[humans], self.humans.answers[humans]
        distance = self.plan.humans.distance if self.plan.humans else 0
        return Anchor(self._terms, self._contrasts, rows, answers, people, model, distance)

    def shares_by(self, anchor: Anchor) -> FittedShares:
        return FittedShares(anchor, self.evidence.neutral, self.groups, self.sample, self._seed)

    def in_arm(self, humans: Ints, arm: str) -> Ints:
        """Those of these humans who were in the arm. Humans with no arm belong to any in which nothing was heard."""
        if self.humans.arms is not None:
            return humans[self.humans.arms[humans] == self.plan.study.arms.index(arm)]
        return humans[:0] if self.heard[arm].any() else humans

    def raw(self, arm: str) -> tuple[Estimate, Sensitivity]:
        assert self.polled
        shares, sensitivity = estimates.raw_estimate(self.polled.arms[arm], self.groups, self._seed)
        nobody = np.zeros(len(self.groups.labels), dtype=int)
        return Estimate(shares, nobody, self.polled.arms[arm].probabilities), sensitivity

    def corrected(self, correction: Correction, probed: Floats, arm: str) -> Estimate:
        assert self.polled
        known = terms(self.polled.arms[arm].probabilities, probed, self.item.options, self._rows)
        probabilities = corrected(known, correction.coefficients)
        shares = corrected_estimate(probabilities, self.groups, correction.trials[kind_of(self.item.options)])
        return Estimate(shares, np.zeros(len(self.groups.labels), dtype=int), probabilities)

    def fitted(self, fit: FittedShares, humans: Ints, arm: str) -> Estimate:
        anchor, rows = fit.anchor, self.arm_rows[arm]
        shares, probabilities = fit.estimate(rows)
        if self._neutral and anchor.uses_model and not anchor.response_fitted and rows.shift.any():
            neutral, _ = estimates.raw_estimate(self._neutral, self.groups, self._seed)
            shares = estimates.with_response_error(shares, self.raw(arm)[0].shares, neutral)
        return Estimate(shares, self._human_groups(self.in_arm(humans, arm)).counts, probabilities)

    def human(self, humans: Ints, arm: str) -> Estimate:
        groups = self._human_groups(humans)
        return Estimate(estimates.human_estimate(self.humans.answers[humans], groups, arm), groups.counts)

    def scoring_groups(self) -> list[Subgroups]:
        """Those that test the claim, which do not depend on the study's groups, and then the study's own."""
        known = [a for a in self.plan.predictors if a.name in self.humans.table.columns]
        described, own = self.plan.population.describe, [a for a in self.plan.groups if a in known]
        usual = [a for a in known if a.name in described or a.name in LEVELS or attribute_named(a.name)]
        testing = [attribute for attribute in usual if attribute.missing <= _MOST_LEVELS_TO_TEST] or own
        return [Subgroups(attributes, self._rows) for attributes in ([testing, own] if own else [testing])]

    def _tied_by_humans(self, recalled: Item) -> bool:
        return recalled.measure != self.item.measure and self.plan.humans_for(recalled) is not None

    def _human_groups(self, humans: Ints) -> Subgroups:
        return Subgroups(self.groups.attributes, self.humans.table[humans])

    def _usable_humans(self) -> Humans:
        humans = self.plan.humans_for(self.item)
        if humans is None:
            nobody = self._rows.select("person", "weight").clear()
            return Humans(nobody, nobody, np.empty((0, len(self.item.options))), None)
        # They answered once, at the end. Those who heard something in between say nothing of an earlier time.
        last = next(asking for asking in reversed(self.plan.script.askings) if asking.name == self.asking.name)
        unchanged = self.plan.heard_by(humans, last) == self.plan.heard_by(humans, self.asking)
        return humans[np.flatnonzero(unchanged.all(axis=1))]
