"""Holds the election in every arm, by every method, and records it."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import polars as pl

from manyfolk.features.election.ballot import Ballot
from manyfolk.features.election.decisions import BallotDecision, BallotRecorder
from manyfolk.features.election.errors import POINT
from manyfolk.features.election.forecast import Forecaster
from manyfolk.features.election.inputs import ElectionInputs
from manyfolk.features.election.plan import ElectionPlan
from manyfolk.features.election.presidential import survey_for
from manyfolk.features.election.scoring import Scoring
from manyfolk.features.election.settings import TURNOUT, VOTE
from manyfolk.features.election.swing import model_swing, swing_prompts
from manyfolk.features.election.tally import tally
from manyfolk.features.election.voters import VoterProbabilities, calibrated_voters, unaided_voters
from manyfolk.predictors.backends.protocol import Choice
from manyfolk.predictors.methods import ANCHORED, BASELINE, CORRECTED, HUMAN, RAW, leading_method
from manyfolk.predictors.predictors import Predictors
from manyfolk.predictors.prompted import Sensitivity
from manyfolk.stats.redraws import Redraws
from manyfolk.stats.shares import with_unknown_bias
from manyfolk.stats.uncertain import Uncertain
from manyfolk.store.tables import TableWriter


def further_prompts(inputs: ElectionInputs, seed: int) -> Iterator[Choice]:
    """The prompts that an election needs besides its two questions."""
    if inputs.settings.college:
        yield from swing_prompts(inputs, seed)
    if inputs.results:
        yield from Ballot.of(inputs.settings).memory_probe()


class Election:
    """One election. Making it asks the model and sets the level of each method, and `record` counts the votes."""

    def __init__(self, plan: ElectionPlan, predictors: Predictors | None) -> None:
        self._plan, self._inputs = plan, plan.inputs
        inputs, schedule = plan.inputs, plan.survey.script.schedule
        gateway = predictors.raw if predictors else None
        self._decisions = [BallotDecision(plan, predictors, scheduled) for scheduled in schedule if scheduled.delegated]
        turnout, vote = self._decisions
        self._swing = model_swing(inputs, gateway, plan.study.seed) if gateway and inputs.settings.college else None
        self._forecaster = Forecaster(plan, self._swing)

        self._voters: dict[str, VoterProbabilities] = {}
        if turnout.polled and vote.polled:
            self._voters[RAW] = unaided_voters(plan, turnout.polled.probabilities, vote.polled.probabilities)
        if turnout.corrected and vote.corrected:
            self._voters[CORRECTED] = unaided_voters(plan, turnout.corrected.arms, vote.corrected.arms)
        self._methods = {measure: inputs.methods(measure, list(self._voters)) for measure in (TURNOUT, VOTE)}
        wanted = {*self._methods[TURNOUT], *self._methods[VOTE]}
        if ANCHORED in wanted:
            self._voters[ANCHORED] = calibrated_voters(plan, turnout, vote, True, self._swing)
        if BASELINE in wanted:
            self._voters[BASELINE] = calibrated_voters(plan, turnout, vote, False, None)
        probe = Ballot.of(inputs.settings).memory_probe()
        self._recalled = gateway.choose(probe, "who won").mean(axis=0) if gateway and inputs.results else None

    def record(self, recorder: BallotRecorder) -> None:
        """Writes the estimates, cards, answers, counts and scores."""
        tables = recorder.tables
        scoring = Scoring(self._plan, self._forecaster)
        first = self._plan.study.arms[0]
        for decision in self._decisions:
            shares, sensitivity = self._estimate(decision, recorder)
            labels = {"measure": decision.item.measure, "time": decision.scheduled.time}
            forecasts = {method: by_arm[first] for method, by_arm in shares.items()}
            cards = scoring.cards(decision, forecasts, sensitivity)
            tables.add_rows("validity", [labels | card for card in cards])
            tables.add_rows("estimates", [labels | row for row in scoring.actual_rows(decision.item)])
            tables.add_rows("audits", [labels | row for row in decision.polled.audit_rows()] if decision.polled else [])
            self._record_answers(decision, shares, recorder)
            if decision.item.measure == VOTE:
                self._count(shares, tables)
                tables.add_rows("scores", scoring.scores(forecasts, self._recalled))
        if (actual := scoring.actual_contests()) is not None:
            for table, frame in tally(self._inputs, Uncertain(actual), None):
                tables.add(table, frame.with_columns(arm=pl.lit(first), method=pl.lit(HUMAN)))

    def about(self) -> dict[str, Any]:
        """The facts about the forecast's method that the run records for its report."""
        inputs, errors, swing = self._inputs, self._forecaster.errors, self._swing
        year, college = inputs.settings.year or 0, inputs.settings.college
        return {
            "regions": inputs.attribute.name if inputs.attribute else None,
            "informed": inputs.informed,
            "altered": inputs.usual is not None,
            "subgroup": inputs.subgroup,
            "undecided": inputs.undecided,
            "earlier": [past.year for past in inputs.earlier],
            "surveys": {
                measure: survey_for(year, measure)["name"]
                for measure in (TURNOUT, VOTE)
                if college and measure not in inputs.surveyed
            },
            "overall_error": errors.overall / POINT,
            "regional_error": errors.stray / POINT,
            "swing": {name: value for name, value in vars(swing).items() if name != "states"} if swing else None,
        }

    def _estimate(
        self, decision: BallotDecision, recorder: BallotRecorder
    ) -> tuple[dict[str, dict[str, Uncertain]], Sensitivity | None]:
        """Records the shares by subgroup, and gives them by method and arm."""
        forecaster, arms, subgroups = self._forecaster, self._plan.study.arms, self._forecaster.groups.labels
        shares = {}
        sensitivity = None
        for method in self._methods[decision.item.measure]:
            voters = self._voters[method]
            if method == RAW:
                raws = {arm: forecaster.raw(decision, voters, arm) for arm in arms}
                leads = leading_method(self._methods[decision.item.measure]) == RAW
                shares[method] = {arm: with_unknown_bias(own) if leads else own for arm, (own, _) in raws.items()}
                sensitivity = raws[arms[0]][1]
            elif method == CORRECTED:
                shares[method] = {arm: forecaster.corrected(decision, voters, arm) for arm in arms}
            else:
                shares[method] = {arm: forecaster.calibrated(decision, voters, arm, method == ANCHORED) for arm in arms}
            recorder.record_estimates(decision, subgroups, method, shares[method])
        return shares, sensitivity

    def _count(self, shares: dict[str, dict[str, Uncertain]], tables: TableWriter) -> None:
        for method, by_arm in shares.items():
            # Nothing has measured the raw model's errors on this kind of question, so it gets no chances.
            seed = self._plan.study.seed if method != RAW else None
            for arm, found in by_arm.items():
                for table, frame in tally(self._inputs, self._forecaster.in_contests(found), seed):
                    tables.add(table, frame.with_columns(arm=pl.lit(arm), method=pl.lit(method)))

    def _record_answers(
        self, decision: BallotDecision, shares: dict[str, dict[str, Uncertain]], recorder: BallotRecorder
    ) -> None:
        measure, groups, by_region = decision.item.measure, self._forecaster.groups, bool(self._inputs.attribute)
        found = {method: self._voters[method].probabilities[measure] for method in self._methods[measure]}

        @cache
        def redraws(method: str, arm: str) -> Redraws:
            key = self._plan.study.seed, measure
            return Redraws(found[method][arm], shares[method][arm], groups, key, by_region=by_region)

        recorder.record_answers(decision, found, redraws)
