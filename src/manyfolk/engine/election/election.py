"""Holds the election in every arm, by every method, and records it."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from manyfolk.engine.election.forecast import Forecaster
from manyfolk.engine.election.groundwork import Groundwork
from manyfolk.engine.election.scoring import Scoring
from manyfolk.engine.election.swing import model_swing, swing_prompts
from manyfolk.engine.election.tally import tally
from manyfolk.engine.election.voters import Decision, calibrated_voters, raw_voters
from manyfolk.engine.plan import Plan
from manyfolk.engine.surveys.answers import Answers, Predicted
from manyfolk.engine.surveys.measurement import Estimate
from manyfolk.engine.surveys.tabulation import estimates_and_effects
from manyfolk.gateway.gateway import Gateway
from manyfolk.methods.election.ballot import Ballot
from manyfolk.methods.election.errors import POINT
from manyfolk.methods.election.presidential import survey_for
from manyfolk.methods.election.settings import TURNOUT, VOTE
from manyfolk.models.protocol import Choice
from manyfolk.store.tables import TableWriter
from manyfolk.validity.estimates import Sensitivity
from manyfolk.validity.redraws import Redraws
from manyfolk.validity.uncertain import Uncertain


def further_prompts(groundwork: Groundwork, seed: int) -> Iterator[Choice]:
    """What an election asks the model besides its two questions."""
    if groundwork.settings.college:
        yield from swing_prompts(groundwork, seed)
    if groundwork.results:
        yield from Ballot.of(groundwork.settings).memory_probe()


class Election:
    def __init__(self, plan: Plan, gateway: Gateway | None) -> None:
        assert plan.election
        self._plan, self._groundwork = plan, plan.election
        groundwork, asker = plan.election, gateway.asker if gateway else None
        self._decisions = [Decision(plan, gateway, asking) for asking in plan.script.askings if asking.on_ballot]
        turnout, vote = self._decisions
        self._swing = model_swing(groundwork, asker, plan.study.seed) if asker and groundwork.settings.college else None
        self._forecaster = Forecaster(plan, self._swing)

        self._methods = {measure: groundwork.methods(measure, asker is not None) for measure in (TURNOUT, VOTE)}
        wanted = {*self._methods[TURNOUT], *self._methods[VOTE]}
        self._voters = {"raw": raw_voters(plan, turnout, vote)} if "raw" in wanted else {}
        if "anchored" in wanted:
            self._voters["anchored"] = calibrated_voters(plan, turnout, vote, True, self._swing)
        if "baseline" in wanted:
            self._voters["baseline"] = calibrated_voters(plan, turnout, vote, False, None)
        probe = Ballot.of(groundwork.settings).memory_probe()
        self._recalled = asker.choose(probe, "who won").mean(axis=0) if asker and groundwork.results else None

    def record(self, answers: Answers, tables: TableWriter) -> None:
        scoring, first = Scoring(self._plan, self._forecaster), self._plan.study.arms[0]
        for decision in self._decisions:
            shares, sensitivity = self._estimate(decision, tables)
            labels = {"measure": decision.item.measure, "time": decision.asking.time}
            forecasts = {method: by_arm[first] for method, by_arm in shares.items()}
            cards = scoring.cards(decision, forecasts, sensitivity)
            tables.add_rows("validity", [labels | card for card in cards])
            tables.add_rows("estimates", [labels | row for row in scoring.actual_rows(decision.item)])
            tables.add_rows("audits", [labels | row for row in decision.polled.audit_rows()] if decision.polled else [])
            answers.record(self._predicted(decision, shares))
            if decision.item.measure == VOTE:
                self._count(shares, tables)
                tables.add_rows("scores", scoring.scores(forecasts, self._recalled))
        if (actual := scoring.actual_contests()) is not None:
            for table, frame in tally(self._groundwork, Uncertain(actual), None):
                tables.add(table, frame.with_columns(arm=pl.lit(first), method=pl.lit("human")))

    def about(self) -> dict[str, Any]:
        """What the report says of the method."""
        groundwork, errors, swing = self._groundwork, self._forecaster.errors, self._swing
        year, college = groundwork.settings.year or 0, groundwork.settings.college
        return {
            "regions": groundwork.attribute and groundwork.attribute.name,
            "informed": groundwork.informed,
            "altered": groundwork.usual is not None,
            "subgroup": groundwork.subgroup,
            "undecided": groundwork.undecided,
            "earlier": [past.year for past in groundwork.earlier],
            "surveys": {
                measure: survey_for(year, measure)["name"]
                for measure in (TURNOUT, VOTE)
                if college and measure not in groundwork.surveyed
            },
            "overall_error": errors.overall / POINT,
            "regional_error": errors.stray / POINT,
            "swing": swing and {name: value for name, value in vars(swing).items() if name != "states"},
        }

    def _estimate(
        self, decision: Decision, tables: TableWriter
    ) -> tuple[dict[str, dict[str, Uncertain]], Sensitivity | None]:
        """Records the shares by subgroup, and gives them by method and arm."""
        forecaster, arms, subgroups = self._forecaster, self._plan.study.arms, self._forecaster.groups.labels
        shares, sensitivity = {}, None
        for method in self._methods[decision.item.measure]:
            voters = self._voters[method]
            if method == "raw":
                raws = {arm: forecaster.raw(decision, voters, arm) for arm in arms}
                shares[method], sensitivity = {arm: raws[arm][0] for arm in arms}, raws[arms[0]][1]
            else:
                shares[method] = {
                    arm: forecaster.calibrated(decision, voters, arm, method == "anchored") for arm in arms
                }
            by_arm = {arm: Estimate(found, np.zeros(len(subgroups), int)) for arm, found in shares[method].items()}
            for table, frame in estimates_and_effects(
                decision.item, decision.asking.time, subgroups, method, by_arm, arms[0]
            ):
                tables.add(table, frame.with_columns(extrapolated=False))
        return shares, sensitivity

    def _count(self, shares: dict[str, dict[str, Uncertain]], tables: TableWriter) -> None:
        for method, by_arm in shares.items():
            # Nothing sizes the errors of a forecast that no real voter informs, so it gets no chances.
            seed = self._plan.study.seed if method != "raw" else None
            for arm, found in by_arm.items():
                for table, frame in tally(self._groundwork, self._forecaster.in_contests(found), seed):
                    tables.add(table, frame.with_columns(arm=pl.lit(arm), method=pl.lit(method)))

    def _predicted(self, decision: Decision, shares: dict[str, dict[str, Uncertain]]) -> Predicted:
        measure, groups, by_region = decision.item.measure, self._forecaster.groups, bool(self._groundwork.attribute)
        found = {method: self._voters[method].probabilities[measure] for method in self._methods[measure]}

        @cache
        def redraws(method: str, arm: str) -> Redraws:
            key = self._plan.study.seed, measure
            return Redraws(found[method][arm], shares[method][arm], groups, key, by_region=by_region)

        return Predicted(decision.asking, decision.item, found, redraws)
