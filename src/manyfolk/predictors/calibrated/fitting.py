"""Fits a calibration. Whatever sizes its signals or its errors is fitted on questions that the signals had not seen."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from manyfolk.core.arrays import Floats, Ints
from manyfolk.predictors.calibrated.calibration import About, Calibration
from manyfolk.predictors.calibrated.design import Design
from manyfolk.predictors.calibrated.error_sizes import fit_errors
from manyfolk.predictors.calibrated.examples import DUPLICATED, TEACHING, Examples
from manyfolk.predictors.calibrated.forecast import ErrorSizes, Forecast
from manyfolk.predictors.calibrated.language import usual_languages
from manyfolk.predictors.calibrated.novelty import subjects_of
from manyfolk.predictors.calibrated.reading import Reads, prompts_digest
from manyfolk.predictors.calibrated.readout import Readout, axis_terms, level_terms
from manyfolk.predictors.calibrated.ridge import FoldedRidge
from manyfolk.predictors.calibrated.scoring import HeldOutScore, held_out_score, total_variation

_USUAL_LEVEL_GAINS = np.array([1.3, 1.3, 0.2])
_LEVEL_GAINS_WORTH = 2.0
"""The prior precision of the level's gains, against a likelihood to which each question adds one answer."""
_AXIS_GAINS_WORTH = 0.003


class Fitter:
    """Fits readouts to some examples, with or without each fold."""

    def __init__(self, examples: Examples, reads: Reads) -> None:
        self.examples, self.reads = examples, reads
        self.design = design = Design.of(examples, reads)
        self.scored, teaching = examples.folds()
        self.folds = [int(fold) for fold in np.unique(self.scored) if fold != TEACHING]
        counts = np.array([len(own.options) for own in examples.questions])
        self._rows = np.split(np.arange(counts.sum()), counts.cumsum()[:-1])
        targets, weights = examples.targets() - design.offsets, np.repeat(1 / counts, counts)
        trust, teaching = np.repeat(examples.trust(), counts, axis=0), np.repeat(teaching, counts)
        ridge = FoldedRidge(design.rows, targets, weights, trust, teaching, design.priors)
        self._solve = cache(ridge.solve)

    def fit(self, without: Sequence[int] = ()) -> tuple[Readout, ErrorSizes]:
        """A readout and its errors, neither of which has seen these folds."""
        places = np.flatnonzero(~np.isin(self.scored, [TEACHING, *without]))
        signals = [self._signals(place, {*without, int(self.scored[place]), DUPLICATED}) for place in places.tolist()]
        weights = self._weights(places)
        coefficients = self._solve(frozenset([*without, DUPLICATED] if without else []))
        readout = self._with_gains(self.design.start + self.design.basis @ coefficients, places, signals, weights)
        forecasts = [readout.of_signals(own) for own in signals]
        return readout, fit_errors(self.examples, places, forecasts, weights)

    @cached_property
    def held_out(self) -> dict[int, Forecast]:
        """Each real question's forecast, by its place, from a fit that had not seen its fold."""
        found = {}
        for fold in self.folds:
            readout, errors = self.fit([fold])
            for place in np.flatnonzero(self.scored == fold).tolist():
                signals = self._signals(place, {fold, DUPLICATED})
                found[place] = Forecast(*readout.of_signals(signals), errors, self.examples.reference)
        return found

    def _signals(self, place: int, without: set[int]) -> Floats:
        rows = self._rows[place]
        return self.design.offsets[rows] + self.design.rows[rows] @ self._solve(frozenset(without))

    def _weights(self, places: Ints) -> Floats:
        """Weights that average 1. Folds count alike, since the next survey may be like any of them."""
        weights = np.bincount(self.scored[places]).clip(1)[self.scored[places]] ** -1.0
        return weights / weights.mean()

    def _with_gains(self, fitted: Floats, places: Ints, signals: Sequence[Floats], weights: Floats) -> Readout:
        examples = self.examples
        level_gains = _level_gains(
            [own[:, 0] for own in signals], [examples.questions[p].shares for p in places], weights
        )
        readout = Readout(fitted, level_gains, np.ones((len(examples.axes), 2)))
        terms = np.concatenate([axis_terms(own[:, 1:], readout.of_signals(own)[0]) for own in signals])
        real = np.concatenate([examples.covariances[place].T for place in places])
        counts = np.array([len(own) for own in signals])
        weighted = terms * (np.repeat(weights / counts, counts)[:, None] * ~np.isnan(real))[:, :, None]
        grams = np.einsum("rat,rau->atu", weighted, terms) + _AXIS_GAINS_WORTH * np.eye(2)
        products = np.einsum("rat,ra->at", weighted, np.nan_to_num(real)) + _AXIS_GAINS_WORTH
        return replace(readout, axis_gains=np.linalg.solve(grams, products[:, :, None])[:, :, 0].clip(0))


def calibration_of(fitter: Fitter, model: Mapping[str, str], country: str | None, learnt_from: str) -> Calibration:
    """Fits on every example, and scores by leaving out each fold. What only a start has learnt carries over."""
    examples, start = fitter.examples, fitter.examples.start
    about = About(
        model=dict(model),
        reads=fitter.reads,
        prompts=prompts_digest(fitter.reads),
        country=country,
        languages=usual_languages((own.text, own.options) for own in examples.questions),
        learnt_from=learnt_from,
        axes=tuple(examples.axes),
        score=_score(fitter),
    )
    calibration = Calibration(about, *fitter.fit(), examples.people)
    if start is None:
        return calibration
    familiar = start.familiar and start.familiar.including(subjects_of(examples.views))
    calibration = replace(calibration, probe=start.probe, familiar=familiar, relatedness=start.relatedness)
    return calibration.with_effects(start.about.effects, start.effect_readout).crediting(start.about.credit)


def _score(fitter: Fitter) -> HeldOutScore:
    examples, forecasts = fitter.examples, fitter.held_out
    questions = [examples.questions[place] for place in forecasts]
    real = [examples.covariances[place] for place in forecasts]
    unseen = "its survey" if examples.by_source else "it, or any question worded like it"
    score = held_out_score(questions, real, list(forecasts.values()), [axis.name for axis in examples.axes], unseen)
    if examples.start is None:
        return score
    earlier = examples.start.readout
    before = [earlier.of_signals(earlier.signals(examples.views[place]))[0] for place in forecasts]
    return score.model_copy(update={"error_before": total_variation(before, questions)})


def _level_gains(signals: Sequence[Floats], shares: Sequence[Floats], weights: Floats) -> Floats:
    """The gains of a conditional logit on `level_terms`."""
    most = max(map(len, signals))
    terms = np.array([np.pad(level_terms(own), [(0, most - len(own)), (0, 0)]) for own in signals], float)
    real = np.array([np.pad(own, (0, most - len(own))) for own in shares])
    absent = np.where(np.arange(most) < np.array([len(own) for own in signals])[:, None], 0, -1e9)

    def loss(gains: Floats) -> float:
        logits = terms @ gains
        misfit = weights @ (logsumexp(logits + absent, axis=1) - np.sum(real * logits, axis=1))
        return float(misfit + _LEVEL_GAINS_WORTH * np.sum((gains - _USUAL_LEVEL_GAINS) ** 2) / 2)

    return minimize(loss, _USUAL_LEVEL_GAINS, bounds=[(0, None)] * len(_USUAL_LEVEL_GAINS)).x
