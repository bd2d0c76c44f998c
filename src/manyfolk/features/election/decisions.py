"""An election's two questions, asked, fitted and recorded with the survey's own machinery."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats
from manyfolk.features.election.plan import ElectionPlan
from manyfolk.features.election.presidential import leanings
from manyfolk.features.survey.answers import Predicted, SurveyAnswers
from manyfolk.features.survey.correcting import correct, model_answers, with_effect_error
from manyfolk.features.survey.measurement import ItemEstimate, Measurement
from manyfolk.features.survey.polling import poll
from manyfolk.features.survey.script import ScheduledQuestion
from manyfolk.features.survey.tabulation import estimates_and_effects
from manyfolk.predictors.predictors import Predictors
from manyfolk.predictors.protocol import Predictor
from manyfolk.stats.logits import centred_logits
from manyfolk.stats.redraws import Redraws
from manyfolk.stats.subgroups import Subgroups
from manyfolk.stats.uncertain import Uncertain
from manyfolk.store.tables import TableWriter


@dataclass(frozen=True)
class Leanings:
    """People's logits [person, option] for one decision, before polls and past results set their level."""

    arms: dict[str, Floats]
    """The simulated people's logits in each arm."""
    usual: Floats
    """The logits of the electorate without the study's what-if changes, in the neutral situation."""
    humans: dict[str, Uncertain] = field(default_factory=dict)
    """Each arm's estimate with its errors, if the logits were fitted to the study's own humans."""


class BallotDecision:
    """One of a voter's two decisions: whether to vote, or for whom."""

    def __init__(self, plan: ElectionPlan, predictors: Predictors | None, scheduled: ScheduledQuestion) -> None:
        self._plan, self._predictors, self._inputs = plan, predictors, plan.inputs
        self.scheduled = scheduled
        (self.item,) = scheduled.items
        rows = dict.fromkeys(plan.study.arms, plan.people)
        self.polled = poll(plan.survey, predictors.raw, scheduled, self.item, rows) if predictors else None
        self.corrected = correct(plan.survey, predictors, scheduled, self.item, rows, self.polled, {})
        self.anchoring = 0
        """How many of the study's humans were fitted."""

    def leanings(self, model: bool) -> Leanings:
        """People's logits for this decision, from humans, the shipped surveys or, with `model`, the model."""
        if self.item.measure in self._inputs.surveyed:
            return self._from_humans(model)
        arms, people, usual = self._plan.study.arms, self._plan.population.table, self._inputs.usual
        if not (model and self._predictors):
            return Leanings(dict.fromkeys(arms, self._shipped_leanings[0]), self._shipped_leanings[1])
        neutral, shifts = model_answers(self.polled, self.corrected)
        own = centred_logits(neutral)
        if self._inputs.settings.college:
            logits, electorate_logits = self._shipped_leanings
        elif usual is None:
            logits = electorate_logits = own
        else:
            question = self._plan.survey.neutral_question(self.scheduled, self.item)
            predictor: Predictor = self._predictors.calibrated or self._predictors.raw
            chosen = predictor.predict(usual.select(people.columns), question, self.item.measure)
            logits, electorate_logits = own, centred_logits(chosen.probabilities)
        moved = {arm: logits if shift is None else logits + shift for arm, shift in shifts.items()}
        return Leanings(moved, electorate_logits)

    def with_effect_error(self, estimate: Uncertain, arm: str, probabilities: Floats, groups: Subgroups) -> Uncertain:
        """Adds the error of the model's response to an arm's what-ifs."""
        seed = self._plan.study.seed
        return with_effect_error(estimate, self.polled, self.corrected, arm, probabilities, groups, seed)

    @cached_property
    def _shipped_leanings(self) -> tuple[Floats, Floats]:
        """The logits of the people and of the electorate, from the shipped surveys, or else all zero."""

        def of(people: pl.DataFrame) -> Floats:
            if not settings.college:
                return np.zeros((people.height, len(self.item.options)), np.float32)
            return leanings(people, settings.year or 0, self.item.measure, self.item.options)

        settings, usual = self._inputs.settings, self._inputs.usual
        own = of(self._plan.population.table)
        return own, own if usual is None else of(usual)

    @cached_property
    def _measurement(self) -> Measurement:
        survey, people = self._plan.survey, self._plan.people
        return Measurement(survey, self.scheduled, self.item, people, self.polled, self.corrected)

    def _from_humans(self, model: bool) -> Leanings:
        study, measurement = self._plan.study, self._measurement
        fitting, _ = measurement.humans.split(study.humans.anchor if study.humans else None, study.seed)
        anchor = measurement.fit(fitting, model)
        self.anchoring = len(fitting)
        fit = measurement.shares_by(anchor)
        fitted = {arm: measurement.fitted(fit, fitting, arm) for arm in study.arms}
        neutral = np.log(anchor.probabilities(measurement.evidence.neutral))
        arms = {arm: np.log(found.probabilities) for arm, found in fitted.items() if found.probabilities is not None}
        return Leanings(arms, neutral, {arm: found.shares for arm, found in fitted.items()})


class BallotRecorder:
    """Records the estimates and people's answers in the survey's tables."""

    def __init__(self, answers: SurveyAnswers, tables: TableWriter) -> None:
        self._answers, self.tables = answers, tables

    def record_estimates(
        self, decision: BallotDecision, subgroups: Sequence[str], method: str, by_arm: Mapping[str, Uncertain]
    ) -> None:
        """Records one method's shares [subgroup, option]. `by_arm` has every arm, beginning with the first."""
        estimates = {arm: ItemEstimate(shares, np.zeros(len(subgroups), int)) for arm, shares in by_arm.items()}
        item, time, first = decision.item, decision.scheduled.time, next(iter(by_arm))
        for table, frame in estimates_and_effects(item, time, subgroups, method, estimates, first):
            self.tables.add(table, frame.with_columns(extrapolated=False))

    def record_answers(
        self,
        decision: BallotDecision,
        probabilities: Mapping[str, Mapping[str, Floats]],
        redraws: Callable[[str, str], Redraws],
    ) -> None:
        """Draws each person's answer. Both arguments go by method, and then by arm."""
        self._answers.record(Predicted(decision.scheduled, decision.item, probabilities, redraws))
