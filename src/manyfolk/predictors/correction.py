"""Corrects a model's answers to a new question for the errors that it made on questions with known answers.

    corrected logit(person, option) = the sum of coefficient * term(person, option)

`tools/fit_correction.py` fits the coefficients, and tests them on topics that were left out of the fit.
"""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl
from pydantic import BaseModel

from manyfolk.core.arrays import Floats
from manyfolk.core.resources import read_toml
from manyfolk.people.attributes import Attribute
from manyfolk.predictors.backends.protocol import Choice
from manyfolk.predictors.gateway import Gateway
from manyfolk.predictors.methods import CORRECTED
from manyfolk.predictors.question import ORDERS, Question
from manyfolk.stats.logits import centred_logits, from_logits
from manyfolk.stats.subgroups import Subgroups
from manyfolk.stats.uncertain import Uncertain

SHIPPED = Path(__file__).parents[1] / "data" / "corrections"
POLITICS = ("party", "ideology")
_WORDS = read_toml(__package__, "correction.toml")


class MeanErrors(BaseModel):
    """The mean total variation from the humans' shares: corrected, raw, and for an even split."""

    corrected: float
    raw: float
    uniform: float


class Trial(BaseModel):
    """How some questions fared, each under a correction that was fitted without its topic."""

    questions: int
    overall: MeanErrors
    subgroups: MeanErrors
    least_saving: float
    """The low end of a 95% interval, over topics, for how much smaller the overall error is than raw's."""
    worst: float
    """The largest overall error of a corrected question."""
    deviations: tuple[float, float]
    """The root mean square error of a corrected share: overall, and in a subgroup."""

    @property
    def won(self) -> bool:
        """Whether the correction beat raw and an even split on average, and beat raw by more than chance."""
        best = all(errors.corrected < min(errors.raw, errors.uniform) for errors in (self.overall, self.subgroups))
        return best and self.least_saving > 0


class Correction(BaseModel):
    """One model's fitted coefficients, with their record on held-out topics."""

    format: Literal[1] = 1
    model: dict[str, str]
    """The entries that a model's identity must have for the correction to apply."""
    source: str
    coefficients: dict[str, float]
    trials: dict[str, Trial]
    """The held-out errors for each kind of question."""


def shipped_corrections() -> list[Correction]:
    return [Correction.model_validate_json(file.read_bytes()) for file in sorted(SHIPPED.glob("*.json"))]


def find_correction(identity: Mapping[str, str]) -> Correction | None:
    return next((found for found in shipped_corrections() if found.model.items() <= identity.items()), None)


def kind_of(options: Sequence[str]) -> str:
    """The kind of question that has these options, which is a key of `Correction.trials`."""
    if len(options) == 2 and _worded("assent", options).sum() == 1:
        return "yes or no"
    return f"{len(options)} options"


def probes(text: str, options: Sequence[str]) -> list[Choice]:
    """The prompts that show which option the model takes to be popular."""
    question = Question((text,), tuple(options))
    personas = [persona for pair in _WORDS["pairs"] for persona in pair]
    return [question.choice({}, persona, order) for persona in personas for order in range(ORDERS)]


def terms(raw: Floats, probed: Floats, options: Sequence[str], people: pl.DataFrame) -> dict[str, Floats]:
    """The correction's predictors for a question, by name. Each is [option] or, like `raw`, [person, option].

    `probed` is the model's [prompt, option] for the question's `probes`.
    """
    common, rare = centred_logits(probed.reshape(-1, 2, ORDERS, len(options)).mean(axis=2)).mean(axis=0)
    logits = centred_logits(raw)
    party, ideology = (Attribute.of(people[name]) for name in POLITICS)
    cells = party.codes(people) * (ideology.missing + 1) + ideology.codes(people)
    camps = people.select("weight", "party", camp=pl.Series(cells))
    camp = Attribute.of(camps["camp"])
    parties = Attribute("party", ("Democrat", "Republican"))
    level, democrats, republicans, *by_camp = Subgroups([parties, camp], camps).means(logits)
    in_camp = np.array(by_camp)[camp.codes(camps)]
    return {
        "level": level,
        "politics": in_camp - level,
        "rest": logits - in_camp,
        "popular": common - rare,
        "slant": np.nan_to_num(democrats - republicans),
        "first": np.eye(len(options))[0],
        **{name: _worded(name, options) for name in _WORDS["options"]},
    }


def corrected(known: Mapping[str, Floats], coefficients: Mapping[str, float]) -> Floats:
    """[person, option]: the corrected probabilities, from a question's `terms`. Unanswered people stay NaN."""
    return from_logits(sum((known[name] * times for name, times in coefficients.items()), 0 * known["rest"]))


@dataclass(frozen=True)
class CorrectedPrediction:
    """Corrected probabilities, with the errors that the correction made on questions that it had not seen."""

    probabilities: Floats
    trial: Trial

    def shares(self, groups: Subgroups, seed: int) -> Uncertain:
        """[subgroup, option]: the shares, with the held-out error, which covers wording, order and surrogates too."""
        options = self.probabilities.shape[1]
        overall, in_subgroups = self.trial.deviations
        deviations = np.where(groups.attribute_of < 0, overall, in_subgroups)
        directions = (np.eye(options) - 1 / options) / np.sqrt(1 - 1 / options)
        errors: dict[Hashable, Floats] = {
            "people": groups.sampling_errors(self.probabilities),
            "held out": directions[:, None] * deviations[:, None],
        }
        return Uncertain(groups.means(self.probabilities), errors)


class CorrectedPredictor:
    """The predictor of the method `corrected`. The people must have weights, a party and an ideology."""

    method = CORRECTED

    def __init__(self, gateway: Gateway, correction: Correction) -> None:
        self._gateway = gateway
        self._correction = correction

    def predict(self, people: pl.DataFrame, question: Question, label: str) -> CorrectedPrediction:
        raw = self._gateway.predict(people, question, label).probabilities
        probed = self._gateway.choose(probes(question.wordings[0], question.options), label)
        probabilities = corrected(terms(raw, probed, question.options, people), self._correction.coefficients)
        return CorrectedPrediction(probabilities, self._correction.trials[kind_of(question.options)])


def _worded(kind: str, options: Sequence[str]) -> Floats:
    return np.array([float(bool(re.search(_WORDS["options"][kind], option, re.IGNORECASE))) for option in options])
