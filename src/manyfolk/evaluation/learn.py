"""Fits a calibration to a user's own past surveys and experiments."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats
from manyfolk.core.errors import InputError
from manyfolk.core.progress import Progress
from manyfolk.engine.cost import Cost
from manyfolk.evaluation.calibrating import EffectLesson, Lesson, calibrate
from manyfolk.features.survey.feature import survey_plan
from manyfolk.features.survey.plan import SurveyPlan
from manyfolk.people.attributes import Attribute
from manyfolk.people.vocabulary import attribute_named
from manyfolk.predictors.backends.meter import Meter
from manyfolk.predictors.calibrated.axes import REFERENCE_SIZE, US_AXES, Axis, positions
from manyfolk.predictors.calibrated.calibration import Calibration
from manyfolk.predictors.calibrated.finding import find_calibration
from manyfolk.predictors.calibrated.known import KnownQuestion, distinct_groups, slopes_of
from manyfolk.predictors.effects.fitting import KnownExperiment
from manyfolk.predictors.effects.stimulus import Stimulus
from manyfolk.study.study import CheckedStudy

FEWEST_QUESTIONS = 30
FEWEST_HUMANS = 30
FEWEST_IN_AN_ARM = 5
_MOST_LEVELS = 12


@dataclass(frozen=True)
class _Survey:
    """One past study, with its people and its humans."""

    name: str
    plan: SurveyPlan

    @property
    def source(self) -> str:
        """What tells it from other studies, which may have the same name: the file of its humans."""
        assert self.plan.study.humans
        return str(self.plan.study.humans.source)


def learn(studies: Sequence[CheckedStudy], progress: Progress, announce: Callable[[Cost], None]) -> Calibration:
    """Fits the studies' model to their humans' answers. `announce` is given the cost before anything is spent."""
    surveys = [_planned(study) for study in studies]
    first = surveys[0].plan
    for survey, study in zip(surveys, studies, strict=True):
        with study.locating():
            _check_alike(survey.plan, surveys[0])
    model, meter = first.study.model, Meter(first.study.budget)
    with studies[0].locating():
        start = find_calibration(model, True)
    experiments = [own for survey in surveys for own in _known_experiments(survey)]
    effects = None
    if count := len({own.study for own in experiments}):
        effects = EffectLesson(experiments, f"{count} past {'experiment' if count == 1 else 'experiments'}")
    answers = _lesson(surveys, needed=not (effects and start))
    with studies[0].locating():
        return calibrate(model, meter, (answers, effects), start, progress, announce)


def _lesson(surveys: Sequence[_Survey], needed: bool) -> Lesson | None:
    """The surveys' questions, if they are enough to learn from."""
    first = surveys[0].plan
    reference = _reference(first)
    axes = _axes(first, reference)
    questions = [question for survey in surveys for question in _known_questions(survey, axes)]
    if (count := len(set(distinct_groups(questions))) if questions else 0) < FEWEST_QUESTIONS:
        if not needed:
            return None
        raise InputError(
            f"Learning needs {FEWEST_QUESTIONS} different closed questions, and these studies have {count}. Add "
            f"{FEWEST_QUESTIONS - count} more. A question counts if at least {FEWEST_HUMANS} humans who were told "
            "nothing answered it, and those that share most of their words count as one. Experiments alone will do "
            "for a model that `manyfolk check-model` has calibrated."
        )
    placed = positions(axes, reference)
    return Lesson(
        questions,
        axes,
        np.where(np.isnan(placed), np.nanmean(placed, axis=0), placed),
        first.engine_plan.country,
        f"{len(questions):,} questions of {len(surveys)} past {'survey' if len(surveys) == 1 else 'surveys'}",
    )


def _planned(study: CheckedStudy) -> _Survey:
    settings = study.settings.model_copy(update={"correct": False})
    with study.locating():
        if getattr(settings, "humans", None) is None:
            raise InputError("There are no real answers to learn from. Add `humans`.", ("humans",))
        if settings.model == "none":
            raise InputError("`none` is no model, so there is nothing to calibrate.", ("model",))
        return _Survey(study.document.name, survey_plan(settings))


def _check_alike(plan: SurveyPlan, first: _Survey) -> None:
    if plan.study.model != first.plan.study.model:
        raise InputError(f"{first.name} names another model. Give all studies one, with --set model=NAME.", ("model",))
    if plan.engine_plan.country != first.plan.engine_plan.country:
        message = f"{first.name} is of another country's people. Learn from one country at a time."
        raise InputError(f"{message} If they are the same, set `people.country` in each.", ("people",))


def _reference(plan: SurveyPlan) -> pl.DataFrame:
    """A sample of the people, drawn by weight."""
    people = plan.population.reference
    weights = people["weight"].to_numpy()
    return people[np.searchsorted(weights.cumsum(), (np.arange(REFERENCE_SIZE) + 0.5) * weights.sum() / REFERENCE_SIZE)]


def _axes(plan: SurveyPlan, people: pl.DataFrame) -> list[Axis]:
    """The usual axes that the people have, and then axes for their other attributes."""
    placed = positions(US_AXES, people)
    usual = [axis for axis, own in zip(US_AXES, placed.T, strict=True) if np.isnan(own).mean() < 0.2 and np.nanstd(own)]
    covered = {axis.attribute for axis in usual}
    others = [own for own in plan.covariates if (attribute_named(own.name) or own.name.casefold()) not in covered]
    return [*usual, *(axis for attribute in others for axis in _axes_of(attribute, people))]


def _axes_of(attribute: Attribute, people: pl.DataFrame) -> Iterator[Axis]:
    """One axis for an attribute with an order. Otherwise one for each level, but for the commonest."""
    name, levels = attribute.name, attribute.levels
    if attribute.breaks is not None:
        yield Axis(name=name, attribute=name)
    elif attribute.positions is not None:
        yield Axis(name=name, attribute=name, levels=levels, scores=tuple(attribute.positions))
    elif len(levels) <= _MOST_LEVELS:
        counts = np.bincount(attribute.codes(people), minlength=len(levels))[: len(levels)]
        for place in np.flatnonzero((counts > 0) & (np.arange(len(levels)) != counts.argmax())):
            scores = tuple(np.eye(len(levels))[place])
            yield Axis(name=f"{name}={levels[place]}", attribute=name, levels=levels, scores=scores)


def _known_questions(survey: _Survey, axes: Sequence[Axis]) -> Iterator[KnownQuestion]:
    plan = survey.plan
    for scheduled in {scheduled.name: scheduled for scheduled in plan.script.schedule}.values():
        for item in scheduled.items if not (scheduled.factors or scheduled.delegated) else ():
            if (humans := plan.humans_for(item)) is None:
                continue
            humans = humans[np.flatnonzero(~plan.heard_by(humans, scheduled).any(axis=1))]
            if len(humans) >= FEWEST_HUMANS:
                weights: Floats = humans.table["weight"].to_numpy()
                shares, size = weights @ humans.answers / weights.sum(), weights.sum() ** 2 / (weights @ weights)
                slopes, sizes = slopes_of(positions(axes, humans.table), humans.answers, weights)
                yield KnownQuestion(item.wordings[0], item.options, survey.source, shares, size, slopes, sizes)


def _known_experiments(survey: _Survey) -> Iterator[KnownExperiment]:
    """An experiment for each item on which humans heard different messages."""
    plan = survey.plan
    for scheduled in {scheduled.name: scheduled for scheduled in plan.script.schedule}.values():
        for item in scheduled.items if not (scheduled.factors or scheduled.world_states) else ():
            if (humans := plan.humans_for(item)) is None or humans.arms is None:
                continue
            # Off a scale, the mean is half the last option's lead over the first, plus a half.
            values = np.array(item.values or [0, *[0.5] * (len(item.options) - 2), 1])
            scores = humans.answers @ ((values - values[0]) / (values[-1] - values[0]))
            # Those whom a message's `who` passes over are other kinds of people, and so no control for it.
            everyone = plan.script.audiences(humans.file, "respondents").all(axis=1)
            heard, weights, arms = plan.heard_by(humans, scheduled), humans.table["weight"].to_numpy(), []
            for told in np.unique(heard[everyone], axis=0):
                own = everyone & (heard == told).all(axis=1)
                if (size := weights[own].sum() ** 2 / np.square(weights[own]).sum()) >= FEWEST_IN_AN_ARM:
                    question = plan.script.question(scheduled, item, told)
                    text = " ".join(question.situation.heard)
                    stimulus = Stimulus.of(text, question.wordings[0], question.options, item.values)
                    arms.append((stimulus, np.average(scores[own], weights=weights[own]), scores.std() / size**0.5))
            if len(arms) > 1:
                stimuli, means, errors = zip(*arms, strict=True)
                yield KnownExperiment(survey.source, stimuli, np.array(means), np.array(errors))
