"""Compares the first arm's forecast with the real result, which no other part of an election looks at."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from manyfolk.core.arrays import Floats
from manyfolk.features.election.decisions import BallotDecision
from manyfolk.features.election.forecast import Forecaster
from manyfolk.features.election.plan import ElectionPlan
from manyfolk.features.election.presidential import BATTLEGROUNDS, DISTRICTS
from manyfolk.features.election.result_scores import exact_scores, saving, share_errors
from manyfolk.features.election.returns import EVERYWHERE, Returns
from manyfolk.features.election.settings import VOTE
from manyfolk.predictors.methods import BASELINE, HUMAN, METHODS, RAW
from manyfolk.predictors.prompted import Sensitivity
from manyfolk.stats.assessed import Assessed, score_columns
from manyfolk.stats.card import judge, unvalidated
from manyfolk.stats.items import Item
from manyfolk.stats.uncertain import Uncertain

Row = dict[str, Any]


class Scoring:
    """Makes the cards and scores of each method's forecast, and the rows that hold the real result."""

    def __init__(self, plan: ElectionPlan, forecaster: Forecaster) -> None:
        self._study, self._inputs, self._labels = plan.study, plan.inputs, forecaster.groups.labels
        regions, results = plan.inputs.regions or (EVERYWHERE,), plan.inputs.results
        self._results = results.among(plan.inputs.options).within(regions) if results else None
        scored = [regions.index(region) for region in self._results.regions] if self._results else []
        self._rows = forecaster.rows[[*scored, -1]]
        """The subgroups that have a result, with everyone last."""

    def cards(self, decision: BallotDecision, forecasts: Mapping[str, Uncertain], raw: Sensitivity | None) -> list[Row]:
        """Each method's row of `validity` for one decision."""
        item, actual = decision.item, self._actual(decision.item)
        assessed = {
            method: Assessed(exact_scores(forecast.value[self._rows], _with_total(actual), actual.votes.sum(axis=1)))
            for method, forecast in forecasts.items()
            if actual
        }
        if not forecasts:
            verdict = unvalidated("there is no estimate, with no model and nothing from real voters")
            return [{"method": BASELINE, "arm": self._study.arms[0], "needs": item.needs, **asdict(verdict)}]
        cards = []
        for method in forecasts:
            verdict = unvalidated("the study gives no `results` for it")
            if actual and self._inputs.altered:
                verdict = unvalidated("the study picks or changes the people, so the real result is not theirs")
            elif actual and self._inputs.hindsight:
                verdict = unvalidated("its humans told their vote after the election, so the result cannot test it")
            elif actual:
                verdict = judge(assessed[method].scores, item, self._study.match)
            card = {"method": method, "arm": self._study.arms[0], "needs": item.needs, **asdict(verdict)}
            card["n_anchoring"] = decision.anchoring if METHODS[method].uses_humans else 0
            if actual:
                card |= score_columns(assessed[method], None if method == BASELINE else assessed.get(BASELINE))
            if method == RAW and raw:
                card |= {"order_sensitivity": raw.order, "wording_sensitivity": raw.wording}
            cards.append(card)
        return cards

    def actual_rows(self, item: Item) -> list[Row]:
        """The result, as the method `human` of the table `estimates`."""
        if (actual := self._actual(item)) is None:
            return []
        sizes = [*actual.votes.sum(axis=1), actual.votes.sum()]
        by_row = dict(zip(self._rows, zip(_with_total(actual), sizes, strict=True), strict=True))
        return [
            {"option": option, "arm": self._study.arms[0], "subgroup": self._labels[row], "method": HUMAN}
            | {"estimate": share, "low": share, "high": share, "n_human": round(size), "extrapolated": False}
            for row, (shares, size) in sorted(by_row.items())
            for option, share in zip(item.options, shares, strict=True)
        ]

    def actual_contests(self) -> Floats | None:
        """The real shares [contest, option], and zero where there is no result.

        A district with none follows its state.
        """
        if not (self._results and self._inputs.results):
            return None
        results = self._inputs.results.among(self._inputs.options)
        shares = dict(zip(results.regions, results.shares, strict=True)) | {EVERYWHERE: self._results.overall}
        nothing = np.zeros(len(results.options))
        return np.array([shares.get(c, shares.get(DISTRICTS.get(c, ""), nothing)) for c in self._inputs.contests])

    def scores(self, forecasts: Mapping[str, Uncertain], recalled: Floats | None) -> list[Row]:
        """Each method's row of `scores`. `recalled` has the model's probability that each option won."""
        if not (results := self._results):
            return []
        rows, actual = self._rows[:-1], results.shares
        leaders = np.argsort(-results.overall)[:2].tolist()
        errors = {method: share_errors(found.value[rows], actual, leaders) for method, found in forecasts.items()}
        close = np.isin(results.regions, BATTLEGROUNDS) & self._inputs.settings.college
        scores = []
        for method, forecast in forecasts.items():
            shares = forecast.value[rows]
            called = (shares.argmax(axis=1) == actual.argmax(axis=1)) & (np.ptp(shares, axis=1) > 1e-6)
            low, high = (end[rows] for end in forecast.interval_within(np.zeros(1), np.ones(1)))
            row = {"method": method, "regions": len(rows), "called": called.sum(), "share_error": errors[method].mean()}
            row["coverage"] = ((low <= actual) & (actual <= high))[:, leaders].mean()
            if close.any():
                row |= {"battlegrounds": close.sum(), "battlegrounds_called": called[close].sum()}
                row["battleground_error"] = errors[method][close].mean()
            if method != BASELINE and recalled is not None:
                row["remembered"] = recalled[self._winner()]
            if method != BASELINE and BASELINE in errors:
                row |= saving(errors[method], errors[BASELINE])
            scores.append(row)
        return scores

    def _winner(self) -> int:
        shares = self.actual_contests()
        assert shares is not None
        seats = np.array(list(self._inputs.contests.values())) * shares.any(axis=1)
        return int(np.bincount(shares.argmax(axis=1), seats).argmax())

    def _actual(self, item: Item) -> Returns | None:
        """The real returns of the vote or, for turnout, of voting against not voting."""
        if not self._results or item.measure == VOTE:
            return self._results
        return None if self._results.turnout is None else self._results.participation()


def _with_total(returns: Returns) -> Floats:
    return np.vstack([returns.shares, returns.overall])
