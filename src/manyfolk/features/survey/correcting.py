"""The corrected answers to one item: a calibrated prediction, moved by the model's response to each situation."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats
from manyfolk.engine.plan import MOST_GROUP_LEVELS
from manyfolk.features.survey.plan import SurveyPlan
from manyfolk.features.survey.polling import ModelAnswers
from manyfolk.features.survey.script import DrawnAnswers, ScheduledQuestion
from manyfolk.features.survey.world_states import usual_states
from manyfolk.people.attributes import Attribute
from manyfolk.predictors.calibrated.predictor import CalibratedPrediction
from manyfolk.predictors.predictors import Predictors
from manyfolk.stats.additive import main_effects
from manyfolk.stats.items import Item
from manyfolk.stats.logits import centred_logits, from_logits
from manyfolk.stats.offsets import offsets
from manyfolk.stats.shares import with_response_error
from manyfolk.stats.subgroups import Subgroups
from manyfolk.stats.terms import levels_of
from manyfolk.stats.uncertain import Uncertain


@dataclass(frozen=True)
class CorrectedAnswers:
    """One item's corrected probabilities [row, option], in the neutral situation and in each arm."""

    plain: CalibratedPrediction
    """The prediction for the question as it stands, which sets the level and the gaps between people."""
    neutral: Floats
    arms: dict[str, Floats]
    polled: ModelAnswers | None
    """The raw model's answers, which supply the response to messages, factors, recalled answers and worlds."""

    def shares(self, arm: str, groups: Subgroups, seed: int) -> Uncertain:
        """[subgroup, option]: an arm's shares. Arms share the calibration's error, so it cancels in effects."""
        plain, own, polled = self.plain.shares(groups, seed), self.arms[arm], self.polled
        if own is self.plain.probabilities:
            return plain
        estimate = Uncertain(groups.means(own), {**plain.errors, "people": groups.sampling_errors(own)})
        if own is self.neutral or not (polled and polled.neutral):
            return estimate
        return with_response_error(estimate, *(raw.shares(groups, seed) for raw in (polled.arms[arm], polled.neutral)))


def correct(
    plan: SurveyPlan,
    predictors: Predictors | None,
    scheduled: ScheduledQuestion,
    item: Item,
    rows: Mapping[str, pl.DataFrame],
    polled: ModelAnswers | None,
    drawn_answers: DrawnAnswers,
) -> CorrectedAnswers | None:
    """Predicts one item in every arm. `rows` has each arm's people, and `polled` the raw answers that they needed."""
    if predictors is None or predictors.calibrated is None:
        return None
    people, question = rows[plan.study.arms[0]], plan.neutral_question(scheduled, item)
    plain = predictors.calibrated.predict(people, question, item.measure)
    if not (polled and polled.neutral and plan.has_situations(scheduled)):
        return CorrectedAnswers(plain, plain.probabilities, dict.fromkeys(rows, plain.probabilities), polled)

    raw = centred_logits(polled.neutral.probabilities)
    logits, neutral = np.log(plain.probabilities.clip(1e-12)), plain.probabilities
    if scheduled.world_states:
        people = _in_ordinary_times(plan, scheduled, people, drawn_answers)
        raw = centred_logits(predictors.raw.predict(people, question, item.measure).probabilities)
    if scheduled.columns:
        logits = _with_situations(plan, scheduled, people, logits, raw)
        neutral = from_logits(logits + np.nan_to_num(centred_logits(polled.neutral.probabilities) - raw))
    arms = {
        arm: neutral if own is polled.neutral else from_logits(logits + centred_logits(own.probabilities) - raw)
        for arm, own in polled.arms.items()
    }
    return CorrectedAnswers(plain, neutral, arms, polled)


def model_answers(polled: ModelAnswers | None, corrected: CorrectedAnswers | None) -> tuple[Floats, dict[str, Floats]]:
    """The model's probabilities, corrected if it has a calibration, in the neutral situation and in each arm."""
    if corrected:
        return corrected.neutral, corrected.arms
    assert polled and polled.neutral
    return polled.neutral.probabilities, polled.probabilities


def _in_ordinary_times(
    plan: SurveyPlan, scheduled: ScheduledQuestion, people: pl.DataFrame, drawn_answers: DrawnAnswers
) -> pl.DataFrame:
    """The people as they were when first asked in a world, in their usual mood and with nothing to remember.

    The calibration speaks for such people, so that whatever happens in the world moves the answers from its level.
    """
    first = next(own for own in plan.script.schedule if own.name == scheduled.name and own.world_states)
    earlier = plan.rows(replace(scheduled, time=first.time, recalled=()), plan.study.arms[0], drawn_answers)
    people = people.with_columns(earlier.select(list(scheduled.world_states)))
    usual = {name: own for name, own in usual_states(scheduled.name).items() if name in scheduled.world_states}
    return people.with_columns(pl.lit(own, pl.Categorical).alias(name) for name, own in usual.items())


def _with_situations(
    plan: SurveyPlan, scheduled: ScheduledQuestion, people: pl.DataFrame, logits: Floats, raw: Floats
) -> Floats:
    """Adds what each person's factors, recalled answers and states do to the raw logits, at the same overall shares."""
    described = [Attribute.banded(people[name]) for name in plan.population.describe]
    described = [attribute for attribute in described if attribute.missing <= MOST_GROUP_LEVELS]
    situational = [Attribute(name, levels) for name, levels in scheduled.columns.items()]
    everyone = Subgroups([], people)
    sample = everyone.sample(plan.study.seed)
    answered = ~np.isnan(raw[sample.rows, 0])
    rows = sample.rows[answered]
    # Fitted beside the attributes, since earlier answers go with them.
    effects = main_effects(people[rows], [*described, *situational], raw[rows], sample.weights[answered])
    effects = effects[-1 - sum(attribute.missing + 1 for attribute in situational) :]
    moved = logits + levels_of(people, situational) @ effects
    shares = everyone.means(from_logits(logits))
    return (moved + offsets(moved, everyone.weights, np.zeros(len(moved), int), shares)).astype(np.float32)
