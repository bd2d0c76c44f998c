"""Fits corrections to questions with known answers, and tests them leaving out one topic at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy.special import softmax

from manyfolk.core.arrays import Floats, Ints
from manyfolk.predictors.correction import MeanErrors, Trial, corrected
from manyfolk.stats.subgroups import Subgroups

_BASE = ("level", "politics", "rest")
_PLAIN = (
    _BASE,
    (*_BASE, "assent"),
    (*_BASE, "assent", "slant"),
    (*_BASE, "assent", "more", "middle"),
    (*_BASE, "assent", "more", "middle", "slant"),
    (*_BASE, "assent", "more", "middle", "first"),
)
FORMS = (*_PLAIN, *((*form, "popular") for form in _PLAIN))
"""The choice among them is made anew inside each held-out topic's fit."""
RIDGE = 0.1
"""On the sum of the questions' mean log losses. It is about a prior of 0 ± 1 for each coefficient."""
FITTED_RESPONDENTS = 1500
"""For each question. Their sampling error is a tenth of the errors being corrected, and there are a thousand fits."""
Form = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Known:
    """A question with the model's answers for everyone, and the humans' for those who gave one."""

    name: str
    topic: str
    options: tuple[str, ...]
    raw: Floats
    terms: Mapping[str, Floats]
    groups: Subgroups
    given: Ints
    """[person], or -1."""

    @cached_property
    def humans(self) -> Floats:
        """[subgroup, option]."""
        return self.groups.means(np.where(self.given[:, None] < 0, np.nan, np.eye(len(self.options))[self.given]))

    def gaps(self, probabilities: Floats) -> Floats:
        return self.groups.means(probabilities) - self.humans


@dataclass(frozen=True)
class Tested:
    """Each array is [subgroup, option]: a method's shares less the humans'. Subgroup 0 is everyone."""

    name: str
    topic: str
    options: tuple[str, ...]
    gaps: Mapping[str, Floats]

    def errors(self, method: str) -> Floats:
        return errors(self.gaps[method])


def errors(gaps: Floats) -> Floats:
    """Total variation: overall, and averaged over the subgroups."""
    distances = np.abs(gaps).sum(axis=1) / 2
    return np.array([distances[0], np.nanmean(distances[1:])])


class Fitter:
    def __init__(self, questions: Sequence[Known]) -> None:
        self.questions = questions
        self.topics = frozenset(question.topic for question in questions)
        self._names = list(questions[0].terms)
        self._rows = [self._sample(question) for question in questions]
        self.fit, self.choose = cache(self._fit), cache(self._choose)

    def _choose(self, topics: frozenset[str]) -> Form:
        """The form that errs least when each of these topics is left out in turn."""

        def error(form: Form) -> float:
            tests = [(q, self.fit(form, topics - {q.topic})) for q in self.questions if q.topic in topics]
            return np.mean([errors(q.gaps(corrected(q.terms, fitted))) for q, fitted in tests])

        return min(FORMS, key=error)

    def held_out(self, form: Form | None = None) -> list[Tested]:
        """With no form given, each topic gets the one that the other topics choose."""
        fits = {}
        for topic in self.topics:
            others = self.topics - {topic}
            fits[topic] = self.fit(form or self.choose(others), others)
        return [
            Tested(
                q.name,
                q.topic,
                q.options,
                {
                    "corrected": q.gaps(corrected(q.terms, fits[q.topic])),
                    "raw": q.gaps(q.raw),
                    "uniform": 1 / len(q.options) - q.humans,
                },
            )
            for q in self.questions
        ]

    def _sample(self, question: Known) -> tuple[Floats, Floats]:
        """Respondents at even steps of weight: [row, option, term], and their answers as [row, option]."""
        ladder = np.cumsum(question.groups.weights * (question.given >= 0))
        rows = np.searchsorted(ladder, (np.arange(FITTED_RESPONDENTS) + 0.5) / FITTED_RESPONDENTS * ladder[-1])
        terms = [np.broadcast_to(question.terms[name], question.raw.shape)[rows] for name in self._names]
        return np.stack(terms, axis=-1), np.eye(len(question.options))[question.given[rows]]

    def _fit(self, form: Form, topics: frozenset[str]) -> dict[str, float]:
        """A conditional logit, by Newton's method. Every question counts equally."""
        columns = [self._names.index(name) for name in form]
        used = [rows for rows, question in zip(self._rows, self.questions, strict=True) if question.topic in topics]
        samples = [(terms[:, :, columns], answers) for terms, answers in used]
        coefficients, step = np.zeros(len(form)), np.ones(len(form))
        while np.abs(step).max() > 1e-2:
            slope, curvature = -RIDGE * coefficients, RIDGE * np.eye(len(form))
            for terms, answers in samples:
                flat = terms.reshape(-1, len(form))
                shares = softmax((flat @ coefficients).reshape(answers.shape), axis=1)
                means = np.einsum("ro,rot->rt", shares, terms)
                slope += (answers - shares).ravel() @ flat / len(answers)
                curvature += (flat.T * shares.ravel() @ flat - means.T @ means) / len(answers)
            step = np.linalg.solve(curvature, slope)
            coefficients += step
        return dict(zip(form, coefficients.tolist(), strict=True))


def trial(tested: Sequence[Tested]) -> Trial:
    means = {method: np.mean([test.errors(method) for test in tested], axis=0) for method in MeanErrors.model_fields}
    overall, subgroups = (MeanErrors(**{method: round(means[method][i], 4) for method in means}) for i in range(2))
    squares = [test.gaps["corrected"] ** 2 for test in tested]
    deviations = np.sqrt(np.mean([[square[0].mean(), np.nanmean(square[1:])] for square in squares], axis=0))
    worst = max(test.errors("corrected")[0] for test in tested)
    draws = resampled(tested)
    return Trial(
        least_saving=round(np.quantile(draws["raw"][:, 0] - draws["corrected"][:, 0], 0.025), 4),
        questions=len(tested),
        overall=overall,
        subgroups=subgroups,
        worst=round(worst, 4),
        deviations=deviations.round(4).tolist(),
    )


def resampled(tested: Sequence[Tested], draws: int = 4000) -> dict[str, Floats]:
    """[draw, overall or subgroups]: each method's mean error, with the topics drawn again at random."""
    topics, places = np.unique([test.topic for test in tested], return_inverse=True)
    counts = np.random.default_rng(0).multinomial(len(topics), np.ones(len(topics)) / len(topics), draws)[:, places]
    weights = counts / counts.sum(axis=1, keepdims=True)
    return {method: weights @ np.array([test.errors(method) for test in tested]) for method in MeanErrors.model_fields}
